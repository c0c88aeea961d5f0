package io.dogear.image.stack;

import static java.lang.StackWalker.Option.RETAIN_CLASS_REFERENCE;
import static java.lang.StackWalker.Option.SHOW_HIDDEN_FRAMES;
import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.image.jdk.hotspot.FrameSupportCheck;
import io.dogear.image.jdk.hotspot.LiveFrame;
import io.dogear.image.loader.LoadedClass;
import io.dogear.image.loader.Program;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.image.stack.code.CallNumbers;
import io.dogear.image.stack.code.ResumeTransformer;
import java.lang.StackWalker.StackFrame;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the program's frames from the stack of the thread that is inside one of its MPI calls. */
public final class StackReader {
  private static final StackWalker NAMES_ONLY =
      StackWalker.getInstance(Set.of(RETAIN_CLASS_REFERENCE, SHOW_HIDDEN_FRAMES));

  private final ProgramLoader loader;
  private final @Nullable SavedStack resumed;
  private final FrameLayoutCache layouts;
  private final Runnable materialiser;

  /** The resumer is the one that resumed the program, or null if the program started from main. */
  public StackReader(ProgramLoader loader, @Nullable StackResumer resumer) {
    this(loader, resumer, LiveFrame::materialise);
  }

  StackReader(ProgramLoader loader, @Nullable StackResumer resumer, Runnable materialiser) {
    this.loader = loader;
    this.resumed = resumer == null ? null : resumer.stack();
    this.layouts = new FrameLayoutCache(loader);
    this.materialiser = materialiser;
  }

  /**
   * Reads the stack.
   *
   * @throws RetryAtNextCallException if it has a frame that can't be resumed. No slot has been read
   *     by then.
   * @throws CheckpointDeclinedException if this JVM is unknown
   */
  public SavedStack read() {
    // A walk without slots is cheap, and finds most reasons to postpone.
    List<ResumableFrame> _ = resumableFrames(NAMES_ONLY);
    String objection = FrameSupportCheck.objection();
    if (objection != null) {
      throw new CheckpointDeclinedException(objection);
    }
    FrameValues values = new FrameValues(resumableFrames(LiveFrame.WALKER));
    if (values.mayLackObjects()) {
      materialiser.run();
      values = new FrameValues(resumableFrames(LiveFrame.WALKER));
    }
    return values.checked();
  }

  /** Does ahead of time, on any thread, the slow parts of the first {@link #read}. */
  public void warmUp() {
    if (FrameSupportCheck.objection() == null) {
      layouts.warmUp();
      var _ = new FrameValues(List.of()).checked();
    }
  }

  private List<ResumableFrame> resumableFrames(StackWalker walker) {
    List<StackFrame> frames = walker.walk(StackReader::aboveLauncher).reversed();
    List<Integer> own = new ArrayList<>();
    for (int i = 0; i < frames.size(); i++) {
      StackFrame frame = frames.get(i);
      if (loader.find(frame.getDeclaringClass()) != null && !PassThroughFrames.isBridge(frame)) {
        own.add(i);
      }
    }
    if (own.isEmpty()) {
      throw new RetryAtNextCallException("the program is not running");
    }
    List<ResumableFrame> found = new ArrayList<>(own.size());
    for (int depth = 0; depth < own.size(); depth++) {
      int index = own.get(depth);
      boolean innermost = depth == own.size() - 1;
      int end = innermost ? frames.size() : own.get(depth + 1);
      List<StackFrame> called = frames.subList(index + 1, end);
      found.add(resumable(depth, frames.get(index), frames.get(index - 1), called, innermost));
    }
    return found;
  }

  /** The frames from the top down to the one that started or resumed the program. */
  private static List<StackFrame> aboveLauncher(Stream<StackFrame> stack) {
    List<StackFrame> frames = new ArrayList<>();
    for (Iterator<StackFrame> walk = stack.iterator(); walk.hasNext(); ) {
      StackFrame frame = walk.next();
      frames.add(frame);
      Class<?> type = frame.getDeclaringClass();
      if (type == Program.class) {
        return frames;
      } else if (type.getClassLoader() instanceof ProgramLoader
          && frame.getMethodName().equals("<clinit>")) {
        throw new RetryAtNextCallException(
            "the call is made while class " + type.getName() + " is being initialised");
      }
    }
    throw new RetryAtNextCallException(
        "the call is made by thread '"
            + Thread.currentThread().getName()
            + "', and only the thread that runs main can be saved");
  }

  private ResumableFrame resumable(
      int depth, StackFrame frame, StackFrame outer, List<StackFrame> called, boolean innermost) {
    if (frame.isNativeMethod()) {
      throw new RetryAtNextCallException(
          "the call is made inside the native method " + PassThroughFrames.nameOf(frame));
    }
    LoadedClass owner = requireNonNull(loader.find(frame.getDeclaringClass()));
    int call = layouts.callOf(frame, owner);
    // Copies are only ever at the bottom of the stack, each at the depth where it was saved.
    SavedStack origin =
        ResumeTransformer.isCopy(frame.getDescriptor()) ? requireNonNull(resumed) : null;
    PendingCall pending;
    if (origin != null && call == CallNumbers.ENTRY) {
      pending = origin.calls().get(depth);
      if (innermost != (depth == origin.calls().size() - 1)) {
        throw new RetryAtNextCallException("the call is made inside another MPI call");
      }
    } else {
      int reflections = PassThroughFrames.reflectionsIn(called, frame, innermost);
      if (call < 0) {
        throw new RetryAtNextCallException(
            PassThroughFrames.nameOf(frame) + " is not at a call of a method");
      }
      CallLocation site =
          origin != null
              ? origin.calls().get(depth).site().withCall(call)
              : new CallLocation(
                  frame.getClassName(), frame.getMethodName(), frame.getDescriptor(), call);
      pending = new PendingCall(site, reflections);
    }
    Object self = origin == null ? null : origin.frame(depth).self;
    return new ResumableFrame(frame, outer, pending, layouts.of(pending.site(), owner), self);
  }
}
