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
import org.jspecify.annotations.Nullable;

/** Enters saved stacks again, in a JVM that has loaded none of the program. */
public final class StackResumer {
  private final Program program;
  private final ResumeHandles copies;

  /**
   * Readies the program's loader, and loads nothing.
   *
   * @param sites where the frames of all threads wait
   * @param initialised the classes whose initialisers must not run again
   */
  public StackResumer(
      Program program, Collection<CallLocation> sites, Collection<String> initialised) {
    this.program = program;
    program.loader().hideMembersTaking(ReentryCursor.class);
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

  /** The rest of a call, as the innermost saved frame sees it. */
  public interface RestOfCall {
    /** Finishes the call, and gives its result, boxed. */
    @Nullable Object finish() throws Throwable;
  }

  /** Makes all that entering a stack takes, so that nothing fails once the program is entered. */
  public ReentryCursor prepare(SavedStack stack, RestOfCall innermost) throws Throwable {
    return new StackReentry(stack, copies, innermost);
  }

  /** Runs a prepared stack to its end on this thread, and gives its outermost frame's result. */
  public @Nullable Object run(ReentryCursor cursor) throws Throwable {
    return program.enter(cursor.next(), cursor.self(), cursor);
  }
}
