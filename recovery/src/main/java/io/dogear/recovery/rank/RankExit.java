package io.dogear.recovery.rank;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.JvmShutdown;
import io.dogear.base.jdk.SignalHandlers;
import io.dogear.ckpt.Refused;
import io.dogear.ckpt.cut.OutOfMemory;
import io.dogear.image.loader.ProgramLoadException;
import io.dogear.messaging.dialect.MissingCall;
import io.dogear.recovery.control.RankReport;
import java.io.FileDescriptor;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;

/** The ways in which a rank ends. In each case the rank first reports why to its supervisor. */
final class RankExit {
  private final Reporter reporter;
  private final boolean outputIsKept;
  private final HeapReserve reserve = new HeapReserve();
  private final PrintStream out = System.out;
  private final PrintStream err = System.err;

  RankExit(Reporter reporter, boolean outputIsKept) {
    this.reporter = reporter;
    this.outputIsKept = outputIsKept;
  }

  /**
   * Flushes the JVM's own two streams. They swallow errors, so if the job keeps its output in files
   * and a write has failed, the rank ends and the job goes back to its last checkpoint.
   */
  void flushOutput() {
    // A stream that the program has closed is meant to drop what it is given.
    boolean outLost = out.checkError() && FileDescriptor.out.valid();
    boolean errLost = err.checkError() && FileDescriptor.err.valid();
    if (outputIsKept && (outLost || errLost)) {
      halt(RankReport.Cause.ACCIDENT, 1, "could not write all of its output; is the disk full?");
    }
  }

  /**
   * Takes over the signals that a terminal or a batch system sends to all of a job's processes, so
   * that the rank lives to be checkpointed, and only the program ever runs the shutdown hooks.
   */
  void takeOverSignals(boolean termStops) {
    SignalHandlers.handle("INT", _ -> {});
    SignalHandlers.handle(
        "USR1", termStops ? _ -> reporter.send(RankReport::countCheckpointSignal) : _ -> {});
    for (String name : List.of("TERM", "HUP")) {
      SignalHandlers.handle(
          name, termStops ? signal -> reporter.send(report -> report.stopSignal(signal)) : _ -> {});
    }
    // A hook may wait in Finalize for hours, and a rank that is killed there has not exited itself.
    JvmShutdown.runAfterAllHooks(this::exiting);
  }

  private void exiting() {
    flushOutput();
    CacheTraining.loadClassesIfAsked();
    reporter.sendSurely(RankReport::exiting);
  }

  void abort(int code, String reason) {
    halt(RankReport.Cause.PROGRAM, code, "aborted the job with code " + code + ": " + reason);
  }

  void accident(String text) {
    halt(RankReport.Cause.ACCIDENT, 1, text);
  }

  /** Ends the job for an exception that left the program's {@code main}. */
  void threw(Throwable thrown, boolean resumed) {
    reserve.release();
    if (thrown instanceof RestartRefusedException
        || thrown instanceof Refused
        || thrown instanceof ProgramLoadException
        || (resumed && thrown instanceof DamagedDataException)) {
      // The last steps of starting and of resuming are taken on the way into the program.
      couldNotStart(thrown, resumed);
    }
    String missing = MissingCall.explain(thrown);
    String text = "threw " + trace(thrown) + (missing == null ? "" : "\n" + missing);
    OutOfMemoryError shortage = OutOfMemory.behind(thrown);
    if (shortage != null) {
      text = "ran out of memory. " + OutOfMemory.advice(shortage) + ". It " + text;
    } else if (thrown instanceof StackOverflowError) {
      text =
          "ran out of stack. If its recursion is meant to be so deep, give it a larger stack, as with -J-Xss64m. It "
              + text;
    }
    reporter.fail(RankReport.Cause.PROGRAM, 1, text);
    System.exit(1);
  }

  /** Gives up before the program has run. */
  void couldNotStart(Throwable thrown, boolean restoring) {
    reserve.release();
    switch (thrown) {
      case RestartRefusedException _, Refused _, ProgramLoadException _ ->
          halt(RankReport.Cause.REFUSAL, 1, "can't go on: " + thrown.getMessage());
      case OutOfMemoryError _ ->
          halt(
              RankReport.Cause.REFUSAL,
              1,
              "ran out of memory as it started. Give it more with -J-Xmx");
      case DamagedDataException _ when restoring ->
          halt(RankReport.Cause.CHECKPOINT, 1, "found damage: " + thrown.getMessage());
      case UncheckedIOException _ ->
          halt(RankReport.Cause.ACCIDENT, 1, "could not start: " + thrown.getMessage());
      default ->
          halt(
              restoring ? RankReport.Cause.CRASH : RankReport.Cause.REFUSAL,
              1,
              "crashed as it started: " + trace(thrown));
    }
  }

  private void halt(RankReport.Cause cause, int code, String text) {
    out.flush();
    err.flush();
    reporter.fail(cause, code, text);
    Runtime.getRuntime().halt(code);
  }

  private static String trace(Throwable thrown) {
    StringWriter text = new StringWriter();
    thrown.printStackTrace(new PrintWriter(text));
    return text.toString().strip();
  }
}
