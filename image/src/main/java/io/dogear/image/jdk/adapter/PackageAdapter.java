package io.dogear.image.jdk.adapter;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.Jvmti;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.type.ClassOrigin;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Saves a {@code Package} as one of its classes. */
final class PackageAdapter extends Adapter {
  private @Nullable List<Class<?>> classes;

  PackageAdapter() {
    super("package/1", Package.class);
  }

  @Override
  public boolean takes(Object object) {
    return memberOf((Package) object) != null;
  }

  @Override
  public void save(Object object, RecordWriter out) {
    out.writeReference(Objects.requireNonNull(memberOf((Package) object)), "class");
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    return in.read(Class.class).getPackage();
  }

  private @Nullable Class<?> memberOf(Package wanted) {
    if (classes == null) {
      classes = Arrays.asList(Jvmti.loadedClasses());
    }
    Object module = JdkInternals.get(wanted, "module");
    return classes.stream()
        .filter(type -> type.getModule().equals(module) && !type.isArray() && !type.isHidden())
        .filter(type -> type.getPackageName().equals(wanted.getName()))
        .filter(type -> !ClassOrigin.isInternal(type))
        .findAny()
        .orElse(null);
  }
}
