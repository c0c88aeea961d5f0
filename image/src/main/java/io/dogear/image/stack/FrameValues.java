package io.dogear.image.stack;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.image.jdk.frames.JdkFrames;
import io.dogear.image.jdk.hotspot.LiveFrame;
import io.dogear.image.stack.code.FrameLayout;
import io.dogear.image.stack.code.FrameLayout.Kind;
import io.dogear.image.stack.code.FrameLayout.Slot;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values that one walk of the stack has read, and whether the compiler may have hidden any. */
final class FrameValues {
  /** C2 removes a vector's box apart from escape analysis, so JVMTI may not bring it back. */
  private static final boolean HAS_VECTORS =
      ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent();

  private final List<PendingCall> calls = new ArrayList<>();
  private final List<FrameLayout> layouts = new ArrayList<>();
  private final List<SavedFrame> frames = new ArrayList<>();
  private final List<Object> monitors = new ArrayList<>();
  private boolean compiledNull;
  private @Nullable String objection;

  FrameValues(List<ResumableFrame> stack) {
    Object constructing = null;
    for (ResumableFrame running : stack) {
      FrameLayout layout = running.layout();
      LiveFrame live = new LiveFrame(running.frame());
      Object self = selfOf(running, live, constructing);
      SavedFrame frame = new SavedFrame(layout, live, self, running.handleFrames());
      for (HandleFrame handle : running.handleFrames()) {
        compiledNull |= handle.read();
      }
      List<Object> locks = new ArrayList<>(live.monitors());
      if (running.outerLock() != null) {
        locks.addFirst(running.outerLock());
      }
      monitors.addAll(locks);
      if (locks.size() != layout.locks()) {
        objection = layout.site().where() + " holds other locks than its code shows";
      }
      if (live.isCompiled()) {
        noteNulls(layout, frame);
      }
      constructing = null;
      if (layout.constructs().isPresent()) {
        int position = layout.constructs().getAsInt();
        constructing = position == 0 && self != null ? self : live.reference(position);
      }
      calls.add(running.call());
      layouts.add(layout);
      frames.add(frame);
    }
  }

  /** A compiled frame forgets {@code this} after its last use, but then its caller has it. */
  private @Nullable Object selfOf(
      ResumableFrame running, LiveFrame live, @Nullable Object constructing) {
    FrameLayout layout = running.layout();
    Object self = running.self();
    if (self != null) {
      return self;
    } else if (layout.locksReceiver()) {
      return live.monitors().isEmpty() ? null : live.monitors().getFirst();
    } else if (!layout.site().inConstructor()) {
      return null;
    }
    self = constructing != null ? constructing : live.reference(0);
    Class<?> outer = running.outer().getDeclaringClass();
    if (self == null && (outer.isHidden() || outer.getClassLoader() == null)) {
      self = new LiveFrame(running.outer()).lastInstanceOf(running.frame().getDeclaringClass());
    }
    if (self == null) {
      objection = "the object that " + layout.site().where() + " is for can't be found";
    }
    return self;
  }

  private void noteNulls(FrameLayout layout, SavedFrame frame) {
    for (Slot slot : layout.slots()) {
      if (slot.kind() == Kind.REFERENCE && frame.referenceAt(slot.position()) == null) {
        compiledNull = true;
        if (Thread.currentThread().isVirtual()
            && !JdkFrames.alwaysEscapes(slot.type())
            && !JdkFrames.publishesItsObjects(layout.site())) {
          // HotSpot materialises nothing in the frames of virtual threads.
          objection =
              slot.role()
                  + " reads as null in compiled code, which in a virtual thread may hide an object";
        } else if (HAS_VECTORS
            && (slot.type().startsWith("jdk/incubator/vector/")
                || slot.type().equals("java/lang/Object"))) {
          objection =
              slot.role() + " may be a vector that is in a register. Keep none across MPI calls";
        }
      }
    }
  }

  /** Whether some null or missing lock may be an object that C2 has optimised away. */
  boolean mayLackObjects() {
    return compiledNull || objection != null;
  }

  /** The stack, or a postponed checkpoint if a value is missing even after materialising. */
  SavedStack checked() {
    if (objection != null) {
      throw new RetryAtNextCallException(objection);
    }
    return new SavedStack(calls, layouts, frames, monitors);
  }
}
