package io.dogear.image.stack;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.image.jdk.frames.JdkFrames;
import io.dogear.image.jdk.frames.JdkMethodCopy;
import io.dogear.image.jdk.hotspot.PollHooks;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.loader.GeneratedClasses;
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
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Picks from one walk of a stack the frames that are to be saved.
 *
 * <p>From the bottom up, a stack has the frames that launched the thread, then the saved frames
 * with {@link PassThroughFrames} between them, and then Dogear's own frames. Copies of methods are
 * only ever the lowest of the saved frames, each at the depth at which it was saved.
 */
final class FrameSelection {
  private final ProgramLoader loader;
  private final FrameLayoutCache layouts;
  private final @Nullable SavedStack origin;

  /** Outermost first. */
  private final List<StackFrame> frames;

  FrameSelection(
      ProgramLoader loader,
      FrameLayoutCache layouts,
      @Nullable SavedStack origin,
      List<StackFrame> frames) {
    this.loader = loader;
    this.layouts = layouts;
    this.origin = origin;
    this.frames = frames;
  }

  /** The frames from the one that started or resumed the program, or else from the bottom, up. */
  static List<StackFrame> aboveLauncher(Stream<StackFrame> stack) {
    List<StackFrame> frames = new ArrayList<>();
    for (Iterator<StackFrame> walk = stack.iterator(); walk.hasNext(); ) {
      StackFrame frame = walk.next();
      frames.add(frame);
      Class<?> type = frame.getDeclaringClass();
      if (type == Program.class) {
        break;
      } else if (frame.getMethodName().equals("loadClass")
          && ClassLoader.class.isAssignableFrom(type)) {
        // The JVM makes such a call in the middle of an instruction of the frame below.
        throw new RetryAtNextCallException(
            "it is loading a class, in " + PassThroughFrames.nameOf(frame));
      } else if (frame.getMethodName().equals("<clinit>")
          && (type.getClassLoader() instanceof ProgramLoader
              || GeneratedClasses.find(type) != null)) {
        throw new RetryAtNextCallException("class " + type.getName() + " is being initialised");
      }
    }
    return frames.reversed();
  }

  List<ResumableFrame> resumableFrames(boolean atPoll) {
    List<ResumableFrame> found = new ArrayList<>();
    int index = first();
    while (true) {
      StackFrame frame = frames.get(index);
      int depth = found.size();
      JdkMethodCopy jdkCopy = JdkMethodCopy.runningIn(frame);
      Class<?> owner = jdkCopy != null ? jdkCopy.host() : frame.getDeclaringClass();
      int call = jdkCopy != null ? jdkCopy.callAt(frame.getByteCodeIndex()) : layouts.callOf(frame);
      SavedStack from = isCopy(frame) ? requireNonNull(origin) : null;
      int next;
      PendingCall pending;
      List<HandleFrame> handleFrames = new ArrayList<>(0);
      boolean entered = from != null && call == CallNumbers.ENTRY;
      int goneOn =
          from != null && entered
              ? handleThatHasGoneOn(index, from.frame(depth).handleFrames, handleFrames)
              : -1;
      if (from != null && goneOn >= 0) {
        next = indexAfter(goneOn, each -> isSaved(each) || isDogears(each));
        pending = from.calls().get(depth);
        List<Relay> relays = upToHandleFrame(pending.relays(), handleFrames.size());
        relays.addAll(
            PassThroughFrames.relaysOf(
                frames.subList(goneOn + 1, next), frame, handleFrames, loader));
        pending = new PendingCall(pending.site(), List.copyOf(relays));
      } else if (from != null && entered) {
        pending = from.calls().get(depth);
        handleFrames.addAll(from.frame(depth).handleFrames);
        next =
            depth + 1 < from.calls().size()
                ? indexAfter(index, this::isCopy)
                : indexAfter(index, FrameSelection::isDogears);
      } else {
        next = indexAfter(index, each -> isSaved(each) || isDogears(each));
        List<Relay> relays =
            PassThroughFrames.relaysOf(
                frames.subList(index + 1, next), frame, handleFrames, loader);
        if (call == CallNumbers.NONE) {
          throw new RetryAtNextCallException(
              PassThroughFrames.nameOf(frame) + " is not at a call of a method");
        }
        LoadedClass known = loader.find(owner);
        CallLocation site =
            from != null
                ? from.calls().get(depth).site().withCall(call)
                : new CallLocation(
                    known != null ? known.key() : frame.getClassName(),
                    frame.getMethodName(),
                    frame.getDescriptor(),
                    call);
        pending = new PendingCall(site, relays);
      }
      Object self = from == null ? null : from.frame(depth).self;
      Object outerLock =
          jdkCopy == null || !jdkCopy.isSynchronized() ? null : self != null ? self : owner;
      found.add(
          new ResumableFrame(
              frame,
              frames.get(Math.max(0, index - 1)),
              pending,
              layouts.of(pending.site(), owner),
              self,
              outerLock,
              handleFrames));
      if (isDogears(frames.get(next))) {
        requireTop(next, atPoll, frame);
        return found;
      }
      index = next;
    }
  }

  /**
   * Finds a resumed method handle above a copy whose saved call has returned, and which is now in
   * another call. Gives its index and the records of the handles up to it, or else -1.
   */
  private int handleThatHasGoneOn(int copy, List<HandleFrame> resumed, List<HandleFrame> records) {
    for (int i = copy + 1;
        !resumed.isEmpty() && i < frames.size() && !isSaved(frames.get(i));
        i++) {
      for (int n = 0; n < resumed.size(); n++) {
        if (resumed.get(n).hasGoneOnIn(frames.get(i))) {
          records.addAll(resumed.subList(0, n));
          records.add(resumed.get(n).goneOn(frames.get(i), loader));
          return i;
        }
      }
    }
    return -1;
  }

  private static List<Relay> upToHandleFrame(List<Relay> relays, int count) {
    List<Relay> kept = new ArrayList<>();
    for (int seen = 0; seen < count; ) {
      kept.add(relays.get(kept.size()));
      seen += kept.getLast().equals(Relay.HANDLE_FRAME) ? 1 : 0;
    }
    return kept;
  }

  private int first() {
    StackFrame bottom = frames.getFirst();
    int first = 0;
    if (bottom.getDeclaringClass() == Program.class) {
      first =
          indexAfter(
              0, each -> isProgramsFrame(each) || isCopy(each) || each.equals(frames.getLast()));
    } else if (Thread.currentThread().isVirtual()) {
      int launcher = indexAfter(0, JdkFrames::startsVirtualTask);
      first = indexAfter(launcher, each -> isSaved(each) || isDogears(each));
      if (!PassThroughFrames.relaysOf(
              frames.subList(launcher + 1, first), frames.get(launcher), new ArrayList<>(), loader)
          .isEmpty()) {
        throw new RetryAtNextCallException("its task is a proxy or a reflective call");
      }
    } else if (isProgramsFrame(bottom)
        && !requireNonNull(loader.find(bottom.getDeclaringClass())).hasPolls()) {
      throw new RetryAtNextCallException(
          "its class " + bottom.getClassName() + " is too large to be resumed");
    }
    if (!isSaved(frames.get(first))) {
      throw new RetryAtNextCallException(
          "it is not running the program's code, but "
              + PassThroughFrames.nameOf(frames.get(first)));
    }
    return first;
  }

  /** Dogear's frames can't be saved, so none may have work left but the one that stops here. */
  private void requireTop(int top, boolean atPoll, StackFrame caller) {
    String name = PassThroughFrames.nameOf(frames.get(top));
    if (atPoll && frames.get(top).getDeclaringClass() != PollHooks.type()) {
      throw PassThroughFrames.obstacle(name, caller, "which is Dogear's own");
    }
    for (StackFrame frame : frames.subList(top, frames.size())) {
      if (isProgramsFrame(frame)) {
        throw PassThroughFrames.obstacle(name, caller, "which calls back into the program");
      }
    }
  }

  private int indexAfter(int index, Predicate<StackFrame> test) {
    for (int i = index + 1; i < frames.size(); i++) {
      if (test.test(frames.get(i))) {
        return i;
      }
    }
    throw new RetryAtNextCallException("it is still being resumed");
  }

  private boolean isSaved(StackFrame frame) {
    return isProgramsFrame(frame)
        || JdkFrames.isResumable(frame)
        || JdkMethodCopy.runningIn(frame) != null;
  }

  private boolean isProgramsFrame(StackFrame frame) {
    return loader.find(frame.getDeclaringClass()) != null
        && !PassThroughFrames.isBridge(frame)
        && !frame.isNativeMethod();
  }

  private boolean isCopy(StackFrame frame) {
    return isProgramsFrame(frame)
        ? ResumeTransformer.isCopy(frame.getDescriptor())
        : JdkMethodCopy.runningIn(frame) != null;
  }

  private static boolean isDogears(StackFrame frame) {
    Class<?> type = frame.getDeclaringClass();
    return type == PollHooks.type()
        || (ClassOrigin.hasDogearLoader(type) && !ClassOrigin.isLambda(type));
  }
}
