package io.dogear.messaging.engine;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.MpiErrorException;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the operations that wait in vain, because the rank at the other end is in {@code Finalize}.
 *
 * <p>A rank that waits in {@code Finalize} puts a notice on each channel, behind the envelopes of
 * all its messages. So a receive that is still unmatched when the notice has come will never be
 * matched. The notice also says how many frames its sender has read. A send that was announced in
 * one of those frames, and has had no answer, will never find a receive.
 *
 * <p>Notices are markers, and so are in no checkpoint. A rank that resumes in {@code Finalize}
 * sends them again. A notice on a held channel counts only once the channel is released.
 */
public final class FinalizingRanks {
  /**
   * What a rank says from inside {@code Finalize}.
   *
   * @param framesRead how many of this rank's frames it had handled
   * @param collectivesEnded false while it goes on with a non-blocking collective
   */
  record Notice(long framesRead, boolean collectivesEnded) {}

  private final Engine engine;
  private final Channels channels;
  private final Matcher matcher;
  private final FrameReader reader;

  /** By peer, the last notice that this rank sent. */
  private final @Nullable Notice[] sent;

  /** The peers whose last notice may be out of date. */
  private final BitSet due = new BitSet();

  private long unexpectedSeen = -1;
  private boolean collectivesEnded;

  FinalizingRanks(Engine engine, Channels channels, Matcher matcher, FrameReader reader) {
    this.engine = engine;
    this.channels = channels;
    this.matcher = matcher;
    this.reader = reader;
    this.sent = new Notice[engine.size()];
  }

  /**
   * Tells the peers that this rank will start no more sends or receives. Call it again and again,
   * since a channel may have to drain first, and since more sends may be announced to this rank.
   */
  public void announce(boolean noCollectivesLeft) {
    if (matcher.isWithholding()) {
      return;
    }
    if (unexpectedSeen != matcher.unexpectedSoFar() || collectivesEnded != noCollectivesLeft) {
      unexpectedSeen = matcher.unexpectedSoFar();
      collectivesEnded = noCollectivesLeft;
      due.set(0, engine.size());
    }
    for (int peer = due.nextSetBit(0); peer >= 0; peer = due.nextSetBit(peer + 1)) {
      SendChannel channel = channels.sendChannel(peer);
      if (channel.isDrained() && !reader.isHeld(peer)) {
        due.clear(peer);
        Notice notice = new Notice(reader.framesRead(peer), collectivesEnded);
        if (!notice.equals(sent[peer])) {
          sent[peer] = notice;
          channel.mark(new Marker(Marker.FINALIZING, notice.framesRead, collectivesEnded ? 1 : 0));
        }
      }
    }
  }

  private @Nullable Notice noticeFrom(int peer, MessageContext context) {
    Notice notice = reader.isHeld(peer) || matcher.isWithholding() ? null : reader.notice(peer);
    return notice != null && (notice.collectivesEnded || !context.isCollective()) ? notice : null;
  }

  /** The outlook of a message with this context, from any of these world ranks. */
  public CompletionOutlook ofMessage(MessageContext context, int... senders) {
    int own = engine.rank();
    boolean fromSelf = false;
    for (int sender : senders) {
      if (sender == own) {
        fromSelf = true;
      } else if (noticeFrom(sender, context) == null) {
        return CompletionOutlook.OPEN;
      }
    }
    if (!fromSelf) {
      return CompletionOutlook.NONE;
    }
    SendChannel toSelf = channels.sendChannel(own);
    boolean arrived = toSelf.isDrained() && toSelf.framesSent() == reader.framesRead(own);
    return senders.length > 1 && arrived && !reader.isHeld(own)
        ? CompletionOutlook.OWN_THREADS
        : CompletionOutlook.OPEN;
  }

  /** The outlook of a receive that a message from any of these world ranks could match. */
  public CompletionOutlook of(Receive receive, int... senders) {
    return matcher.isPosted(receive)
        ? ofMessage(receive.context(), senders)
        : CompletionOutlook.OPEN;
  }

  public CompletionOutlook of(Send send) {
    if (send.isComplete() || send.failure() != null || send.stage != Send.AWAITING_RECEIVE) {
      return CompletionOutlook.OPEN;
    }
    Notice notice = noticeFrom(send.peer, send.context());
    return notice != null && notice.framesRead >= send.announcedInFrame
        ? CompletionOutlook.NONE
        : CompletionOutlook.OPEN;
  }

  /** This rank's sends that will never be received. */
  public List<Send> hopelessSends() {
    return channels.awaitingReceives().stream()
        .filter(send -> of(send) == CompletionOutlook.NONE)
        .toList();
  }

  /** Ends an unmatched receive, whose possible senders are these world ranks, with an error. */
  public void giveUp(Receive receive, int... senders) {
    matcher.fail(receive, noMessage(receive.tag, senders));
  }

  /** Has a send end with an error, once its receiver has dropped the envelope. */
  public MpiErrorException giveUp(Send send) {
    MpiErrorException failure =
        failure(
            "the message with tag %d (%d x %s) will never be received"
                .formatted(send.tag, send.count, send.type),
            send.peer);
    send.markFailed(failure);
    engine.cancel(send);
    return failure;
  }

  /** The error of a wait for a message with this tag from any of these world ranks. */
  public MpiErrorException noMessage(int tag, int... senders) {
    String what = tag == Engine.ANY_TAG ? "no message" : "no message with tag " + tag;
    return failure(
        what + " will ever come", IntStream.of(senders).filter(r -> r != engine.rank()).toArray());
  }

  /** The error that says that something can't happen because these world ranks have left. */
  public static MpiErrorException failure(String what, int... ranks) {
    String who =
        ranks.length == 1
            ? "world rank " + ranks[0] + " is"
            : "all " + ranks.length + " ranks that could send it are";
    return new MpiErrorException(
        ErrorClass.OTHER,
        "%s, because %s in MPI.Finalize. Look for an early return, or for an exception that a finally block holds up; a rank that gives up should call Abort"
            .formatted(what, who));
  }
}
