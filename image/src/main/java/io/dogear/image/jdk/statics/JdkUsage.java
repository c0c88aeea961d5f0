package io.dogear.image.jdk.statics;

import io.dogear.base.jdk.JdkInternals;
import java.util.function.LongUnaryOperator;
import javax.management.MBeanServerConnection;

/** The JDK's private side of the calls that report a JVM's uptime and CPU time. */
public final class JdkUsage {
  static final String LOCAL_SERVER = "com.sun.jmx.mbeanserver.JmxMBeanServer";

  private JdkUsage() {}

  /** Whether this is the JDK's own MBean server, and so not a connection to another JVM. */
  public static boolean isLocal(MBeanServerConnection server) {
    return server.getClass().getName().equals(LOCAL_SERVER);
  }

  /** Changes the CPU time and the start time that the JDK has measured for a process. */
  public static void adjust(
      ProcessHandle.Info info, LongUnaryOperator cpuNanos, LongUnaryOperator startMillis) {
    long cpu = JdkInternals.get(info, "totalTime", Long.class);
    long start = JdkInternals.get(info, "startTime", Long.class);
    JdkInternals.set(info, "totalTime", cpuNanos.applyAsLong(cpu));
    JdkInternals.set(info, "startTime", startMillis.applyAsLong(start));
  }
}
