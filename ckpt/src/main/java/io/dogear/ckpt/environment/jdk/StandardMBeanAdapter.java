package io.dogear.ckpt.environment.jdk;

import io.dogear.ckpt.heap.adapter.Adapter;
import io.dogear.ckpt.jvm.Internals;
import io.dogear.messaging.state.RecordReader;
import io.dogear.messaging.state.RecordWriter;
import java.lang.reflect.Field;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Copies a {@code StandardMBean}. The JDK's analysis of its management interface, which the JDK
 * calls its support, is made again.
 */
final class StandardMBeanAdapter implements Adapter {
  private static final String STANDARD_MBEAN = "javax.management.StandardMBean";

  private final IdentityHashMap<Object, Runnable> analyses = new IdentityHashMap<>();

  /** The support of a registered MBean, or null if the MBean describes itself. */
  @Nullable Object supportOf(@Nullable Object dynamic) {
    if (dynamic != null && handles(dynamic.getClass())) {
      restored(dynamic);
      return Internals.get(dynamic, "mbean");
    }
    return Internals.type("com.sun.jmx.mbeanserver.MBeanSupport").isInstance(dynamic)
        ? dynamic
        : null;
  }

  @Override
  public String kind() {
    return "standard-mbean/1";
  }

  @Override
  public boolean handles(Class<?> type) {
    for (Class<?> c = type; c != null; c = c.getSuperclass()) {
      if (c.getName().equals(STANDARD_MBEAN)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void save(Object object, RecordWriter out) {}

  @Override
  public Object create(Class<?> type, RecordReader in) {
    return Internals.allocate(type);
  }

  @Override
  public boolean copies(Field field) {
    return !field.getDeclaringClass().getName().equals(STANDARD_MBEAN);
  }

  @Override
  public void saveContents(Object bean, RecordWriter out) {
    Object support = Internals.get(bean, "mbean", Object.class);
    Object analysis = Internals.get(support, "perInterface", Object.class);
    out.writeReference(MBeanServers.resource(support), "implementation");
    out.writeReference(Internals.get(analysis, "mbeanInterface"), "interface");
    out.writeBoolean(support.getClass().getSimpleName().equals("MXBeanSupport"));
  }

  @Override
  public void loadContents(Object bean, RecordReader in) {
    Object[] arguments = {
      bean, in.read(Object.class), in.read(Class.class), false, in.readBoolean()
    };
    analyses.put(
        bean,
        () ->
            Internals.call(
                Internals.method(Internals.type(STANDARD_MBEAN), "construct", 4), arguments));
  }

  @Override
  public void restored(Object bean) {
    Runnable analysis = analyses.remove(bean);
    if (analysis != null) {
      analysis.run();
    }
  }
}
