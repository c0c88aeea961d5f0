package io.dogear.image;

import io.dogear.image.adapter.Singleton;
import io.dogear.image.loader.ProgramHost;
import io.dogear.image.threads.ThreadStandIns;
import io.dogear.messaging.call.CurrentRank;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Shares AssertJ, reserves the package {@code mpi}, and has the program sleep in the test's rank.
 */
public enum TestHost implements ProgramHost {
  INSTANCE;

  /** The file of the options that every JVM needs, which the build also gives this JVM. */
  public static Path flagsFile() {
    return Path.of(
        System.getProperty("dogear.root"), "ckpt/src/main/resources/io/dogear/ckpt/jvm.options");
  }

  @Override
  public boolean shares(String className) {
    return className.startsWith("org.assertj.");
  }

  @Override
  public boolean reserves(String className) {
    return className.startsWith("mpi.");
  }

  @Override
  public boolean changesFieldsOf(byte[] classFile) {
    return false;
  }

  @Override
  public String fieldDescriptor(String owner, String name, String descriptor) {
    return descriptor;
  }

  @Override
  public Class<?> clockStandIns() {
    return TestHost.class;
  }

  @Override
  public Class<?> usageStandIns() {
    throw new AssertionError("no test program reads its usage");
  }

  @Override
  public List<String> jvmFlags() {
    try {
      return Files.readAllLines(flagsFile()).stream().filter(line -> line.startsWith("-")).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public List<Singleton> singletons() {
    return List.of();
  }

  public static long nanoTime() {
    return CurrentRank.current().nanoTime();
  }

  public static void sleep(long millis) throws InterruptedException {
    sleep(millis, 0);
  }

  public static void sleep(long millis, int nanos) throws InterruptedException {
    sleep(Duration.ofNanos(TimeUnit.MILLISECONDS.toNanos(millis)).plusNanos(nanos));
  }

  public static void sleep(TimeUnit unit, long timeout) throws InterruptedException {
    sleep(Duration.ofNanos(unit.toNanos(timeout)));
  }

  public static void sleep(Duration duration) throws InterruptedException {
    if (CurrentRank.current().sleepsInCall()) {
      CurrentRank.current().sleep(duration.toNanos());
    } else {
      ThreadStandIns.sleepNanos(duration.toNanos());
    }
  }
}
