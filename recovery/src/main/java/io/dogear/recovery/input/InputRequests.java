package io.dogear.recovery.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells the supervisor when rank 0 waits for input. {@code System.in} says so at once. Any other
 * reader, such as a stream on {@code /dev/stdin}, is found by looking in {@code /proc} for a thread
 * that is blocked reading the rank's input, or for a child process that has inherited the input.
 */
final class InputRequests implements LongConsumer {
  private static final long FIRST_LOOK_MILLIS = 100;
  private static final long LAST_LOOK_MILLIS = 2000;

  /** The number of read(2), by {@code os.arch}. */
  private static final Map<String, String> READ =
      Map.of("amd64", "0", "aarch64", "63", "riscv64", "63", "ppc64le", "3", "s390x", "3");

  private final AttemptFiles files;
  private final String read = READ.getOrDefault(System.getProperty("os.arch"), "");
  private final Semaphore wanted = new Semaphore(0);
  private @Nullable InputSetup setup;
  private volatile long position;

  InputRequests(AttemptFiles files, ServiceThreads threads) {
    this.files = files;
    threads.newThread("input", this::serve).start();
  }

  /** From any thread: asks for the input at this position. */
  @Override
  public void accept(long taken) {
    position = taken;
    if (wanted.availablePermits() == 0) {
      wanted.release();
    }
  }

  private void serve() {
    long asked = -1;
    for (long gap = FIRST_LOOK_MILLIS; ; gap = Math.min(LAST_LOOK_MILLIS, gap + gap / 4)) {
      try {
        long at = wanted.tryAcquire(gap, TimeUnit.MILLISECONDS) ? position : look();
        if (at > asked) {
          InputSetup.requests(files).write(JsonObject.builder().value("position", at).done());
          if (at == Long.MAX_VALUE) {
            return;
          }
          asked = at;
          gap = FIRST_LOOK_MILLIS;
        }
      } catch (IOException | UncheckedIOException | InterruptedException | OutOfMemoryError e) {
        // The reader still waits, so the next look asks again.
      }
    }
  }

  /** The position at which some reader waits, or -1. Without a gauge, it may be any position. */
  private long look() throws IOException {
    if (setup == null) {
      setup = InputSetup.read(files);
    }
    InputGauge gauge = setup.gauge();
    // The level comes first. If input arrives after it, the supervisor sees that it is out of date.
    long level = gauge == null ? Long.MAX_VALUE : gauge.read().taken();
    return isWaitedFor() ? level : -1;
  }

  private boolean isWaitedFor() throws IOException {
    Path process = Path.of("/proc/self");
    Path pipe = Files.readSymbolicLink(InputKind.PATH);
    for (Path thread : PrivateFiles.list(process.resolve("task"))) {
      try {
        String[] call = words(thread.resolve("syscall"));
        if (call[0].equals(read) && isOpenAs(process, Long.decode(call[1]), pipe)) {
          return true;
        }
        for (String child : words(thread.resolve("children"))) {
          // A child may wait in any way, and its calls may be hidden from its parent.
          if (!child.isEmpty() && isOpenAs(Path.of("/proc", child), 0, pipe)) {
            return true;
          }
        }
      } catch (IOException e) {
        // Where the kernel does not tell, it is better to take input than to let a reader hang.
        if (Files.exists(thread)) {
          return true;
        }
      }
    }
    return read.isEmpty();
  }

  private static boolean isOpenAs(Path process, long descriptor, Path pipe) throws IOException {
    try {
      return Files.readSymbolicLink(process.resolve("fd/" + descriptor)).equals(pipe);
    } catch (NoSuchFileException closed) {
      return false;
    }
  }

  private static String[] words(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8).strip().split(" ", -1);
  }
}
