package io.dogear.image.jdk.threads;

import io.dogear.base.failure.RetryLaterException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Objects;

/**
 * The containers in which a {@code StructuredTaskScope} counts its threads. They are saved field by
 * field, so a restored thread is counted already.
 */
final class TaskScopes {
  private TaskScopes() {}

  static boolean isScope(Object container) {
    return container.getClass().getName().startsWith("jdk.internal.misc.ThreadFlock$");
  }

  /** Postpones the checkpoint if a subtask has ended and its scope has yet to hear of that. */
  static void requireSettled(Collection<Thread> stopped) {
    IdentityHashMap<Object, Long> members = new IdentityHashMap<>(0);
    for (Thread thread : stopped) {
      Object container = JdkInternals.get(thread, "container");
      if (container != null && isScope(container)) {
        members.merge(container, 1L, Long::sum);
      }
    }
    for (Thread thread : stopped) {
      for (Object scope = JdkInternals.get(thread, "headStackableScopes");
          scope != null;
          scope = JdkInternals.get(scope, "previous")) {
        if (isScope(scope)
            && !members
                .getOrDefault(scope, 0L)
                .equals(JdkMethods.call(scope.getClass(), "threadCount", scope))) {
          throw new RetryLaterException(
              "a subtask of thread '" + thread.getName() + "' is just ending");
        }
      }
    }
  }

  /** Moves a restored thread into its scope, after it has started and before it can end. */
  static void rejoin(Thread thread, Object scope) {
    if (thread.isVirtual()) {
      Object root = Objects.requireNonNull(JdkMethods.callStatic(JdkThreads.CONTAINERS, "root"));
      JdkMethods.call(JdkInternals.type("jdk.internal.vm.ThreadContainer"), "remove", root, thread);
    }
    JdkInternals.set(thread, "container", scope);
  }
}
