package io.dogear.ckpt.cut;

import io.dogear.ckpt.log.TrafficLog;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.rma.Verb;
import io.dogear.store.RankDraft;
import io.dogear.store.RankReceipt;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** A rank's share of a checkpoint from its cut until it is durable: its state and its log. */
final class PendingShare implements Consumer<Traffic> {
  final long number;
  final RankDraft draft;
  private final TrafficLog log;
  private long pauseNanos;
  private long inFlight;

  /** A failure of the log, kept for later so that the engine that feeds it runs on. */
  private @Nullable Throwable logFailure;

  PendingShare(long number, TrafficLog log, LongFunction<RankDraft> drafts) {
    this.number = number;
    this.draft = drafts.apply(number);
    this.log = log;
  }

  @Override
  public void accept(Traffic traffic) {
    if (traffic instanceof Traffic.Head
        || traffic instanceof Traffic.Moving
        || (traffic instanceof Traffic.MovingOneSided moving && !moving.access().frame().last())
        || (traffic instanceof Traffic.OneSided logged
            && Verb.isWrite(logged.frame())
            && logged.frame().last())) {
      inFlight++;
    }
    if (logFailure == null) {
      try {
        log.append(traffic);
      } catch (RuntimeException | Error e) {
        logFailure = e;
        log.discard();
      }
    }
  }

  void paused(long nanos) {
    pauseNanos = nanos;
  }

  CutReport report() {
    return new CutReport(pauseNanos, inFlight);
  }

  RankReceipt seal() {
    if (logFailure != null) {
      throw DeclineReason.of(logFailure).toException();
    }
    log.seal(draft);
    return draft.seal();
  }

  void discard() {
    log.discard();
    draft.discard();
  }
}
