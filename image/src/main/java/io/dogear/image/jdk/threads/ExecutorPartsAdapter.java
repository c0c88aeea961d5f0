package io.dogear.image.jdk.threads;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.lang.ref.Cleaner;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;

/** Copies the JDK's small classes around an executor: wrappers, workers, factories and policies. */
final class ExecutorPartsAdapter extends Adapter {
  private static final String THREAD_PER_TASK = "java.util.concurrent.ThreadPerTaskExecutor";
  private static final List<String> NESTS =
      List.of(
          "java.util.concurrent.Executors$",
          THREAD_PER_TASK,
          "java.util.concurrent.ForkJoinPool$DefaultForkJoinWorkerThreadFactory",
          "java.lang.ThreadBuilders$");
  private static final String SELF_CLOSING =
      "java.util.concurrent.Executors$AutoShutdownDelegatedExecutorService";

  /** These fields belong to the old JVM, or count what the executor has counted already. */
  private static final Set<String> DROPPED = Set.of("cleanable", "key", "completedTasks");

  ExecutorPartsAdapter() {
    super("executor-part/1");
  }

  @Override
  public boolean handles(Class<?> type) {
    return !type.isHidden() && NESTS.stream().anyMatch(type.getName()::startsWith);
  }

  @Override
  public boolean copies(Field field) {
    return !DROPPED.contains(field.getName());
  }

  @Override
  public void loadContents(Object object, RecordReader in) {
    if (object.getClass().getName().equals(SELF_CLOSING)) {
      ExecutorService inner = JdkInternals.get(object, "e", ExecutorService.class);
      JdkInternals.set(object, "cleanable", Cleaner.create().register(object, inner::shutdown));
    } else if (object.getClass().getName().equals(THREAD_PER_TASK)) {
      // The survey of virtual threads finds them only through their registered containers.
      JdkInternals.set(
          object, "key", JdkMethods.callStatic(JdkThreads.CONTAINERS, "registerContainer", object));
    }
  }
}
