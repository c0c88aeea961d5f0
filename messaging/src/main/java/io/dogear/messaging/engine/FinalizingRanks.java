package io.dogear.messaging.engine;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.MpiErrorException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the operations that wait in vain, because the rank at the other end is in {@code Finalize}.
 *
 * <p>A rank that waits in {@code Finalize} sends a notice to each peer that it has heard from,
 * behind the envelopes of all its messages. So a receive that is still unmatched when the notice
 * has come will never be matched. The notice also says how many frames its sender has read. A send
 * that was announced in one of those frames, and has had no answer, will never find a receive.
 *
 * <p>A rank that waits for a peer, and has never sent to that peer, sends a marker in order to be
 * heard from. So only ranks that deal with each other are connected.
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
  private final Map<Integer, Notice> sent = new HashMap<>();

  /** The peers whose last notice still holds. */
  private final Set<Integer> told = new HashSet<>();

  private long unexpectedSeen = -1;
  private boolean collectivesEnded;

  FinalizingRanks(Engine engine, Channels channels, Matcher matcher, FrameReader reader) {
    this.engine = engine;
    this.channels = channels;
    this.matcher = matcher;
    this.reader = reader;
  }

  /**
   * Tells the peers that this rank will start no more sends or receives. Call it again and again,
   * since a channel may have to drain first, and since more sends may be announced to this rank.
   */
  public void announce(boolean noCollectivesLeft) {
    if (matcher.isWithholding()) {
      return;
    }
    if (collectivesEnded != noCollectivesLeft) {
      collectivesEnded = noCollectivesLeft;
      told.clear();
    }
    if (unexpectedSeen != matcher.unexpectedSoFar()) {
      unexpectedSeen = matcher.unexpectedSoFar();
      for (UnexpectedMessage message : matcher.unexpectedMessages()) {
        if (message.ticket != 0) {
          told.remove(message.peer);
        }
      }
    }
    for (int peer : reader.senders()) {
      SendChannel channel = channels.sendChannel(peer);
      if (channel.isDrained() && !reader.isHeld(peer) && told.add(peer)) {
        Notice notice = new Notice(reader.framesRead(peer), collectivesEnded);
        if (!notice.equals(sent.put(peer, notice))) {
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
    int finalizing = 0;
    boolean contactRuns = false;
    for (int sender : senders) {
      if (sender == own) {
        fromSelf = true;
      } else if (noticeFrom(sender, context) != null) {
        finalizing++;
      } else if (isContact(sender)) {
        contactRuns = true;
        makeKnownTo(sender);
      }
    }
    if (contactRuns || askStrangers(senders, Math.max(1, finalizing))) {
      return CompletionOutlook.OPEN;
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

  private boolean isContact(int peer) {
    return channels.hasSendChannel(peer) || reader.framesRead(peer) > 0;
  }

  private void makeKnownTo(int peer) {
    SendChannel channel = channels.sendChannel(peer);
    if (channel.framesSent() == 0 && channel.isDrained()) {
      channel.mark(new Marker(Marker.WAITING, 0, 0));
    }
  }

  /**
   * Makes contact with some of the senders that this rank has had none with, and says whether there
   * were any. One running sender is enough to keep a wait open, so a receive from any rank asks
   * further ranks only while all that it has asked are in {@code Finalize}. Each rank begins at
   * another place, so that no rank is asked by all.
   */
  private boolean askStrangers(int[] senders, int most) {
    int asked = 0;
    for (int i = 0; i < senders.length && asked < most; i++) {
      int sender = senders[(engine.rank() + i) % senders.length];
      if (sender != engine.rank() && !isContact(sender)) {
        makeKnownTo(sender);
        asked++;
      }
    }
    return asked > 0;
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
