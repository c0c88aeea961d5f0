package io.dogear.recovery.rank;

import io.dogear.ckpt.cut.CheckpointAgent;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.loader.GeneratedClasses;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.check.MessageChecker;
import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.TraceEvent;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Traces a rank that is under test: checks type signatures, holds messages, and writes {@link
 * TraceEvent}s. But for {@link #momentCame}, it runs only while the rank's engine is held.
 */
final class CallTracer {
  private static final StackWalker STACK =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
  private static final long LONG_WAIT_NANOS = 1_000_000_000;

  /**
   * On its first few visits to a call site, a rank pauses to see whether messages are in flight.
   */
  private static final int LINGERING_VISITS = 3;

  private static final long LINGER_NANOS = 5_000_000;

  /** After the first calls, a site with n visits is sampled every n / THINNING visits. */
  private static final int THINNING = 32;

  /** A site is also sampled whenever it has not been for this part of the run so far. */
  private static final int TIME_SLICES = 100;

  private static final long MIN_SLICE_NANOS = 10_000_000;

  /** A rank that can be saved only in calls has met an obstacle if it makes none for so long. */
  private static final long NO_CALL_NANOS = 100_000_000;

  private static final long LONG_STOP_NANOS = 100_000_000;

  private final Rank rank;
  private final ScriptClock clock;
  private final @Nullable MessageChecker checker;
  private final OutputStream out;
  private final boolean countsCalls = Boolean.getBoolean(TraceEvent.TRACE_CALLS);
  private final Map<String, Visits> sites = new HashMap<>();
  private final Thread main = Thread.currentThread();
  private long callNumber = -1;
  private long startedAt;
  private long calledAt;
  private long lastSafepointAt;
  private String lastSite = "the start of the program";
  private @Nullable TraceEvent latestTry;

  /** The obstacle that outlasted the previous try, if one did. */
  private @Nullable String outlasted;

  private boolean waitNoted;
  private boolean declaredNoted;

  private static final class Visits {
    long count;
    long nextSample;
    long sampledAt;
  }

  private CallTracer(Rank rank, ScriptClock clock, Path directory) throws IOException {
    this.rank = rank;
    this.clock = clock;
    this.out =
        new FileOutputStream(TraceEvent.file(directory, rank.engine().rank()).toFile(), true);
    this.checker =
        Boolean.getBoolean(TraceEvent.SHORTCUTS)
            ? null
            : MessageChecker.attachTo(
                rank.engine(), text -> note(TraceEvent.Kind.MISMATCH, 0, site(""), text));
  }

  /** A tracer for this rank, or null unless it is under test. Call it on the main thread. */
  static @Nullable CallTracer of(Rank rank, ScriptClock clock) {
    String directory = System.getProperty(TraceEvent.DIRECTORY);
    try {
      return directory == null ? null : new CallTracer(rank, clock, Path.of(directory));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Notes that the program is about to start or to resume. */
  void starting() {
    holdMessages();
    startedAt = clock.nanos();
    lastSafepointAt = startedAt;
    note(TraceEvent.Kind.START, 0, "", "");
  }

  /** Holds the messages that the test names, from now until the rank has cut. */
  private void holdMessages() {
    for (String hold : System.getProperty(TraceEvent.HOLD, "").split(",", -1)) {
      String[] fields = hold.split(":", -1);
      if (checker != null
          && !hold.isEmpty()
          && Integer.parseInt(fields[1]) == rank.engine().rank()) {
        checker.withhold(Integer.parseInt(fields[0]), Integer.parseInt(fields[2]));
      }
    }
  }

  void releaseHeldMessages() {
    if (checker != null) {
      checker.releaseWithheld();
    }
  }

  /** Whether the tracer must see every call. */
  boolean countsCalls() {
    return countsCalls;
  }

  /** Notes where the rank stands as it tries to cut. */
  void cutting(long checkpoint, @Nullable Call call) {
    String site = call == null ? computingSite() : site(call.name());
    latestTry = event(TraceEvent.Kind.CUT, checkpoint, site, "");
    write(latestTry);
  }

  /** Notes that the latest try to cut has stopped the program. */
  void stopped(long checkpoint) {
    TraceEvent begun = Objects.requireNonNull(latestTry);
    if (outlasted != null && clock.nanos() - begun.nanos() > LONG_STOP_NANOS) {
      // This try has had to wait too, so the obstacle has only just gone.
      note(TraceEvent.Kind.OBSTACLE, checkpoint, begun.site(), outlasted);
    }
    outlasted = null;
    note(TraceEvent.Kind.STOPPED, checkpoint, begun.site(), "");
  }

  /**
   * Notes why the latest try to cut has failed.
   *
   * @param allAlong whether the try has waited in vain for the obstacle to go away
   */
  void obstructed(long checkpoint, String reason, boolean allAlong) {
    TraceEvent begun = latestTry != null && latestTry.checkpoint() == checkpoint ? latestTry : null;
    outlasted = allAlong ? reason : null;
    if (begun != null && allAlong) {
      write(begun.asObstacle(reason));
    }
    note(TraceEvent.Kind.OBSTACLE, checkpoint, begun == null ? lastSite : begun.site(), reason);
  }

  /**
   * From any thread: notes that the rank asks for a checkpoint above this one, for a timed step.
   */
  void momentCame(long checkpoint, ScriptedCheckpoint step) {
    write(
        new TraceEvent(
            TraceEvent.Kind.MOMENT,
            step.rank(),
            step.first(),
            clock.nanos(),
            checkpoint,
            "",
            step.position()));
  }

  /** Traces a call, at each of its safepoints. */
  void inCall(Call call, CheckpointAgent agent) {
    String callName = call.name();
    long now = clock.nanos();
    if (callNumber != rank.calls()) {
      if (countsCalls) {
        noteLimits(agent, now);
      }
      callNumber = rank.calls();
      calledAt = System.nanoTime();
      waitNoted = false;
      if (countsCalls) {
        count(callName, now);
      }
    } else if (!waitNoted && System.nanoTime() - calledAt > LONG_WAIT_NANOS) {
      waitNoted = true;
      note(
          TraceEvent.Kind.WAIT,
          0,
          site(callName),
          String.join(", ", rank.engine().describeReceives()));
    }
    lastSafepointAt = clock.nanos();
  }

  /** Notes what keeps the rank from even trying to cut between its calls. */
  private void noteLimits(CheckpointAgent agent, long now) {
    if (agent.isDeclared() && !declaredNoted) {
      declaredNoted = true;
      note(TraceEvent.Kind.DECLARED, 0, "", "");
    } else if (!agent.isDeclared()
        && agent.wantsCut()
        && now - lastSafepointAt > NO_CALL_NANOS
        && !agent.isSavableOutsideCalls()) {
      write(
          new TraceEvent(
              TraceEvent.Kind.OBSTACLE,
              rank.engine().rank(),
              Math.max(0, callNumber),
              lastSafepointAt,
              agent.newestCheckpoint(),
              lastSite,
              "it has registered an org.crac Resource, so it can be saved only in an MPI call, and"
                  + " it made none"));
    }
  }

  private void count(String callName, long now) {
    lastSite = site(callName);
    Visits visits = sites.computeIfAbsent(lastSite, _ -> new Visits());
    if (++visits.count >= visits.nextSample
        || callNumber <= TraceEvent.ALL_CALLS
        || now - visits.sampledAt > Math.max(MIN_SLICE_NANOS, (now - startedAt) / TIME_SLICES)) {
      // Samples by time leave the samples by count as they are, so that two runs have those alike.
      if (visits.count >= visits.nextSample) {
        visits.nextSample = visits.count + 1 + visits.count / THINNING;
      }
      visits.sampledAt = now;
      boolean inFlight = visits.count <= LINGERING_VISITS && gathersMessages();
      note(TraceEvent.Kind.CALL, 0, lastSite, inFlight ? "in flight" : "");
    }
  }

  private boolean gathersMessages() {
    rank.pause(LINGER_NANOS);
    rank.engine().moveFrames();
    AtomicBoolean any = new AtomicBoolean();
    rank.engine().listInFlight(_ -> any.set(true));
    return any.get();
  }

  /** The site of the calling thread's call. */
  private static String site(String name) {
    return site(
        name,
        STACK.walk(
            frames ->
                frames
                    .filter(
                        each ->
                            ProgramLoader.defined(each.getDeclaringClass())
                                || GeneratedClasses.find(each.getDeclaringClass()) != null)
                    .filter(each -> !ClassOrigin.isDynamicDispatch(each.getClassName()))
                    .findFirst()
                    .map(StackWalker.StackFrame::toStackTraceElement)));
  }

  /** The line that the main thread is at, or some other thread's line if main has returned. */
  private String computingSite() {
    Stream<StackTraceElement[]> stacks =
        main.isAlive()
            ? Stream.<StackTraceElement[]>of(main.getStackTrace())
            : Thread.getAllStackTraces().entrySet().stream()
                .filter(each -> !each.getKey().isDaemon())
                .map(Map.Entry::getValue);
    return site(
        TraceEvent.COMPUTING,
        stacks
            .flatMap(Stream::of)
            .filter(frame -> frame.getModuleName() == null && frame.getClassLoaderName() == null)
            .filter(frame -> !ClassOrigin.isInProductPackage(frame.getClassName()))
            .filter(frame -> !ClassOrigin.isDynamicDispatch(frame.getClassName()))
            .findFirst());
  }

  private static String site(String name, Optional<StackTraceElement> innermost) {
    String line =
        innermost
            .map(
                frame ->
                    frame.getClassName()
                        + "."
                        + frame.getMethodName()
                        + "("
                        + Objects.requireNonNullElse(frame.getFileName(), "Unknown Source")
                        + (frame.getLineNumber() > 0 ? ":" + frame.getLineNumber() : "")
                        + ")")
            .orElse("no line of the program");
    return (name + " at " + line).strip();
  }

  private void note(TraceEvent.Kind kind, long checkpoint, String site, String detail) {
    write(event(kind, checkpoint, site, detail));
  }

  private TraceEvent event(TraceEvent.Kind kind, long checkpoint, String site, String detail) {
    return new TraceEvent(
        kind, rank.engine().rank(), rank.calls(), clock.nanos(), checkpoint, site, detail);
  }

  private void write(TraceEvent event) {
    try {
      out.write(event.toLine());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
