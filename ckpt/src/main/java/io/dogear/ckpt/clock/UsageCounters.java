package io.dogear.ckpt.clock;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.CompilationMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;

/**
 * The counters that each JVM starts from zero, such as uptime and CPU time. After a restart, the
 * program sees this JVM's value plus the value at the checkpoint.
 */
final class UsageCounters {
  // These names are stored. A name that ends in a space is followed by a thread's id or a garbage
  // collector's name.
  static final String PROCESS_CPU = "process cpu";
  static final String THREAD_CPU = "thread cpu ";
  static final String THREAD_USER = "thread user ";
  static final String COLLECTION_TIME = "collection time ";
  static final String COLLECTION_COUNT = "collection count ";
  static final String COMPILATION_TIME = "compilation time";
  static final String JVM_START = "jvm start";
  static final String PROCESS_START = "process start";

  /** What the rank's clock showed when the uptime was zero. */
  private static final String ORIGIN = "origin";

  /** Linux reports CPU time in hundredths of a second on every machine that runs the JDK. */
  private static final long TICK_NANOS = 10_000_000;

  private final LongSupplier clock;
  private final Map<String, Long> base;
  private final boolean resumed;

  /** Whether the program reads the JDK's beans, which are too slow to load otherwise. */
  private volatile boolean beansUsed;

  private volatile boolean processUsed;

  private UsageCounters(LongSupplier clock, Map<String, Long> base, boolean resumed) {
    this.clock = clock;
    this.base = base;
    this.resumed = resumed;
  }

  /** The counters of a rank that was launched at this time on its own clock and on the wall's. */
  static UsageCounters started(LongSupplier clock, long clockNanos, long wallMillis) {
    return new UsageCounters(
        clock, Map.of(ORIGIN, clockNanos, JVM_START, wallMillis, PROCESS_START, wallMillis), false);
  }

  /** Counters that continue from the values that {@link #read} gave. */
  static UsageCounters resumed(LongSupplier clock, Map<String, Long> saved) {
    return new UsageCounters(clock, saved, true);
  }

  void noteBeansUsed() {
    beansUsed = true;
  }

  void noteProcessUsed() {
    processUsed = true;
  }

  /** A counter with this value in this JVM. A negative value says that it is not measured. */
  long total(String name, long own) {
    return own < 0 ? own : own + base.getOrDefault(name, 0L);
  }

  /** A start time: this JVM's own, unless an earlier JVM started the rank. */
  long startMillis(String name, long own) {
    return resumed ? base.getOrDefault(name, own) : own;
  }

  long uptimeMillis(long own) {
    Long origin = base.get(ORIGIN);
    return resumed && origin != null
        ? TimeUnit.NANOSECONDS.toMillis(clock.getAsLong() - origin)
        : own;
  }

  /** All counters, none of them below a value that the program has seen. */
  Map<String, Long> read() {
    Map<String, Long> all = new TreeMap<>(base);
    BiConsumer<String, Long> raise =
        (name, own) -> all.merge(name, total(name, Math.max(0, own)), Math::max);
    long thread = Thread.currentThread().threadId();
    CpuTime ofThread = CpuTime.of("/proc/thread-self/stat");
    raise.accept(PROCESS_CPU, CpuTime.of("/proc/self/stat").totalNanos);
    raise.accept(THREAD_CPU + thread, ofThread.totalNanos);
    raise.accept(THREAD_USER + thread, ofThread.userNanos);
    if (beansUsed) {
      readBeans(raise);
    }
    if (beansUsed && !resumed) {
      long uptime =
          TimeUnit.MILLISECONDS.toNanos(ManagementFactory.getRuntimeMXBean().getUptime() + 1);
      all.merge(ORIGIN, clock.getAsLong() - uptime, Math::min);
      all.put(JVM_START, ManagementFactory.getRuntimeMXBean().getStartTime());
    }
    if (processUsed && !resumed) {
      ProcessHandle.current()
          .info()
          .startInstant()
          .map(Instant::toEpochMilli)
          .ifPresent(start -> all.put(PROCESS_START, start));
    }
    return all;
  }

  private static void readBeans(BiConsumer<String, Long> raise) {
    if (ManagementFactory.getOperatingSystemMXBean()
        instanceof com.sun.management.OperatingSystemMXBean system) {
      raise.accept(PROCESS_CPU, system.getProcessCpuTime());
    }
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    for (long id : threads.getAllThreadIds()) {
      raise.accept(THREAD_CPU + id, threads.getThreadCpuTime(id));
      raise.accept(THREAD_USER + id, threads.getThreadUserTime(id));
    }
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      raise.accept(COLLECTION_TIME + collector.getName(), collector.getCollectionTime());
      raise.accept(COLLECTION_COUNT + collector.getName(), collector.getCollectionCount());
    }
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    if (compiler != null && compiler.isCompilationTimeMonitoringSupported()) {
      raise.accept(COMPILATION_TIME, compiler.getTotalCompilationTime());
    }
  }

  private record CpuTime(long userNanos, long totalNanos) {
    /**
     * The place of the user time among the fields that follow the name. The system time is next.
     */
    private static final int USER_FIELD = 11;

    static CpuTime of(String statFile) {
      try (InputStream in = new FileInputStream(statFile)) {
        String line = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
        String[] fields = line.substring(line.lastIndexOf(')') + 2).split(" ", -1);
        long user = Long.parseLong(fields[USER_FIELD]) * TICK_NANOS;
        return new CpuTime(user, user + Long.parseLong(fields[USER_FIELD + 1]) * TICK_NANOS);
      } catch (IOException e) {
        // Whatever the program has read without this file came from the beans.
        return new CpuTime(0, 0);
      }
    }
  }
}
