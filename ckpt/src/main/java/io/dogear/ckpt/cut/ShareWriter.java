package io.dogear.ckpt.cut;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.ckpt.log.TrafficLog;
import io.dogear.messaging.call.Call;
import io.dogear.store.RankDraft;
import io.dogear.store.part.PartSink;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Captures a rank's share of each checkpoint from its {@link CutParticipant}s, and makes the share
 * durable on an executor. Every share that is begun is either sealed or discarded.
 */
public final class ShareWriter {
  /** Each unwritten share holds a copy of the rank's state. More means that the disk is stuck. */
  private static final int MAX_UNWRITTEN_SHARES = 2;

  private final List<CutParticipant> participants;
  private final LongFunction<RankDraft> drafts;
  private final Supplier<TrafficLog> logs;
  private final Executor writer;
  private final AtomicInteger unwritten = new AtomicInteger();

  /** Saves these participants in this order, into a new draft and a new log for each checkpoint. */
  public ShareWriter(
      List<CutParticipant> participants,
      LongFunction<RankDraft> drafts,
      Supplier<TrafficLog> logs,
      Executor writer) {
    this.participants = participants;
    this.drafts = drafts;
    this.logs = logs;
    this.writer = writer;
  }

  /**
   * Saves the rank. Every failure comes out as a decline.
   *
   * @param isStillWanted is asked once all participants are prepared, as the engine may have run
   *     meanwhile
   */
  PendingShare capture(
      long number, @Nullable Call call, boolean stop, BooleanSupplier isStillWanted) {
    if (unwritten.get() >= MAX_UNWRITTEN_SHARES) {
      throw new CheckpointDeclinedException(
          "it is still in the write phase of earlier checkpoints; check its disk");
    }
    PendingShare share = null;
    try {
      OutOfMemory.requireHeadroom();
      share = new PendingShare(number, logs.get(), drafts);
      save(number, call, stop, isStillWanted, share.draft);
      return share;
    } catch (IOException | RuntimeException | Error e) {
      if (share != null) {
        share.discard();
      }
      throw e instanceof CheckpointDeclinedException declined
          ? declined
          : DeclineReason.of(e).toException();
    }
  }

  private void save(
      long number, @Nullable Call call, boolean stop, BooleanSupplier isStillWanted, PartSink parts)
      throws IOException {
    int prepared = 0;
    boolean saved = false;
    try {
      for (; prepared < participants.size(); prepared++) {
        participants.get(prepared).prepare(number, call);
      }
      if (!isStillWanted.getAsBoolean()) {
        throw new CheckpointDeclinedException(
            "the program was just beginning to declare its state");
      }
      for (CutParticipant participant : participants) {
        participant.save(number, parts);
      }
      saved = true;
    } finally {
      releaseFirst(prepared, saved && stop);
    }
  }

  private void releaseFirst(int count, boolean standsStill) {
    if (count > 0) {
      try {
        participants.get(count - 1).release(standsStill);
      } finally {
        releaseFirst(count - 1, standsStill);
      }
    }
  }

  boolean isSavableOutsideCalls() {
    return participants.stream().allMatch(CutParticipant::isSavableOutsideCalls);
  }

  /** Has a drained share made durable. If this throws, the share is still the caller's. */
  void write(PendingShare share, CheckpointListener listener, ObjLongConsumer<Throwable> failed) {
    writer.execute(
        () -> {
          try {
            for (CutParticipant participant : participants) {
              participant.fsync(share.number);
            }
            listener.saved(share.number, share.seal(), share.report());
          } catch (Throwable e) {
            failed.accept(e, share.number);
            share.discard();
          } finally {
            unwritten.decrementAndGet();
          }
        });
    unwritten.incrementAndGet();
  }

  /** Deletes a share that will not be written, on the executor if there is room to queue that. */
  void discard(PendingShare share) {
    try {
      writer.execute(share::discard);
    } catch (OutOfMemoryError e) {
      share.discard();
    }
  }

  void warmUp(boolean stops) {
    for (CutParticipant participant : participants) {
      participant.warmUp();
      if (!stops) {
        participant.shortenPause();
      }
    }
  }

  void ended(long number) {
    for (int i = 0; i < participants.size(); i++) {
      participants.get(i).ended(number);
    }
  }
}
