package io.dogear.image.jdk.hotspot;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;
import static java.lang.StackWalker.Option.RETAIN_CLASS_REFERENCE;
import static java.lang.StackWalker.Option.SHOW_HIDDEN_FRAMES;

import io.dogear.base.jdk.Jvmti;
import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The slots and monitors of a frame that {@link #WALKER} found. A <i>position</i> names a slot:
 * local n is n, and operand n from the bottom is -1 - n.
 *
 * <p>In a frame that C2 compiled, an object that it has optimised away reads as null until {@link
 * #materialise} has run.
 */
public final class LiveFrame {
  /** Walks all frames, hidden ones too, and reads their slots. */
  public static final StackWalker WALKER;

  private static final Class<?> FRAME;
  private static final Class<?> PRIMITIVE;
  private static final long BITS;
  private static final long LOCALS;
  private static final long OPERANDS;
  private static final long MONITORS;
  private static final long MODE;
  private static final int COMPILED = 2;

  static {
    try {
      Method factory =
          Class.forName("java.lang.LiveStackFrame").getMethod("getStackWalker", Set.class);
      factory.setAccessible(true);
      WALKER =
          (StackWalker) factory.invoke(null, Set.of(RETAIN_CLASS_REFERENCE, SHOW_HIDDEN_FRAMES));
      PRIMITIVE = Class.forName("java.lang.LiveStackFrameInfo$PrimitiveSlot64");
      BITS = UNSAFE.objectFieldOffset(PRIMITIVE, "value");
      FRAME = Class.forName("java.lang.LiveStackFrameInfo");
      LOCALS = UNSAFE.objectFieldOffset(FRAME, "locals");
      OPERANDS = UNSAFE.objectFieldOffset(FRAME, "operands");
      MONITORS = UNSAFE.objectFieldOffset(FRAME, "monitors");
      MODE = UNSAFE.objectFieldOffset(FRAME, "mode");
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JVM does not show the slots of its frames", e);
    }
  }

  private final StackFrame frame;

  /** Reads a frame from {@link #WALKER}. */
  public LiveFrame(StackFrame frame) {
    if (!FRAME.isInstance(frame)) {
      throw new IllegalArgumentException(frame + " was found without its slots");
    }
    this.frame = frame;
  }

  /**
   * Makes HotSpot allocate the objects, and take the locks, that C2 has optimised away in the
   * frames of all threads. It does so before any JVMTI walk of the heap.
   */
  public static void materialise() {
    Jvmti.iterateOverReachableObjects();
  }

  public boolean isCompiled() {
    return (UNSAFE.getInt(frame, MODE) & COMPILED) != 0;
  }

  /** The bits of an int or float. The high half of its slot is garbage. */
  public int narrow(int position) {
    return (int) bits(position);
  }

  /** The bits of a long or double, which are all in the second of its slots. */
  public long wide(int position) {
    return bits(position >= 0 ? position + 1 : position - 1);
  }

  /** A reference, or null for a slot that holds none. */
  public @Nullable Object reference(int position) {
    Object value = slot(position);
    return PRIMITIVE.isInstance(value) ? null : value;
  }

  /** The last object of a class in the operands, or failing that in the locals. */
  public @Nullable Object lastInstanceOf(Class<?> type) {
    Object found = null;
    for (long part : new long[] {LOCALS, OPERANDS}) {
      for (Object value : array(part)) {
        found = type.isInstance(value) ? value : found;
      }
    }
    return found;
  }

  /** The objects that the frame has locked, outermost first. */
  public List<Object> monitors() {
    List<Object> locked = new ArrayList<>();
    for (Object monitor : array(MONITORS)) {
      if (monitor != null) {
        locked.add(monitor);
      }
    }
    return locked;
  }

  private long bits(int position) {
    Object value = slot(position);
    if (!PRIMITIVE.isInstance(value)) {
      throw new IllegalStateException(frame + " has no number in slot " + position);
    }
    return UNSAFE.getLong(value, BITS);
  }

  private @Nullable Object slot(int position) {
    return position >= 0 ? array(LOCALS)[position] : array(OPERANDS)[-1 - position];
  }

  private @Nullable Object[] array(long offset) {
    return (@Nullable Object[]) UNSAFE.getReference(frame, offset);
  }
}
