package io.dogear.image.stack;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.image.jdk.hotspot.FrameSupportCheck;
import io.dogear.image.jdk.hotspot.LiveFrame;
import io.dogear.image.loader.ProgramLoader;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the frames of the calling thread. Many threads may use one reader at once. */
public final class StackReader {
  private static final StackWalker NAMES_ONLY =
      StackWalker.getInstance(
          Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE, StackWalker.Option.SHOW_HIDDEN_FRAMES));

  private final ProgramLoader loader;
  private final FrameLayoutCache layouts;
  private final Runnable materialiser;

  /** Counts the starts of the materialiser. The reader's lock is held while that runs. */
  private volatile long materialisations;

  /** A reader for the threads of the program that this loader has loaded. */
  public StackReader(ProgramLoader loader) {
    this(loader, LiveFrame::materialise);
  }

  StackReader(ProgramLoader loader, Runnable materialiser) {
    this.loader = loader;
    this.layouts = new FrameLayoutCache(loader);
    this.materialiser = materialiser;
  }

  /**
   * Reads the stack.
   *
   * @param origin the stack that this thread was resumed from, if any
   * @param atPoll whether the thread is in the handler of a poll, and not in a call into Dogear
   * @throws RetryAtNextCallException if the stack has a frame that can't be resumed
   * @throws CheckpointDeclinedException if this JVM is unknown
   */
  public SavedStack read(@Nullable SavedStack origin, boolean atPoll) {
    long before = materialisations;
    // A walk without slots is cheap, and finds most reasons to postpone.
    List<ResumableFrame> _ = frames(NAMES_ONLY, origin, atPoll);
    String objection = FrameSupportCheck.objection();
    if (objection != null) {
      throw new CheckpointDeclinedException(objection);
    }
    FrameValues values = new FrameValues(frames(LiveFrame.WALKER, origin, atPoll));
    if (values.mayLackObjects() && !Thread.currentThread().isVirtual()) {
      materialiseUnlessDoneSince(before);
      values = new FrameValues(frames(LiveFrame.WALKER, origin, atPoll));
    }
    return values.checked();
  }

  /** One run serves all threads that had stopped by the time it started. */
  private synchronized void materialiseUnlessDoneSince(long count) {
    if (materialisations == count) {
      materialisations = count + 1;
      materialiser.run();
    }
  }

  /** Does ahead of time, on any thread, the slow parts of the first {@link #read}. */
  public void warmUp() {
    if (FrameSupportCheck.objection() == null) {
      layouts.warmUp();
      var _ = new FrameValues(List.of()).checked();
    }
  }

  /** Whether the class of a frame in a stack trace is the program's, and has polls. */
  public boolean hasPolls(StackTraceElement frame) {
    return frame.getModuleName() == null
        && loader.hasPolls(frame.getClassName())
        && !frame.isNativeMethod()
        && !frame.getMethodName().equals("<clinit>");
  }

  private List<ResumableFrame> frames(
      StackWalker walker, @Nullable SavedStack origin, boolean atPoll) {
    return new FrameSelection(loader, layouts, origin, walker.walk(FrameSelection::aboveLauncher))
        .resumableFrames(atPoll);
  }
}
