package io.dogear.image.jdk.statics;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.logging.JdkLogging;
import java.io.FileDescriptor;
import java.io.PrintStream;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Saves by name what every JVM has one of. */
public final class SingletonAdapter implements Adapter {
  /** It is looked up only if an object of its class has been met, which has no side effect. */
  private record Singleton(String name, String className, Supplier<Object> instance) {}

  private final List<Singleton> singletons;

  public SingletonAdapter(PrintStream out, PrintStream err) {
    String descriptor = FileDescriptor.class.getName();
    singletons =
        List.of(
            new Singleton("out", out.getClass().getName(), () -> out),
            new Singleton("err", err.getClass().getName(), () -> err),
            new Singleton("out-descriptor", descriptor, () -> FileDescriptor.out),
            new Singleton("err-descriptor", descriptor, () -> FileDescriptor.err),
            new Singleton("runtime", Runtime.class.getName(), Runtime::getRuntime),
            new Singleton(
                "main-group",
                ThreadGroup.class.getName(),
                () -> Thread.currentThread().getThreadGroup()),
            new Singleton(
                "random", "java.util.concurrent.ThreadLocalRandom", ThreadLocalRandom::current),
            new Singleton(
                "common-pool", "java.util.concurrent.ForkJoinPool", ForkJoinPool::commonPool),
            new Singleton("log-manager", "java.util.logging.LogManager", JdkLogging::manager),
            new Singleton(
                "crac-context",
                "org.crac.GlobalContextWrapper",
                () -> org.crac.Core.getGlobalContext()));
  }

  @Override
  public String kind() {
    return "jvm-singleton/1";
  }

  @Override
  public boolean handles(Class<?> type) {
    return singletons.stream().anyMatch(singleton -> singleton.className.equals(type.getName()));
  }

  @Override
  public boolean takes(Object object) {
    return find(object) != null;
  }

  @SuppressWarnings("ReferenceEquality") // An equal object is not the JVM's own.
  private @Nullable Singleton find(Object object) {
    for (Singleton singleton : singletons) {
      if (singleton.className.equals(object.getClass().getName())
          && singleton.instance.get() == object) {
        return singleton;
      }
    }
    return null;
  }

  @Override
  public void save(Object object, RecordWriter out) {
    out.writeString(Objects.requireNonNull(find(object)).name);
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    String name = in.readString();
    return singletons.stream()
        .filter(singleton -> singleton.name.equals(name))
        .findAny()
        .orElseThrow(() -> in.malformed("a JVM has no '" + name + "'"))
        .instance
        .get();
  }
}
