package io.dogear.ckpt.environment.jdk;

import io.dogear.ckpt.Declined;
import io.dogear.ckpt.jvm.Internals;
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
  private static final String SUPPORT = "com.sun.jmx.mbeanserver.MBeanSupport";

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
    Class<?> factory = Internals.initialisedType("java.lang.management.ManagementFactory");
    return factory != null && server.equals(Internals.get(factory, "platformMBeanServer"));
  }

  /** The objects that the program has registered, by their names. */
  static Map<ObjectName, Object> programsBeans(Object server) {
    Map<ObjectName, Object> beans = new LinkedHashMap<>();
    if (!Internals.isJdks(server.getClass())) {
      return beans;
    }
    Object repository = repository(server);
    Object all =
        Internals.call(Internals.method(repository.getClass(), "query", 2), repository, null, null);
    for (Object named : (Collection<?>) Objects.requireNonNull(all)) {
      Object bean = Internals.get(named, "object", Object.class);
      Object registered = Internals.type(SUPPORT).isInstance(bean) ? resource(bean) : bean;
      ObjectName name = Internals.get(named, "name", ObjectName.class);
      if (isPrograms(name, registered)) {
        beans.put(name, registered);
      }
    }
    return beans;
  }

  /** An object of the JDK's, such as a timer, is the program's unless its domain is the JVM's. */
  private static boolean isPrograms(ObjectName name, Object registered) {
    return Internals.isPrograms(registered)
        || !(Internals.isDogears(registered.getClass())
            || name.getDomain().matches("JMImplementation|(java|jdk|sun|com\\.sun)\\..*"));
  }

  static Object repository(Object server) {
    Object interceptor = Internals.get(server, "mbsInterceptor", Object.class);
    return Internals.get(interceptor, "repository", Object.class);
  }

  static Object resource(Object support) {
    return Internals.get(support, "resource", Object.class);
  }

  /** Declines a listener on one of the JVM's own MBeans, since a new JVM has new ones. */
  static void declineListeners() {
    List<@Nullable Object> emitters = new ArrayList<>();
    Class<?> memory = Internals.initialisedType("sun.management.MemoryImpl");
    if (memory != null) {
      emitters.add(
          Internals.get(Internals.type("sun.management.ManagementFactoryHelper"), "memoryMBean"));
      if (Internals.get(memory, "mgrs") instanceof Object[] managers) {
        emitters.addAll(List.of(managers));
      }
    }
    if (Internals.initialisedType(FACTORY) != null) {
      for (MBeanServer server : MBeanServerFactory.findMBeanServer(null)) {
        if (Internals.isJdks(server.getClass())) {
          Object delegate = Internals.get(server, "mBeanServerDelegateObject", Object.class);
          emitters.add(Internals.get(delegate, "broadcaster"));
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
    for (Object entry : Internals.get(emitter, "listenerList", List.class)) {
      Object listener = Internals.get(entry, "listener", Object.class);
      if (listener.getClass().getName().endsWith("Interceptor$ListenerWrapper")) {
        listener = Internals.get(listener, "listener", Object.class);
      }
      if (Internals.isPrograms(listener)) {
        throw new Declined(
            "a "
                + listener.getClass().getName()
                + " listens for notifications from one of the JVM's own MBeans; remove the"
                + " listener and add it again in an org.crac Resource");
      }
    }
  }
}
