package io.dogear.image.jdk.statics;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Finds the program's MBeans, and its listeners on the JVM's. None of the program's code runs. */
final class MBeanServers {
  private static final String FACTORY = "javax.management.MBeanServerFactory";
  static final String SUPPORT = "com.sun.jmx.mbeanserver.MBeanSupport";

  private MBeanServers() {}

  /** The servers that the JDK keeps, but for a platform server that holds only the JVM's MBeans. */
  static JdkSetting registered() {
    return new JdkSetting(
        "an MBean server",
        FACTORY,
        _ ->
            MBeanServerFactory.findMBeanServer(null).stream()
                .filter(server -> !isPlatform(server) || !programsBeans(server).isEmpty())
                .toList(),
        // Restoring a server has registered it.
        _ -> {});
  }

  static boolean isPlatform(Object server) {
    Class<?> factory = JdkInternals.initialisedType("java.lang.management.ManagementFactory");
    return factory != null && server.equals(JdkInternals.get(factory, "platformMBeanServer"));
  }

  /** The objects that the program has registered, by their names. */
  static Map<ObjectName, Object> programsBeans(Object server) {
    Map<ObjectName, Object> beans = new LinkedHashMap<>();
    if (!JdkInternals.isJdks(server.getClass())) {
      return beans;
    }
    Object repository = repository(server);
    Object all = JdkMethods.call(repository.getClass(), "query", repository, null, null);
    for (Object named : (Collection<?>) Objects.requireNonNull(all)) {
      Object bean = JdkInternals.get(named, "object", Object.class);
      Object registered = JdkInternals.type(SUPPORT).isInstance(bean) ? resource(bean) : bean;
      ObjectName name = JdkInternals.get(named, "name", ObjectName.class);
      if (isPrograms(name, registered)) {
        beans.put(name, registered);
      }
    }
    return beans;
  }

  /** An object of the JDK's, such as a timer, is the program's unless its domain is the JVM's. */
  private static boolean isPrograms(ObjectName name, Object registered) {
    return JdkInternals.isPrograms(registered)
        || !(JdkInternals.isDogears(registered.getClass())
            || name.getDomain().matches("JMImplementation|(java|jdk|sun|com\\.sun)\\..*"));
  }

  static Object repository(Object server) {
    Object interceptor = JdkInternals.get(server, "mbsInterceptor", Object.class);
    return JdkInternals.get(interceptor, "repository", Object.class);
  }

  static Object resource(Object support) {
    return JdkInternals.get(support, "resource", Object.class);
  }

  /** Declines a listener on one of the JVM's own MBeans, since a new JVM has new ones. */
  static void declineListeners() {
    List<@Nullable Object> emitters = new ArrayList<>();
    Class<?> memory = JdkInternals.initialisedType("sun.management.MemoryImpl");
    if (memory != null) {
      emitters.add(
          JdkInternals.get(
              JdkInternals.type("sun.management.ManagementFactoryHelper"), "memoryMBean"));
      if (JdkInternals.get(memory, "mgrs") instanceof Object[] managers) {
        emitters.addAll(List.of(managers));
      }
    }
    if (JdkInternals.initialisedType(FACTORY) != null) {
      for (MBeanServer server : MBeanServerFactory.findMBeanServer(null)) {
        if (JdkInternals.isJdks(server.getClass())) {
          Object delegate = JdkInternals.get(server, "mBeanServerDelegateObject", Object.class);
          emitters.add(JdkInternals.get(delegate, "broadcaster"));
        }
      }
    }
    for (Object emitter : emitters) {
      if (emitter != null) {
        declineListenersOf(emitter);
      }
    }
  }

  private static void declineListenersOf(Object emitter) {
    for (Object entry : JdkInternals.get(emitter, "listenerList", List.class)) {
      Object listener = JdkInternals.get(entry, "listener", Object.class);
      if (listener.getClass().getName().endsWith("Interceptor$ListenerWrapper")) {
        listener = JdkInternals.get(listener, "listener", Object.class);
      }
      if (JdkInternals.isPrograms(listener)) {
        throw new CheckpointDeclinedException(
            "a "
                + listener.getClass().getName()
                + " listens for notifications from one of the JVM's own MBeans; remove the"
                + " listener and add it again in an org.crac Resource");
      }
    }
  }
}
