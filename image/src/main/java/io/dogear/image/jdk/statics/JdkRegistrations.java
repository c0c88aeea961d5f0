package io.dogear.image.jdk.statics;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.SignalActions;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.base.record.Stateful;
import io.dogear.image.jdk.threads.ThreadFields;
import java.io.File;
import java.io.ObjectInputFilter;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;

/**
 * What the program has registered with the JDK. Its class initialisers do not run again, so each
 * kind is either registered anew or declined.
 */
public final class JdkRegistrations implements Stateful {
  private static final String PATTERN_FILTER = "java.io.ObjectInputFilter$Config$Global";

  private List<Thread> hooks = List.of();
  private List<String> filesToDelete = List.of();

  /**
   * JDBC drivers, the serialisation filter or its pattern, the common pool's parallelism, and the
   * {@link SignalActions}.
   */
  private List<Object> services = List.of();

  @Override
  public String recordKind() {
    return "jvm-registrations/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    declineSignalHandlers();
    Class<?> shutdown = JdkInternals.initialisedType("java.lang.Shutdown");
    if (shutdown != null && JdkInternals.get(shutdown, "currentRunningHook", Integer.class) >= 0) {
      throw new CheckpointDeclinedException("its JVM is running the shutdown hooks");
    }
    Records.writeAll(
        out,
        snapshot("java.lang.ApplicationShutdownHooks", "hooks").stream()
            .filter(JdkRegistrations::isProgramsHook)
            .toList(),
        "shutdown hook");
    Records.writeAll(out, snapshot("java.io.DeleteOnExitHook", "files"), "File.deleteOnExit");
    List<Object> installed = new ArrayList<>();
    for (Object info : snapshot("java.sql.DriverManager", "registeredDrivers")) {
      installed.add(JdkInternals.get(info, "driver", Object.class));
    }
    // Its initialiser reads properties that the program may have yet to set.
    Class<?> config = ObjectInputFilter.Config.class;
    Object filter =
        JdkInternals.isInitialised(config) ? JdkInternals.get(config, "serialFilter") : null;
    if (filter != null) {
      installed.add(
          filter.getClass().getName().equals(PATTERN_FILTER) ? filter.toString() : filter);
    }
    if (hasResizedCommonPool()) {
      installed.add(ForkJoinPool.getCommonPoolParallelism());
    }
    installed.addAll(SignalActions.changes());
    Records.writeAll(out, installed, "JDBC driver or serialisation filter");
  }

  /** A pool that the host or a property has sized is sized that way again. */
  private static boolean hasResizedCommonPool() {
    return JdkInternals.isInitialised(ForkJoinPool.class)
        && System.getProperty("java.util.concurrent.ForkJoinPool.common.parallelism") == null
        && ForkJoinPool.getCommonPoolParallelism()
            != Math.max(1, Runtime.getRuntime().availableProcessors() - 1);
  }

  /** The elements or keys of a static collection, which the JDK guards with its class's monitor. */
  private static List<Object> snapshot(String className, String field) {
    Class<?> type = JdkInternals.type(className);
    synchronized (type) {
      return switch (JdkInternals.isInitialised(type) ? JdkInternals.get(type, field) : null) {
        case Map<?, ?> map -> new ArrayList<>(map.keySet());
        case Collection<?> values -> new ArrayList<>(values);
        case null, default -> List.of();
      };
    }
  }

  private static boolean isProgramsHook(Object hook) {

    return JdkInternals.isPrograms(hook)
        || JdkInternals.isPrograms(ThreadFields.task((Thread) hook));
  }

  private static void declineSignalHandlers() {
    Class<?> signal = JdkInternals.type("jdk.internal.misc.Signal");
    for (Object adapter : List.copyOf(JdkInternals.map(signal, "handlers").values())) {
      if (adapter.getClass().getName().equals("sun.misc.Signal$InternalMiscHandler")) {
        Object handler = JdkInternals.get(adapter, "handler", Object.class);
        if (JdkInternals.isPrograms(handler)) {
          throw new CheckpointDeclinedException(
              "a %s is installed as a signal handler; remove it and install it again in an org.crac Resource"
                  .formatted(handler.getClass().getName()));
        }
      }
    }
  }

  @Override
  public void loadRecord(RecordReader in) {
    hooks = Records.readAll(in, Thread.class);
    filesToDelete = Records.readAll(in, String.class);
    services = Records.readAll(in, Object.class);
  }

  /** Registers what has been loaded. A restore that fails before this runs no hook. */
  public void register() {
    hooks.forEach(Runtime.getRuntime()::addShutdownHook);
    filesToDelete.forEach(name -> new File(name).deleteOnExit());
    services.forEach(JdkRegistrations::install);
    hooks = List.of();
    filesToDelete = List.of();
    services = List.of();
  }

  private static void install(Object service) {
    switch (service) {
      case Driver driver -> {
        try {
          DriverManager.registerDriver(driver);
        } catch (SQLException e) {
          throw new IllegalStateException(e);
        }
      }
      case Integer threads -> {
        if (threads != ForkJoinPool.getCommonPoolParallelism()) {
          ForkJoinPool.commonPool().setParallelism(threads);
        }
      }
      case String[] signal -> SignalActions.apply(signal);
      case String pattern -> install(ObjectInputFilter.Config.createFilter(pattern));
      default -> {
        // One from the command line is in place already.
        if (ObjectInputFilter.Config.getSerialFilter() == null) {
          ObjectInputFilter.Config.setSerialFilter((ObjectInputFilter) service);
        }
      }
    }
  }
}
