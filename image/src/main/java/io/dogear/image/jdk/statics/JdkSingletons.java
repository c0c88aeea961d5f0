package io.dogear.image.jdk.statics;

import io.dogear.image.adapter.Singleton;
import io.dogear.image.jdk.hotspot.JdkMethods;
import io.dogear.image.jdk.logging.JdkLogging;
import io.dogear.image.jdk.threads.JdkThreads;
import java.io.FileDescriptor;
import java.io.PrintStream;
import java.net.URI;
import java.nio.file.FileSystems;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadLocalRandom;

/** The JDK's objects that a program may hold and of which every JVM has its own. */
public final class JdkSingletons {
  private JdkSingletons() {}

  /** The list, given the standard streams that the JVM started with. */
  public static List<Singleton> of(PrintStream out, PrintStream err) {
    String descriptor = FileDescriptor.class.getName();
    return List.of(
        new Singleton("out", out.getClass().getName(), () -> out),
        new Singleton("err", err.getClass().getName(), () -> err),
        new Singleton("out-descriptor", descriptor, () -> FileDescriptor.out),
        new Singleton("err-descriptor", descriptor, () -> FileDescriptor.err),
        new Singleton("runtime", Runtime.class.getName(), Runtime::getRuntime),
        new Singleton("main-group", ThreadGroup.class.getName(), JdkThreads::mainGroup),
        new Singleton("virtual-group", ThreadGroup.class.getName(), JdkThreads::virtualGroup),
        new Singleton(
            "common-pool-group", ThreadGroup.class.getName(), JdkThreads::commonPoolGroup),
        new Singleton(
            "random", "java.util.concurrent.ThreadLocalRandom", ThreadLocalRandom::current),
        // Later formats save the common pool with its work.
        Singleton.ofFormat1("common-pool", ForkJoinPool::commonPool),
        new Singleton(
            "toolkit",
            "sun.awt.HeadlessToolkit",
            () ->
                Objects.requireNonNull(
                    JdkMethods.callStatic("java.awt.Toolkit", "getDefaultToolkit"))),
        new Singleton("boot-layer", ModuleLayer.class.getName(), ModuleLayer::boot),
        new Singleton(
            "jrt",
            "jdk.internal.jrtfs.JrtFileSystem",
            () -> FileSystems.getFileSystem(URI.create("jrt:/"))),
        new Singleton("log-manager", "java.util.logging.LogManager", JdkLogging::manager));
  }
}
