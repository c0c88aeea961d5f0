package io.dogear.image.jdk.statics;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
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
      return JdkInternals.get(dynamic, "mbean");
    }
    return JdkInternals.type("com.sun.jmx.mbeanserver.MBeanSupport").isInstance(dynamic)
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
    return JdkInternals.allocate(type);
  }

  @Override
  public boolean copies(Field field) {
    return !field.getDeclaringClass().getName().equals(STANDARD_MBEAN);
  }

  @Override
  public void saveContents(Object bean, RecordWriter out) {
    Object support = JdkInternals.get(bean, "mbean", Object.class);
    Object analysis = JdkInternals.get(support, "perInterface", Object.class);
    out.writeReference(MBeanServers.resource(support), "implementation");
    out.writeReference(JdkInternals.get(analysis, "mbeanInterface"), "interface");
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
            JdkInternals.call(
                JdkInternals.method(JdkInternals.type(STANDARD_MBEAN), "construct", 4), arguments));
  }

  @Override
  public void restored(Object bean) {
    Runnable analysis = analyses.remove(bean);
    if (analysis != null) {
      analysis.run();
    }
  }
}
