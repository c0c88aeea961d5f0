package io.dogear.ckpt.cut;

import io.dogear.messaging.engine.EagerLimits;
import io.dogear.messaging.transport.SeededNetwork;
import io.dogear.store.part.MemoryParts;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/**
 * One whole job on one thread, with every choice drawn from a seed: the production engine,
 * checkpoint agent, cut protocol and stored formats, under a supervisor that asks, gives up and
 * crashes at random.
 */
final class Simulation {
  private static final long STEP_NANOS = 1_000_000;

  /** A fault to plant, to prove that the checks can fail. */
  enum Bug {
    NONE,
    SKIP_THE_DRAIN,
    REPLAY_TWICE,
    COPY_WITHOUT_THE_TYPE_MAP,
    CONSUME_BEFORE_THE_CUT,
    IGNORE_A_LATE_BOOKMARK,
    REPLAY_AN_ACCUMULATE_TWICE,
    LOSE_A_LOGGED_PUT,
    COPY_THE_WINDOW_TOO_EARLY,
    SKIP_EXCLUSIVE_LOCKS,
    HELPER_NEVER_RUNS,
    WRITER_LOSES_TASKS
  }

  /** Something rare that a run went through. */
  enum Seen {
    RECEIVED_BY_THE_SHORTCUT,
    HELD_FRAMES,
    HELD_A_NEW_CHANNEL,
    DECLINED_WHILE_HOLDING,
    OVERLAPPING_REQUESTS,
    STOOD_STILL,
    RESTARTED_FROM_ZERO,
    RESTARTED_TWICE,
    REPLAYED_WHOLE_MESSAGE,
    REPLAYED_PART_OF_A_MESSAGE,
    REPLAYED_WAITING_SEND,
    REPLAYED_HANDSHAKE,
    REPLAYED_BODY,
    REPLAYED_COLLECTIVE,
    RESUMED_MOVING_MESSAGE,
    REPLAYED_PIECE_OF_A_WRITE,
    REPLAYED_FETCH,
    REPLAYED_FETCHED_BYTES,
    REPLAYED_REFUSAL,
    RESUMED_ACCESS,
    RESUMED_IN_A_FENCE,
    RESUMED_IN_A_GROUP_EPOCH,
    RESUMED_WAITING_FOR_A_LOCK,
    RESUMED_WAITING_FOR_ALL_LOCKS,
    RESUMED_HOLDING_A_LOCK,
    SERVED_A_WINDOW_WHILE_COMPUTING,
    CANCELLED_A_SEND,
    DRAINED_WHILE_COMPUTING,
    HELPER_DIED,
    TRIED_ON_THE_HELPER,
    ENDED_WHILE_STOPPING_THREADS,
    DECLINED_FOR_MEMORY,
    DECLINED_FOR_THE_DISK,
    DECLINED_BEHIND_A_STUCK_DISK,
    DECLINED_AT_THE_DEADLINE,
    GIVEN_UP_AT_THE_DEADLINE
  }

  final Set<Seen> seen = EnumSet.noneOf(Seen.class);
  private final SplittableRandom random;
  final SimulatedProgram script;
  final EagerLimits limits;
  final Bug bug;
  final List<SimulatedRank> nodes = new ArrayList<>();
  private SeededNetwork network;
  private long nowNanos;
  boolean calm;
  private int restarts;

  // The supervisor.
  private long number;
  private long numberAtStart;
  private long committedNumber;
  final Set<Long> committedNumbers = new HashSet<>();
  boolean pending;
  private boolean stopping;
  private boolean halted;
  private long deadlineNanos;
  private MemoryParts[] shares;
  private int sharesSaved;
  private MemoryParts[] committed;

  Simulation(long seed, Bug bug) {
    this(seed, bug, 0);
  }

  /** A run with this many ranks or, given 0, with 1 to 17 and mostly few. */
  Simulation(long seed, Bug bug, int ranks) {
    this.random = new SplittableRandom(seed);
    this.bug = bug;
    int drawn = 1 + random.nextInt(random.nextInt(8) == 0 ? 17 : 4);
    this.script = new SimulatedProgram(ranks == 0 ? drawn : ranks, random.split());
    long eagerBytes = 16L << random.nextInt(7);
    long windowBytes = 256L << random.nextInt(6);
    this.limits = new EagerLimits(eagerBytes, windowBytes, windowBytes);
  }

  /** Plays the script to its end through random faults, and audits it. */
  void run() {
    start();
    int faults = 2 + random.nextInt(10);
    int pace = script.ranks * (2 + random.nextInt(12));
    // A window's part is the longer one, and the faults should reach its end too.
    pace *= script.window == null ? 1 : 6;
    // The pace grows without bound, so a long script reaches the calm part before it overflows.
    while (faults > 0 && pace < Integer.MAX_VALUE / 2 && !isFinished()) {
      step();
      if (random.nextInt(pace) == 0 && disturb()) {
        faults--;
      }
      pace += pace / 1024 + (random.nextInt(64) == 0 ? 1 : 0);
    }
    calm = true;
    finish();
  }

  /** Plays a little, checkpoints once with nothing in the way, crashes, and plays to the end. */
  void runThroughOneRestart() {
    calm = true;
    start();
    for (int i = 0; i < 3 * script.ranks; i++) {
      step();
    }
    request(true);
    runUntil(() -> restarts == 1, "the checkpoint never committed");
    finish();
  }

  private void finish() {
    runUntil(() -> isFinished() && !pending && isQuiet(), "the job never finished");
    DeliveryLedger.audit(script, nodes.stream().map(node -> node.player).toList());
    nodes.forEach(SimulatedRank::audit);
    for (SimulatedProgram.Mail mail : script.mail.values()) {
      note(nodes.get(mail.sender()).player.sent[mail.id()] < 0, Seen.CANCELLED_A_SEND);
    }
  }

  private void runUntil(BooleanSupplier condition, String otherwise) {
    for (long rounds = 0; !condition.getAsBoolean(); rounds++) {
      if (rounds == 20_000) {
        throw new AssertionError(
            "%s. Checkpoint %d is %s, and the ranks are %s"
                .formatted(otherwise, number, pending ? "pending" : "over", nodes));
      }
      for (int i = 0; i < script.ranks; i++) {
        step();
      }
    }
  }

  boolean isFinished() {
    for (SimulatedRank node : nodes) {
      if (!node.player.isFinished()) {
        return false;
      }
    }
    return true;
  }

  private boolean isQuiet() {
    return network.isQuiet() && nodes.stream().allMatch(SimulatedRank::isIdle);
  }

  void step() {
    // Now and then the whole job is suspended for a while.
    nowNanos += fails(1000) ? 2500 * STEP_NANOS : STEP_NANOS;
    nodes.get(random.nextInt(nodes.size())).step();
    if (halted) {
      crash();
    } else if (pending && !calm && nowNanos > deadlineNanos) {
      // A calm job has no deadline, so a checkpoint that only a deadline would end shows as a hang.
      seen.add(Seen.GIVEN_UP_AT_THE_DEADLINE);
      end(false);
    } else if (pending && sharesSaved == nodes.size() && random.nextBoolean()) {
      committed = shares;
      committedNumber = number;
      committedNumbers.add(number);
      end(true);
      if (stopping || (!calm && random.nextBoolean())) {
        crash();
      }
    }
  }

  /** Perhaps does something to the job, and says whether it did. */
  boolean disturb() {
    int roll = random.nextInt(40);
    if (roll == 39) {
      nodes.get(random.nextInt(nodes.size())).askForCheckpoint();
    } else if (!pending && roll < 36) {
      request(roll < 6);
    } else if (roll == 36) {
      note(pending, Seen.OVERLAPPING_REQUESTS);
      request(false);
    } else if (roll == 37 && pending) {
      end(false);
    } else if (roll == 38) {
      crash();
    } else {
      return false;
    }
    return true;
  }

  private void request(boolean stop) {
    number++;
    pending = true;
    stopping = stop;
    deadlineNanos = after(100 + random.nextInt(4000));
    shares = new MemoryParts[nodes.size()];
    sharesSaved = 0;
    for (SimulatedRank node : nodes) {
      if (node.engine.rank() == 0 || random.nextInt(3) == 0) {
        node.agent.request(number, stop, committedNumber);
      }
    }
  }

  void end(boolean wasCommitted) {
    pending = false;
    nodes.getFirst().agent.end(number, wasCommitted);
  }

  private void crash() {
    note(committed == null, Seen.RESTARTED_FROM_ZERO);
    note(committed != null && restarts > 0, Seen.RESTARTED_TWICE);
    restarts++;
    halted = false;
    pending = false;
    start();
  }

  /** Starts every rank anew, on another network, from nothing but the committed bytes. */
  void start() {
    network = new SeededNetwork(script.ranks, random.nextLong());
    nodes.clear();
    numberAtStart = number;
    for (int rank = 0; rank < script.ranks; rank++) {
      nodes.add(new SimulatedRank(this, network.transport(rank), random.split()));
      if (committed != null) {
        nodes.getLast().restore(committed[rank]);
      }
    }
  }

  void note(boolean happened, Seen what) {
    if (happened) {
      seen.add(what);
    }
  }

  long nowNanos() {
    return nowNanos;
  }

  /** The time at which each rank will have had about this many more steps. */
  long after(int steps) {
    return nowNanos + STEP_NANOS * steps * script.ranks;
  }

  /** Whether a fault strikes, as it does once in so many chances until the job is left in peace. */
  boolean fails(int chances) {
    return !calm && random.nextInt(chances) == 0;
  }

  void asked(long after) {
    if (number <= after || number == numberAtStart) {
      request(false);
    }
  }

  void saved(int rank, long checkpoint, MemoryParts share) {
    if (checkpoint == number && pending) {
      shares[rank] = share;
      sharesSaved++;
    }
  }

  void declined(long checkpoint) {
    if (checkpoint == number && pending) {
      end(false);
    }
  }

  void rankHalted() {
    halted = true;
  }
}
