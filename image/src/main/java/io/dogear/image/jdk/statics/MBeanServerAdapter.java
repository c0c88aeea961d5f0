package io.dogear.image.jdk.statics;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.lang.management.ManagementFactory;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;

/** Saves an MBean server as its default domain and the program's MBeans. */
final class MBeanServerAdapter extends Adapter {
  private static final int PLATFORM = 0;
  private static final int FINDABLE = 1;
  private static final int PRIVATE = 2;

  private final IdentityHashMap<Object, Map<ObjectName, Object>> loaded = new IdentityHashMap<>();
  private final StandardMBeanAdapter standard;

  MBeanServerAdapter(StandardMBeanAdapter standard) {
    super("mbean-server/1", JdkUsage.LOCAL_SERVER);
    this.standard = standard;
  }

  @Override
  public void save(Object object, RecordWriter out) {
    MBeanServer server = (MBeanServer) object;
    boolean findable = MBeanServerFactory.findMBeanServer(null).contains(server);
    out.writeInt(MBeanServers.isPlatform(server) ? PLATFORM : findable ? FINDABLE : PRIVATE);
    out.writeString(server.getDefaultDomain());
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    int sort = in.readInt();
    String domain = in.readString();
    return switch (sort) {
      case PLATFORM -> ManagementFactory.getPlatformMBeanServer();
      case FINDABLE -> MBeanServerFactory.createMBeanServer(domain);
      default -> MBeanServerFactory.newMBeanServer(domain);
    };
  }

  @Override
  public void saveContents(Object server, RecordWriter out) {
    Map<ObjectName, Object> beans = MBeanServers.programsBeans(server);
    out.writeInt(beans.size());
    beans.forEach(
        (name, bean) -> {
          out.writeReference(name, "the name of an MBean");
          out.writeReference(bean, "MBean " + name);
        });
  }

  @Override
  public void loadContents(Object server, RecordReader in) {
    Map<ObjectName, Object> beans = new LinkedHashMap<>();
    for (int left = in.readCount(); left > 0; left--) {
      beans.put(in.read(ObjectName.class), in.read(Object.class));
    }
    loaded.put(server, beans);
  }

  @Override
  public void restored(Object server) {
    loaded.getOrDefault(server, Map.of()).forEach((name, bean) -> add(server, name, bean));
  }

  /** Goes around {@code registerMBean}, which would call the MBean's {@code preRegister} again. */
  private void add(Object server, ObjectName name, Object bean) {
    Object dynamic =
        JdkMethods.callStatic("com.sun.jmx.mbeanserver.Introspector", "makeDynamicMBean", bean);
    Object support = standard.supportOf(dynamic);
    if (support != null) {
      // An MXBean that refers to another finds the other's name through this.
      JdkMethods.call(JdkInternals.type(MBeanServers.SUPPORT), "register", support, server, name);
    }
    Object repository = MBeanServers.repository(server);
    JdkMethods.call(repository.getClass(), "addMBean", repository, dynamic, name, null);
  }
}
