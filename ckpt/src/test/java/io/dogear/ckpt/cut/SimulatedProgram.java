package io.dogear.ckpt.cut;

import io.dogear.messaging.MessageContext;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.engine.SendMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * A random MPI program that can't deadlock: every action has a time, and a wait comes later than
 * everything that it depends on.
 */
final class SimulatedProgram {
  static final int MAX_INTS = 150;
  private static final int MAX_WINDOW_RANKS = 17;

  /** How a message finds its receive. Each kind has a communicator of its own. */
  enum Matching {
    /** By source and one of two tags, so order decides. */
    EXACT,
    /** By any source and any tag, so timing decides. */
    WILD,
    /** By a tag of its own; either side may cancel. */
    CANCELLABLE;

    MessageContext context() {
      return new MessageContext(
          switch (this) {
            case EXACT -> 100;
            case WILD -> 102;
            case CANCELLABLE -> 104;
          });
    }
  }

  record Mail(
      int id,
      Matching matching,
      int sender,
      int receiver,
      int tag,
      SendMode mode,
      int ints,
      SimulatedLayout sent,
      SimulatedLayout received) {}

  record Meeting(int id, CollectiveKind kind, int root, int ints) {}

  enum Verb {
    SEND,
    POST,
    PROBE,
    RECEIVE_PROBED,
    CANCEL_SEND,
    CANCEL_RECEIVE,
    WAIT_SEND,
    WAIT_RECEIVE,
    JOIN,
    WAIT_MEETING
  }

  record Action(double time, Verb verb, int id) {}

  private record Stream(boolean sending, Matching matching, int sender, int receiver) {}

  final int ranks;
  final Map<Integer, Mail> mail = new HashMap<>();
  final Map<Integer, Meeting> meetings = new HashMap<>();
  final List<List<Action>> actions = new ArrayList<>();
  final int events;

  /** What a second thread of each rank does with a window, or null in most programs. */
  final WindowScript window;

  private final SplittableRandom random;
  private final Map<Stream, Double> latest = new HashMap<>();
  private final double[] lastWildSend;

  SimulatedProgram(int ranks, SplittableRandom random) {
    this.ranks = ranks;
    this.random = random;
    this.events = 4 + random.nextInt(24);
    this.lastWildSend = new double[ranks];
    for (int rank = 0; rank < ranks; rank++) {
      actions.add(new ArrayList<>());
    }
    for (int id = 1; id <= events; id++) {
      if (random.nextInt(8) == 0) {
        addMeeting(id);
      } else {
        addMail(id);
      }
    }
    actions.forEach(list -> list.sort(Comparator.comparingDouble(Action::time)));
    window =
        ranks <= MAX_WINDOW_RANKS && random.nextInt(4) == 0
            ? new WindowScript(ranks, random)
            : null;
  }

  private void addMeeting(int id) {
    CollectiveKind kind = CollectiveModel.KINDS.get(random.nextInt(CollectiveModel.KINDS.size()));
    int ints = 1 + random.nextInt(random.nextBoolean() ? 3 : 40);
    meetings.put(id, new Meeting(id, kind, random.nextInt(ranks), ints));
    for (int rank = 0; rank < ranks; rank++) {
      add(rank, id, Verb.JOIN, id);
      add(rank, after(id), Verb.WAIT_MEETING, id);
    }
  }

  private void addMail(int id) {
    Matching matching = mostlyFirst(Matching.values());
    // Half of the traffic is among three ranks, so that messages share channels in large jobs too.
    int among = random.nextBoolean() ? ranks : Math.min(3, ranks);
    int sender = random.nextInt(among);
    int receiver = random.nextInt(among);
    int ints = random.nextInt(random.nextBoolean() ? 6 : MAX_INTS);
    boolean wild = matching == Matching.WILD;
    ints = wild ? ints + 1 : ints;
    int room = wild ? MAX_INTS : ints + random.nextInt(3);
    int tag = matching == Matching.CANCELLABLE ? id : random.nextInt(2);
    SendMode mode = mostlyFirst(SendMode.values());
    SimulatedLayout sent = SimulatedLayout.random(ints, random);
    mail.put(
        id,
        new Mail(
            id,
            matching,
            sender,
            receiver,
            tag,
            mode,
            ints,
            sent,
            SimulatedLayout.random(room, random)));

    double sendAt = inOrder(new Stream(true, matching, sender, receiver), id + delay());
    add(sender, sendAt, Verb.SEND, id);
    Stream receives = new Stream(false, matching, wild ? -1 : sender, receiver);
    double postAt;
    if (matching == Matching.EXACT && random.nextInt(5) == 0) {
      double probeAt = inOrder(receives, after(sendAt));
      add(receiver, probeAt, Verb.PROBE, id);
      postAt = after(probeAt);
      add(receiver, postAt, Verb.RECEIVE_PROBED, id);
    } else {
      postAt = inOrder(receives, id + delay());
      add(receiver, postAt, Verb.POST, id);
    }
    double both = Math.max(sendAt, postAt);
    if (matching == Matching.CANCELLABLE) {
      double sendCancelledAt = after(sendAt);
      double receiveCancelledAt = after(postAt);
      add(sender, sendCancelledAt, Verb.CANCEL_SEND, id);
      add(receiver, receiveCancelledAt, Verb.CANCEL_RECEIVE, id);
      both = Math.max(sendCancelledAt, receiveCancelledAt);
    } else if (wild) {
      lastWildSend[receiver] = Math.max(lastWildSend[receiver], sendAt);
      both = Math.max(both, lastWildSend[receiver]);
    }
    // Another sender may take a wildcard receive, so such a send is waited for only at the end.
    add(sender, wild ? 1e6 : after(both), Verb.WAIT_SEND, id);
    add(receiver, after(both), Verb.WAIT_RECEIVE, id);
  }

  private <T> T mostlyFirst(T[] choices) {
    return choices[random.nextBoolean() ? 0 : random.nextInt(choices.length)];
  }

  private double delay() {
    return random.nextBoolean() ? 0 : random.nextDouble(12);
  }

  private double after(double time) {
    return time + 0.001 + delay();
  }

  private double inOrder(Stream stream, double time) {
    return latest.merge(stream, time, (earlier, wanted) -> Math.max(earlier + 0.001, wanted));
  }

  private void add(int rank, double time, Verb verb, int id) {
    actions.get(rank).add(new Action(time, verb, id));
  }
}
