package io.dogear.image.jdk.hotspot;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;
import static java.lang.invoke.MethodType.methodType;

import java.util.List;
import java.util.function.Function;
import jdk.internal.misc.VM;
import org.jspecify.annotations.Nullable;

/** Checks, once, that this JVM is the kind whose frames Dogear can read and enter. */
public final class FrameSupportCheck {
  private static final int KNOWN_RELEASE = 25;
  private static final long WIDE = 0x1122334455667788L;
  private static final @Nullable String OBJECTION =
      objection(
          name ->
              System.getProperty(name) != null
                  ? System.getProperty(name)
                  : VM.getSavedProperty(name));

  private FrameSupportCheck() {}

  /** Why this JVM can't be used, in words for the user, or null if it can. */
  public static @Nullable String objection() {
    return OBJECTION;
  }

  static @Nullable String objection(Function<String, @Nullable String> properties) {
    String fault = fault(properties);
    if (fault == null) {
      return null;
    }
    return "transparent checkpoints don't work on this JVM (%s %s): %s. Use an OpenJDK %d"
        .formatted(
            properties.apply("java.vm.name"),
            properties.apply("java.version"),
            fault,
            KNOWN_RELEASE);
  }

  private static @Nullable String fault(Function<String, @Nullable String> properties) {
    if (!String.valueOf(properties.apply("java.vm.name")).endsWith("64-Bit Server VM")) {
      return "it is not a 64-bit HotSpot";
    } else if (!String.valueOf(KNOWN_RELEASE)
        .equals(properties.apply("java.specification.version"))) {
      return "the frames of this release are unknown";
    } else if ("true".equals(properties.apply("jdk.internal.vm.ci.enabled"))) {
      return "a JVMCI compiler, such as Graal, may hide objects from a frame";
    }
    try {
      Probe probe = new Probe(1);
      PrivilegedHandles.initialiser(Probe.class, methodType(void.class, int.class))
          .invoke(probe, 2);
      if (probe.value != 2) {
        return "a constructor can't be entered again";
      } else if (UNSAFE.getLong(
              FrameSupportCheck.class, UNSAFE.objectFieldOffset(FrameSupportCheck.class, "WIDE"))
          != WIDE) {
        return "static fields are not where they should be";
      }
      return probe.showsSlots(-7, WIDE, 1.5f, "text") ? null : "its frames show wrong values";
    } catch (Throwable e) {
      return e.toString();
    }
  }

  private static final class Probe {
    private final int value;

    Probe(int value) {
      this.value = value;
    }

    /** Its parameters are in locals 1, 2, 4 and 5, and are all read after the walk. */
    synchronized boolean showsSlots(int narrow, long wide, float real, Object reference) {
      LiveFrame frame = waitingFrame(wide + 1, reference, callerFrame());
      return frame.narrow(1) == narrow
          && frame.wide(2) == wide
          && frame.narrow(4) == Float.floatToRawIntBits(real)
          && reference.equals(frame.reference(5))
          && frame.monitors().equals(List.of(this));
    }

    /** Takes the frame that had the first two arguments as its operands. */
    private static LiveFrame waitingFrame(long wide, Object reference, LiveFrame frame) {
      if (frame.wide(-1) != wide || !reference.equals(frame.reference(-3))) {
        throw new IllegalStateException("a frame shows wrong operands");
      }
      return frame;
    }

    private static LiveFrame callerFrame() {
      LiveFrame.materialise();
      return new LiveFrame(LiveFrame.WALKER.walk(all -> all.skip(1).findFirst().orElseThrow()));
    }
  }
}
