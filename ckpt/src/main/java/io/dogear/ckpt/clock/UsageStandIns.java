package io.dogear.ckpt.clock;

import com.sun.management.OperatingSystemMXBean;
import io.dogear.image.jdk.statics.JdkUsage;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * What the program calls in place of the JDK's methods that report uptime and CPU time, so that
 * these go on across a restart. Each has the name of the JDK's method. Only rewritten classes call
 * them.
 */
public final class UsageStandIns {

  private UsageStandIns() {}

  public static long getUptime(RuntimeMXBean bean) {
    UsageCounters all = countersOf(bean);
    return all == null ? bean.getUptime() : all.uptimeMillis(bean.getUptime());
  }

  public static long getStartTime(RuntimeMXBean bean) {
    UsageCounters all = countersOf(bean);
    return all == null
        ? bean.getStartTime()
        : all.startMillis(UsageCounters.JVM_START, bean.getStartTime());
  }

  public static long getCurrentThreadCpuTime(ThreadMXBean bean) {
    return total(
        bean,
        UsageCounters.THREAD_CPU + Thread.currentThread().threadId(),
        bean.getCurrentThreadCpuTime());
  }

  public static long getThreadCpuTime(ThreadMXBean bean, long id) {
    return total(bean, UsageCounters.THREAD_CPU + id, bean.getThreadCpuTime(id));
  }

  public static long[] getThreadCpuTime(com.sun.management.ThreadMXBean bean, long[] ids) {
    long[] times = bean.getThreadCpuTime(ids);
    Arrays.setAll(times, i -> total(bean, UsageCounters.THREAD_CPU + ids[i], times[i]));
    return times;
  }

  public static long getCurrentThreadUserTime(ThreadMXBean bean) {
    return total(
        bean,
        UsageCounters.THREAD_USER + Thread.currentThread().threadId(),
        bean.getCurrentThreadUserTime());
  }

  public static long getThreadUserTime(ThreadMXBean bean, long id) {
    return total(bean, UsageCounters.THREAD_USER + id, bean.getThreadUserTime(id));
  }

  public static long[] getThreadUserTime(com.sun.management.ThreadMXBean bean, long[] ids) {
    long[] times = bean.getThreadUserTime(ids);
    Arrays.setAll(times, i -> total(bean, UsageCounters.THREAD_USER + ids[i], times[i]));
    return times;
  }

  public static long getProcessCpuTime(OperatingSystemMXBean bean) {
    return total(bean, UsageCounters.PROCESS_CPU, bean.getProcessCpuTime());
  }

  public static long getCollectionTime(GarbageCollectorMXBean bean) {
    return total(bean, UsageCounters.COLLECTION_TIME + bean.getName(), bean.getCollectionTime());
  }

  public static long getCollectionCount(GarbageCollectorMXBean bean) {
    return total(bean, UsageCounters.COLLECTION_COUNT + bean.getName(), bean.getCollectionCount());
  }

  public static long getTotalCompilationTime(CompilationMXBean bean) {
    return total(bean, UsageCounters.COMPILATION_TIME, bean.getTotalCompilationTime());
  }

  public static @Nullable Object getAttribute(
      MBeanServerConnection server, ObjectName name, String attribute)
      throws JMException, IOException {
    Object value = server.getAttribute(name, attribute);
    boolean local = JdkUsage.isLocal(server);
    if (!(value instanceof Long own) || !local || !name.getDomain().equals("java.lang")) {
      return value;
    }
    String collector = name.getKeyProperty("name");
    return switch (attribute) {
      case "Uptime" -> getUptime(ManagementFactory.getRuntimeMXBean());
      case "StartTime" -> getStartTime(ManagementFactory.getRuntimeMXBean());
      case "CurrentThreadCpuTime" -> getCurrentThreadCpuTime(ManagementFactory.getThreadMXBean());
      case "CurrentThreadUserTime" -> getCurrentThreadUserTime(ManagementFactory.getThreadMXBean());
      case "ProcessCpuTime" -> total(server, UsageCounters.PROCESS_CPU, own);
      case "CollectionTime" -> total(server, UsageCounters.COLLECTION_TIME + collector, own);
      case "CollectionCount" -> total(server, UsageCounters.COLLECTION_COUNT + collector, own);
      case "TotalCompilationTime" -> total(server, UsageCounters.COMPILATION_TIME, own);
      default -> own;
    };
  }

  /** Stands for {@link ProcessHandle#info}. The result is the JDK's own object, with totals. */
  public static ProcessHandle.Info info(ProcessHandle process) {
    ProcessHandle.Info info = process.info();
    UsageCounters all = RankClocks.currentCounters();
    if (all != null && ProcessHandle.current().equals(process)) {
      all.noteProcessUsed();
      JdkUsage.adjust(
          info,
          cpuNanos -> all.total(UsageCounters.PROCESS_CPU, cpuNanos),
          startMillis -> all.startMillis(UsageCounters.PROCESS_START, startMillis));
    }
    return info;
  }

  private static long total(Object bean, String name, long own) {
    UsageCounters all = countersOf(bean);
    return all == null ? own : all.total(name, own);
  }

  /** Null for a bean that does not describe this JVM: the program's own, or a proxy. */
  private static @Nullable UsageCounters countersOf(Object bean) {
    UsageCounters all = RankClocks.currentCounters();
    if (all == null || bean instanceof Proxy || !bean.getClass().getModule().isNamed()) {
      return null;
    }
    all.noteBeansUsed();
    return all;
  }
}
