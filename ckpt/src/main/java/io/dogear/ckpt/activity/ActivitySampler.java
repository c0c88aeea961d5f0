package io.dogear.ckpt.activity;

import io.dogear.ckpt.cut.CheckpointAgent;
import io.dogear.image.jdk.threads.ThreadRoster;
import io.dogear.image.threads.ThreadPosition;
import io.dogear.image.threads.WaitSurvey;
import io.dogear.messaging.call.BlockedCall;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.rma.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a running rank from one of Dogear's threads. It takes no lock, and reads only what the
 * rank keeps anyway, so sending and receiving cost nothing more.
 */
public final class ActivitySampler {
  /** A call that waits for a rank in {@code Finalize} fails by itself within about a second. */
  private static final long SETTLE_NANOS = 2_000_000_000;

  /** The sampler rests for this many times as long as a sample took, as with very many threads. */
  private static final int REST_FACTOR = 20;

  private static final long MAX_REST_NANOS = 4_000_000_000L;
  private static final int MAX_THREADS = 12;
  private static final int MAX_PEERS = 3;

  private final Rank rank;
  private final CheckpointAgent agent;
  private final ThreadRoster roster;
  private final StandstillTracker tracker = new StandstillTracker(SETTLE_NANOS);
  private @Nullable WaitSurvey survey;
  private RankActivity latest = RankActivity.UNKNOWN;
  private long callsBefore = -1;
  private long engineFreeNanos = System.nanoTime();
  private long nextSampleNanos = System.nanoTime();

  public ActivitySampler(Rank rank, CheckpointAgent agent, ThreadRoster roster) {
    this.rank = rank;
    this.agent = agent;
    this.roster = roster;
  }

  /** What the rank is doing. Call it about twice a second, always from the same thread. */
  public RankActivity sample() {
    long start = System.nanoTime();
    // A cut stops the program's threads, which says nothing of what they wait for.
    if (start - nextSampleNanos >= 0 && !agent.isCutting()) {
      latest = look();
      long end = System.nanoTime();
      nextSampleNanos = end + Math.min(REST_FACTOR * (end - start), MAX_REST_NANOS);
    }
    return latest;
  }

  private RankActivity look() {
    List<BlockedCall> blocked = rank.blockedCalls();
    WaitSurvey.Result waits = surveyIfIdle(blocked);
    StandstillTracker.Look look = waits == null ? null : summarise(blocked, waits);
    Standstill standstill = tracker.observe(look, System.nanoTime());

    Thread main = roster.main();
    List<ThreadActivity> threads = new ArrayList<>();
    blocked.stream().limit(MAX_THREADS).forEach(call -> add(threads, call.thread(), of(call)));
    List<WaitSurvey.Waiter> waiters = waits == null ? List.of() : worthListing(waits.waiters());
    waiters.stream().limit(MAX_THREADS).forEach(each -> add(threads, each.thread(), of(each)));
    if (waits == null
        && main.isAlive()
        && blocked.stream().noneMatch(call -> roster.isMain(call.thread()))) {
      threads.addFirst(ofMain(main, blocked));
    }
    int unlisted =
        Math.max(0, blocked.size() - MAX_THREADS) + Math.max(0, waiters.size() - MAX_THREADS);
    return new RankActivity(threads, remarks(blocked, unlisted), standstill);
  }

  private void add(List<ThreadActivity> threads, Thread thread, ThreadActivity activity) {
    threads.add(roster.isMain(thread) ? 0 : threads.size(), activity);
  }

  private WaitSurvey.@Nullable Result surveyIfIdle(List<BlockedCall> blocked) {
    boolean madeCalls = rank.calls() != callsBefore;
    callsBefore = rank.calls();
    Set<Long> inCalls = new HashSet<>();
    for (BlockedCall call : blocked) {
      if (!call.call().needsMessage()) {
        return null;
      }
      inCalls.add(call.thread().threadId());
    }
    if (madeCalls) {
      return null;
    } else if (survey == null) {
      survey = new WaitSurvey(roster);
    }
    return survey.look(inCalls);
  }

  private StandstillTracker.Look summarise(List<BlockedCall> blocked, WaitSurvey.Result waits) {
    long now = System.nanoTime();
    // With no thread in a call, the helper thread moves frames, and may be in the middle of one.
    if (!blocked.isEmpty() || !rank.isEngineTaken()) {
      engineFreeNanos = now;
    }
    long checked = engineFreeNanos;
    List<Object> marks = new ArrayList<>(waits.marks());
    for (BlockedCall call : blocked) {
      marks.add(call.sinceNanos());
      checked = call.checkedNanos() - checked < 0 ? call.checkedNanos() : checked;
    }
    boolean needsMessage = !blocked.isEmpty() && !rank.isClosed();
    return new StandstillTracker.Look(marks, checked, needsMessage, rank.engine().channelCounts());
  }

  /** An idle pool matters only if it is what keeps the JVM from exiting. */
  private List<WaitSurvey.Waiter> worthListing(List<WaitSurvey.Waiter> waiters) {
    boolean mainReturned = !roster.main().isAlive();
    return waiters.stream()
        .filter(each -> !each.isIdleWorker() || (mainReturned && !each.thread().isDaemon()))
        .toList();
  }

  private List<String> remarks(List<BlockedCall> blocked, int unlistedThreads) {
    List<String> remarks = new ArrayList<>();
    if (unlistedThreads > 0) {
      remarks.add(unlistedThreads + " more threads wait.");
    }
    blocked.stream()
        .map(BlockedCall::unreceived)
        .filter(Objects::nonNull)
        .findFirst()
        .ifPresent(text -> remarks.add("Arrived, but matched by no receive: " + text + "."));
    if (!blocked.isEmpty() && rank.engine().windowHandler() != null) {
      windowEpochs().forEach(text -> remarks.add("This rank " + text + "."));
    }
    if (!roster.main().isAlive()) {
      remarks.add(
          "The main method has returned, but the JVM exits only once its other threads have ended."
              + " An executor needs shutdown(), and a Timer needs cancel().");
    }
    return remarks;
  }

  private List<String> windowEpochs() {
    try {
      Windows windows = Objects.requireNonNull(Windows.of(rank.engine()));
      return windows.describeEpochs().values().stream().limit(MAX_PEERS).toList();
    } catch (RuntimeException changedMeanwhile) {
      return List.of();
    }
  }

  private ThreadActivity ofMain(Thread main, List<BlockedCall> blocked) {
    Call brief = rank.waitingCall();
    boolean isMains =
        brief != null && blocked.stream().noneMatch(each -> each.call().equals(brief));
    ThreadPosition position = new ThreadPosition(main);
    return brief != null && isMains && position.isInCall()
        ? of(main, position, brief, null)
        : of(new WaitSurvey.Waiter(main, position, null, false));
  }

  private static ThreadActivity of(WaitSurvey.Waiter waiter) {
    ThreadPosition position = waiter.position();
    return new ThreadActivity(
        waiter.thread().getName(),
        position.waitingIn(),
        waiter.waitsFor(),
        null,
        null,
        position.location(),
        null);
  }

  private static ThreadActivity of(BlockedCall blocked) {
    Duration waited = Duration.ofNanos(System.nanoTime() - blocked.sinceNanos());
    return of(blocked.thread(), new ThreadPosition(blocked.thread()), blocked.call(), waited);
  }

  private static ThreadActivity of(
      Thread thread, ThreadPosition position, Call call, @Nullable Duration waited) {
    List<AwaitedPeer> peers;
    try {
      peers = call.awaitedPeers();
    } catch (RuntimeException changedMeanwhile) {
      peers = List.of();
    }
    AwaitedPeer first = peers.isEmpty() ? null : peers.getFirst();
    boolean hasTag =
        first != null && first.tag() != Engine.ANY_TAG && !first.context().isCollective();
    return new ThreadActivity(
        thread.getName(),
        call.name(),
        first == null ? null : describe(peers),
        first == null || first.rank() == Engine.ANY_SOURCE ? null : first.rank(),
        first != null && hasTag ? first.tag() : null,
        position.location(),
        waited);
  }

  private static String describe(List<AwaitedPeer> peers) {
    List<String> texts = peers.stream().map(AwaitedPeer::describe).distinct().toList();
    return texts.stream().limit(MAX_PEERS).collect(Collectors.joining(", "))
        + (texts.size() > MAX_PEERS ? " and " + (texts.size() - MAX_PEERS) + " more" : "");
  }
}
