package io.dogear.image.stack;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.image.loader.Program;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.image.stack.code.ReentryCursor;
import io.dogear.image.stack.code.ResumeTransformer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Enters a saved stack again, in a JVM that has loaded none of the program. */
public final class StackResumer {
  private final Program program;
  private final SavedStack stack;
  private final ResumeHandles copies;

  /**
   * Readies the program's loader, and loads nothing.
   *
   * @param initialised the classes whose initialisers must not run again
   */
  public StackResumer(Program program, List<PendingCall> calls, Collection<String> initialised) {
    this.program = program;
    this.stack = new SavedStack(calls);
    List<CallLocation> sites = calls.stream().map(PendingCall::site).toList();
    this.copies =
        new ResumeHandles(
            program.loader(), new ResumeTransformer(program.loader(), initialised, sites));
  }

  /**
   * Makes the copies for these sites in a loader of their own and has the JVM verify them, so that
   * no checkpoint is committed that could not be entered. None of the program's code runs.
   *
   * @throws CheckpointDeclinedException if that fails
   */
  public static void verify(ProgramLoader loader, Collection<CallLocation> sites) {
    ProgramLoader scratchLoader = loader.scratchLoader();
    ResumeHandles copies =
        new ResumeHandles(scratchLoader, new ResumeTransformer(scratchLoader, List.of(), sites));
    for (CallLocation site : sites) {
      try {
        var _ = copies.to(site);
      } catch (Throwable e) {
        throw new CheckpointDeclinedException(
            site.where()
                + " could not be resumed ("
                + e.toString().lines().findFirst().orElse("")
                + "). Split it into smaller methods, or compile it with javac");
      }
    }
    try {
      scratchLoader.release();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The stack, which must be loaded before {@link #run}. */
  public SavedStack stack() {
    return stack;
  }

  /**
   * Runs the rest of the program on this thread. What it throws passes through.
   *
   * @param innermost finishes the call that the top frame waits for, and gives its result, boxed
   */
  public void run(Supplier<@Nullable Object> innermost) throws Throwable {
    ReentryCursor cursor = new StackReentry(stack, copies, innermost);
    Object result = program.enter(cursor.next(), cursor.self(), cursor);
    if (stack.calls().getFirst().site().inConstructor()) {
      program.start(result);
    }
  }
}
