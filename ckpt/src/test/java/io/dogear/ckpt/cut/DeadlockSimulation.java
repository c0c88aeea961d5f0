package io.dogear.ckpt.cut;

import io.dogear.ckpt.activity.DeadlockDetector;
import io.dogear.ckpt.activity.DeadlockDetector.Verdict;
import io.dogear.ckpt.activity.Standstill;
import io.dogear.ckpt.activity.StandstillTracker;
import io.dogear.messaging.engine.ChannelCounts;
import io.dogear.messaging.engine.SendMode;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * A {@link Simulation} whose ranks are watched for a deadlock, through checkpoints and restarts.
 * Half of the programs wait somewhere for a message that nobody sends.
 *
 * <p>The detector is given no patience at all, and its reports come late and from different
 * moments. So only its reasoning, and no time-out, keeps it from a false alarm. After each verdict
 * the job runs on, to show that no rank can get any further.
 */
final class DeadlockSimulation {
  static final String FALSE_ALARM = "a rank went on after the verdict of deadlock";
  static final String MISSED = "the job neither finished nor was found to be deadlocked";

  private static final int MAX_ROUNDS = 20_000;
  private static final int ROUNDS_AFTER_VERDICT = 600;

  /** A fault to plant in the reports, to prove that the checks can fail. */
  enum Bug {
    NONE,
    IGNORE_FRAMES_IN_FLIGHT,
    IGNORE_THE_BACKLOG,
    IGNORE_HELD_FRAMES,
    TRUST_AN_UNSETTLED_RANK,
    TAKE_COMPUTING_FOR_WAITING,
    MISCOUNT_A_FRAME
  }

  /** Something that a run went through. */
  enum Seen {
    FINISHED,
    DEADLOCKED,
    DEADLOCKED_AFTER_A_RESTART,
    DEADLOCKED_WITH_A_RANK_AT_ITS_END,
    SUSPECTED_AND_WENT_ON,
    HELD_UP_BY_A_CHECKPOINT
  }

  final Set<Seen> seen = EnumSet.noneOf(Seen.class);
  private final SplittableRandom random;
  private final Simulation job;
  private final Bug bug;
  private final int reportOdds;
  private final List<StandstillTracker> trackers = new ArrayList<>();
  private final List<Standstill> reports = new ArrayList<>();
  private SimulatedRank firstRank;
  private int attempts;
  private boolean suspected;

  DeadlockSimulation(long seed, Bug bug) {
    this.random = new SplittableRandom(~seed);
    this.job = new Simulation(seed, Simulation.Bug.NONE);
    this.bug = bug;
    this.reportOdds = 1 << random.nextInt(4);
    if (random.nextBoolean()) {
      addWaitInVain(job.script);
    }
  }

  private void addWaitInVain(SimulatedProgram script) {
    int sender = random.nextInt(script.ranks);
    int receiver = random.nextInt(script.ranks);
    script.mail.put(
        0,
        new SimulatedProgram.Mail(
            0,
            SimulatedProgram.Matching.EXACT,
            sender,
            receiver,
            99,
            SendMode.STANDARD,
            0,
            null,
            null));
    List<SimulatedProgram.Action> actions = script.actions.get(receiver);
    actions.add(
        random.nextInt(actions.size() + 1),
        new SimulatedProgram.Action(0, SimulatedProgram.Verb.PROBE, 0));
  }

  void run() {
    job.start();
    int faults = random.nextInt(8);
    for (long steps = 0; !job.isFinished(); steps++) {
      DeliveryLedger.require(steps < (long) MAX_ROUNDS * job.script.ranks, MISSED);
      job.step();
      if (faults == 0) {
        job.calm = true;
      } else if (random.nextInt(10 * job.script.ranks) == 0 && job.disturb()) {
        faults--;
      }
      Verdict verdict = watch();
      suspected |= verdict == Verdict.SUSPECTED;
      if (verdict == Verdict.DEADLOCKED && !job.isFinished()) {
        requireStuck();
        return;
      } else if (verdict == Verdict.HELD_UP && job.pending) {
        seen.add(Seen.HELD_UP_BY_A_CHECKPOINT);
        job.end(false);
      }
    }
    seen.add(suspected ? Seen.SUSPECTED_AND_WENT_ON : Seen.FINISHED);
  }

  /** Looks at one rank, whose report may or may not reach the supervisor, and judges the job. */
  private Verdict watch() {
    if (!job.nodes.getFirst().equals(firstRank)) {
      firstRank = job.nodes.getFirst();
      attempts++;
      trackers.clear();
      reports.clear();
      for (int rank = 0; rank < job.script.ranks; rank++) {
        trackers.add(new StandstillTracker(0));
        reports.add(null);
      }
    }
    int rank = random.nextInt(job.script.ranks);
    Standstill standstill = trackers.get(rank).observe(look(job.nodes.get(rank)), job.nowNanos());
    if (random.nextInt(reportOdds) == 0) {
      reports.set(rank, standstill == null ? null : withBug(standstill, rank));
    }
    return DeadlockDetector.judge(reports, false, 0);
  }

  private StandstillTracker.Look look(SimulatedRank node) {
    int call = node.player.call();
    ChannelCounts counts = node.engine.channelCounts();
    if (node.idleCall == call) {
      return new StandstillTracker.Look(call, node.idleNanos, true, counts);
    }
    return bug == Bug.TAKE_COMPUTING_FOR_WAITING
        ? new StandstillTracker.Look(call, job.nowNanos(), true, counts)
        : null;
  }

  private Standstill withBug(Standstill real, int rank) {
    ChannelCounts counts = real.channels();
    long miscount = bug == Bug.MISCOUNT_A_FRAME && rank == 0 ? 1 : 0;
    return new Standstill(
        real.waitedNanos(),
        real.isSettled() || bug == Bug.TRUST_AN_UNSETTLED_RANK,
        real.needsMessage(),
        new ChannelCounts(
            counts.frames(),
            bug == Bug.IGNORE_FRAMES_IN_FLIGHT ? 0 : counts.balance() + miscount,
            counts.hasBacklog() && bug != Bug.IGNORE_THE_BACKLOG,
            counts.isHolding() && bug != Bug.IGNORE_HELD_FRAMES));
  }

  private void requireStuck() {
    List<Integer> calls = calls();
    job.calm = true;
    if (job.pending) {
      job.end(false);
    }
    for (int step = 0; step < ROUNDS_AFTER_VERDICT * job.script.ranks; step++) {
      job.step();
    }
    DeliveryLedger.require(calls.equals(calls()), FALSE_ALARM);
    seen.add(attempts > 1 ? Seen.DEADLOCKED_AFTER_A_RESTART : Seen.DEADLOCKED);
    if (job.nodes.stream().anyMatch(node -> node.player.isFinished())) {
      seen.add(Seen.DEADLOCKED_WITH_A_RANK_AT_ITS_END);
    }
  }

  private List<Integer> calls() {
    return job.nodes.stream().map(node -> node.player.call()).toList();
  }
}
