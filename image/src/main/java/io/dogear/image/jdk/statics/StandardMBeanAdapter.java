package io.dogear.image.jdk.statics;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.lang.reflect.Field;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Copies a {@code StandardMBean}. The JDK's analysis of its management interface, which the JDK
 * calls its support, is made again.
 */
final class StandardMBeanAdapter extends Adapter {
  private static final String STANDARD_MBEAN = "javax.management.StandardMBean";

  private final IdentityHashMap<Object, Runnable> analyses = new IdentityHashMap<>();

  StandardMBeanAdapter() {
    super("standard-mbean/1", STANDARD_MBEAN);
  }

  /** The support of a registered MBean, or null if the MBean describes itself. */
  @Nullable Object supportOf(@Nullable Object dynamic) {
    if (dynamic != null && handles(dynamic.getClass())) {
      restored(dynamic);
      return JdkInternals.get(dynamic, "mbean");
    }
    return JdkInternals.type(MBeanServers.SUPPORT).isInstance(dynamic) ? dynamic : null;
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
        bean, () -> JdkMethods.call(JdkInternals.type(STANDARD_MBEAN), "construct", arguments));
  }

  @Override
  public void restored(Object bean) {
    Runnable analysis = analyses.remove(bean);
    if (analysis != null) {
      analysis.run();
    }
  }
}
