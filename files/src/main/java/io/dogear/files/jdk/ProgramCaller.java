package io.dogear.files.jdk;

import io.dogear.base.file.ProgramFileAccess;
import io.dogear.base.jdk.JdkInternals;
import java.lang.StackWalker.StackFrame;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells the program's calls into the JDK from Dogear's and the JVM's own. */
public final class ProgramCaller implements Function<Stream<StackFrame>, @Nullable Object> {
  /** Marks a class of Dogear's whose calls count as the program's. */
  public interface Deputy {}

  /** The JDK's classes that only pass a call on, or that are the API's own. */
  private static final List<String> GO_BETWEENS =
      List.of(
          "java.lang.invoke.",
          "java.lang.reflect.",
          "jdk.internal.reflect.",
          "jdk.internal.foreign.",
          "jdk.internal.loader.NativeLibrar",
          "jdk.internal.loader.RawNativeLibraries",
          "java.lang.foreign.",
          "java.lang.ClassLoader",
          "java.lang.Runtime",
          "java.lang.System",
          "java.util.Optional",
          "jdk.internal.misc.Signal",
          "sun.misc.Signal");

  private final StackWalker walker =
      StackWalker.getInstance(
          Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE, StackWalker.Option.SHOW_HIDDEN_FRAMES));

  private final StackWalker classWalker =
      StackWalker.getInstance(
          Set.of(
              StackWalker.Option.RETAIN_CLASS_REFERENCE,
              StackWalker.Option.SHOW_HIDDEN_FRAMES,
              StackWalker.Option.DROP_METHOD_INFO));

  ProgramCaller() {}

  /**
   * The place in the program that the present call is made for, or null if it is not the program's.
   */
  @Nullable String find() {
    Object place = walker.walk(this);
    return place == null ? null : place.toString();
  }

  /** Whether {@link #find} would find a place. That takes a fraction of the time. */
  boolean isProgram() {
    return classWalker.walk(this) != null;
  }

  /** As {@link #find}, but null if the JDK makes the call for its own ends, as its console does. */
  @Nullable String findDirect() {
    return walker
        .walk(
            stack ->
                stack
                    .filter(frame -> !isGoBetween(frame.getDeclaringClass()))
                    .findFirst()
                    .filter(
                        frame ->
                            !JdkInternals.isJdks(frame.getDeclaringClass())
                                && !JdkInternals.isDogears(frame.getDeclaringClass()))
                    .map(StackFrame::toString))
        .orElse(null);
  }

  private static boolean isGoBetween(Class<?> type) {
    return type == IoHooks.class
        || type == ProgramCaller.class
        || type.getName().contains("$$InjectedInvoker")
        || GO_BETWEENS.stream().anyMatch(type.getName()::startsWith);
  }

  /** Gives the program's frame, or what else the call is made for, or null. */
  @Override
  public @Nullable Object apply(Stream<StackFrame> stack) {
    for (Iterator<StackFrame> frames = stack.iterator(); frames.hasNext(); ) {
      StackFrame frame = frames.next();
      Class<?> type = frame.getDeclaringClass();
      if (JdkInternals.isJdks(type)) {
        String name = type.getName();
        if (name.startsWith("jdk.internal.loader.")
            || name.startsWith("jdk.jfr.internal.")
            || name.startsWith("sun.net.www.protocol.jar.")) {
          return null;
        } else if (name.equals("java.io.DeleteOnExitHook")) {
          // The files are the program's, even if Dogear has called System.exit.
          return "deleteOnExit";
        }
      } else if (type != IoHooks.class
          && type != ProgramCaller.class
          && type != ProgramFileAccess.class) {
        return JdkInternals.isDogears(type) && !Deputy.class.isAssignableFrom(type) ? null : frame;
      }
    }
    // One of the JDK's own threads, such as a shutdown hook, does what the program told it to.
    return "thread '" + Thread.currentThread().getName() + "'";
  }
}
