package io.dogear.image.jdk.agent;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.JvmArguments;
import io.dogear.image.loader.LoadedClass;
import io.dogear.image.loader.ProgramLoader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.access.SharedSecrets;
import jdk.internal.reflect.ConstantPool;
import org.jspecify.annotations.Nullable;

/** Declines a checkpoint if a tool has given one of the program's classes other code. */
public final class RewrittenClasses {
  private static final long REDEFINITIONS =
      UNSAFE.objectFieldOffset(Class.class, "classRedefinedCount");
  private static final Class<?> INSTRUMENTATION =
      JdkInternals.type("sun.instrument.InstrumentationImpl");

  /** The options of tools that may rewrite classes, without the tools' own arguments. */
  private static final List<String> TOOLS =
      JvmArguments.all().stream()
          .filter(
              option -> option.matches("(?s)(-agent|-javaagent|-Xrun|-XX:StartFlightRecording).*"))
          .map(option -> option.split("=", 2)[0])
          .toList();

  private RewrittenClasses() {}

  /** Throws a {@link CheckpointDeclinedException} that names the tool and the class. */
  public static void check(ProgramLoader loader) {
    List<String> found = new ArrayList<>(JavaAgents.rewritings());
    boolean watched = !TOOLS.isEmpty() || JdkInternals.isInitialised(INSTRUMENTATION);
    List<LoadedClass> classes = new ArrayList<>(loader.classes());
    if (watched) {
      classes.addAll(loader.generated().all());
    }
    for (LoadedClass loaded : classes) {
      // No tool sees a hidden class, and HotSpot gives such a class one more constant.
      if (found.isEmpty()
          && !loaded.type().isHidden()
          && (isRedefined(loaded.type()) || (watched && hasOtherConstants(loaded)))
          && !isEvent(loaded.type())) {
        found.add(
            (TOOLS.isEmpty()
                    ? "an agent that has attached to the JVM"
                    : "the tool " + String.join(" or ", TOOLS))
                + " has rewritten class "
                + loaded.type().getName());
      }
    }
    if (!found.isEmpty()) {
      throw new CheckpointDeclinedException(
          String.join(", and ", found)
              + ", whose frames Dogear then can't save; run without that tool, keep it away from"
              + " the program's classes, or declare the program's state");
    }
  }

  /** A redefinition counts for the subclasses too, and Dogear redefines classes such as Thread. */
  private static boolean isRedefined(Class<?> type) {
    Class<?> parent = type.getSuperclass();
    return UNSAFE.getIntVolatile(type, REDEFINITIONS)
        > (parent == null ? 0 : UNSAFE.getIntVolatile(parent, REDEFINITIONS));
  }

  /**
   * Whether a class has constants that its file lacks, as nearly any rewriting adds. HotSpot itself
   * adds some for the stubs that throw in place of an interface's missing methods.
   */
  private static boolean hasOtherConstants(LoadedClass loaded) {
    int expected = ByteBuffer.wrap(loaded.defined()).getChar(8);
    ConstantPool pool = SharedSecrets.getJavaLangAccess().getConstantPool(loaded.type());
    for (int i = expected; i < pool.getSize(); i++) {
      if (pool.getTagAt(i) == ConstantPool.Tag.UTF8
          && pool.getUTF8At(i).matches("java/lang/(AbstractMethod|IncompatibleClassChange)Error")) {
        return false;
      }
    }
    return pool.getSize() != expected;
  }

  /** The JVM gives each event class of Flight Recorder's more methods, and leaves its own alone. */
  private static boolean isEvent(@Nullable Class<?> type) {
    return type != null
        && (type.getName().equals("jdk.jfr.Event") || isEvent(type.getSuperclass()));
  }
}
