package io.dogear.image.jdk.statics;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.PlatformManagedObject;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Saves by name the JVM's own MXBeans, which programs keep to read uptime and CPU time. */
final class PlatformBeanAdapter extends Adapter {

  PlatformBeanAdapter() {
    super("platform-bean/1");
  }

  @Override
  public boolean handles(Class<?> type) {
    String name = type.getName();
    return (name.startsWith("sun.management.") || name.startsWith("com.sun.management.internal."))
        && PlatformManagedObject.class.isAssignableFrom(type);
  }

  @Override
  public boolean takes(Object object) {
    return find(nameOf(object)) != null;
  }

  @Override
  public void save(Object object, RecordWriter out) {
    out.writeString(nameOf(object));
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    String name = in.readString();
    Object bean = find(name);
    if (bean == null) {
      throw new RestartRefusedException(
          "the program holds the MXBean %s, which this JVM does not have; resume with the same garbage collector and JVM options"
              .formatted(name));
    }
    return bean;
  }

  private static String nameOf(Object bean) {
    return Objects.toString(((PlatformManagedObject) bean).getObjectName());
  }

  private static @Nullable Object find(String name) {
    List<List<? extends PlatformManagedObject>> kinds =
        List.of(
            List.of(
                ManagementFactory.getRuntimeMXBean(),
                ManagementFactory.getThreadMXBean(),
                ManagementFactory.getOperatingSystemMXBean(),
                ManagementFactory.getMemoryMXBean(),
                ManagementFactory.getClassLoadingMXBean()),
            ManagementFactory.getPlatformMXBeans(CompilationMXBean.class),
            ManagementFactory.getMemoryManagerMXBeans(),
            ManagementFactory.getMemoryPoolMXBeans());
    return kinds.stream()
        .flatMap(List::stream)
        .filter(bean -> nameOf(bean).equals(name))
        .findAny()
        .<Object>map(bean -> bean)
        .orElseGet(() -> findAmongAll(name));
  }

  /** This starts every kind of bean, so the common kinds are searched first. */
  private static @Nullable Object findAmongAll(String name) {
    return ManagementFactory.getPlatformManagementInterfaces().stream()
        .filter(kind -> !kind.getName().startsWith("jdk.management.jfr."))
        .flatMap(kind -> ManagementFactory.getPlatformMXBeans(kind).stream())
        .filter(bean -> nameOf(bean).equals(name))
        .findAny()
        .orElse(null);
  }
}
