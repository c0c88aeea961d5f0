package io.dogear.recovery.rank;

import io.dogear.image.loader.ProgramLoader;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.check.MessageChecker;
import io.dogear.recovery.control.TraceEvent;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Traces a rank that is under test: checks type signatures, holds messages, and writes {@link
 * TraceEvent}s. It runs only while the rank's engine is held.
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

  private final Rank rank;
  private final MessageChecker checker;
  private final OutputStream out;
  private final boolean countsCalls = Boolean.getBoolean(TraceEvent.TRACE_CALLS);
  private final Map<String, Visits> sites = new HashMap<>();
  private long callNumber = -1;
  private long calledAt;
  private boolean waitNoted;

  private static final class Visits {
    long count;
    long nextSample;
  }

  private CallTracer(Rank rank, Path directory) throws IOException {
    this.rank = rank;
    this.out =
        new FileOutputStream(TraceEvent.file(directory, rank.engine().rank()).toFile(), true);
    this.checker =
        MessageChecker.attachTo(
            rank.engine(), text -> note(TraceEvent.Kind.MISMATCH, site(""), text));
  }

  /** A tracer for this rank, or null unless it is under test. */
  static @Nullable CallTracer of(Rank rank) {
    String directory = System.getProperty(TraceEvent.DIRECTORY);
    try {
      return directory == null ? null : new CallTracer(rank, Path.of(directory));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Holds the messages that the test names, from now until the rank has cut. */
  private void holdMessages() {
    for (String hold : System.getProperty(TraceEvent.HOLD, "").split(",", -1)) {
      String[] fields = hold.split(":", -1);
      if (!hold.isEmpty() && Integer.parseInt(fields[1]) == rank.engine().rank()) {
        checker.withhold(Integer.parseInt(fields[0]), Integer.parseInt(fields[2]));
      }
    }
  }

  void releaseHeldMessages() {
    checker.releaseWithheld();
  }

  /** Whether the tracer must see every call. */
  boolean countsCalls() {
    return countsCalls;
  }

  /** Notes where the rank stands as it is saved. */
  void cutting(long checkpoint, @Nullable Call call) {
    note(
        TraceEvent.Kind.CUT,
        call == null ? "between calls" : site(call.name()),
        Long.toString(checkpoint));
  }

  /** Traces a call, at each of its safepoints. */
  void inCall(Call call) {
    String callName = call.name();
    if (callNumber < 0) {
      holdMessages();
    }
    if (callNumber != rank.calls()) {
      callNumber = rank.calls();
      calledAt = System.nanoTime();
      waitNoted = false;
      if (countsCalls) {
        count(callName);
      }
    } else if (!waitNoted && System.nanoTime() - calledAt > LONG_WAIT_NANOS) {
      waitNoted = true;
      note(
          TraceEvent.Kind.WAIT,
          site(callName),
          String.join(", ", rank.engine().describeReceives()));
    }
  }

  private void count(String callName) {
    String site = site(callName);
    Visits visits = sites.computeIfAbsent(site, _ -> new Visits());
    if (++visits.count >= visits.nextSample || callNumber <= TraceEvent.ALL_CALLS) {
      visits.nextSample = visits.count + 1 + visits.count / THINNING;
      boolean inFlight = visits.count <= LINGERING_VISITS && gathersMessages();
      note(TraceEvent.Kind.CALL, site, inFlight ? "in flight" : "");
    }
  }

  private boolean gathersMessages() {
    rank.pause(LINGER_NANOS);
    rank.engine().moveFrames();
    AtomicBoolean any = new AtomicBoolean();
    rank.engine().listInFlight(_ -> any.set(true));
    return any.get();
  }

  private static String site(String name) {
    String line =
        STACK
            .walk(
                frames ->
                    frames
                        .filter(each -> ProgramLoader.defined(each.getDeclaringClass()))
                        .findFirst())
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

  private void note(TraceEvent.Kind kind, String site, String detail) {
    try {
      out.write(new TraceEvent(kind, rank.engine().rank(), rank.calls(), site, detail).toLine());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
