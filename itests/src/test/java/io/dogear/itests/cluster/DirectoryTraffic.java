package io.dogear.itests.cluster;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Counts how often any process reads or writes each file of a directory, with inotify(7). */
final class DirectoryTraffic implements AutoCloseable {
  private static final int IN_CLOSE_WRITE = 0x8;
  private static final int IN_CLOSE_NOWRITE = 0x10;
  private static final int IN_OPEN = 0x20;
  private static final int IN_Q_OVERFLOW = 0x4000;
  private static final int IN_NONBLOCK = 0x800;
  private static final int EVENT_HEADER_BYTES = 16;

  /** By file name. */
  final Map<String, Integer> reads = new TreeMap<>();

  final Map<String, Integer> writes = new TreeMap<>();
  private final Arena arena = Arena.ofShared();
  private final MemorySegment buffer = arena.allocate(1 << 20, Long.BYTES);
  private final int descriptor;
  private final ScheduledExecutorService reader = Executors.newSingleThreadScheduledExecutor();
  private boolean overflowed;

  DirectoryTraffic(Path directory) {
    descriptor = (int) call("inotify_init1", IN_NONBLOCK, MemorySegment.NULL, 0);
    // The kernel merges equal events that follow each other, so the opens keep the closes apart.
    int events = IN_OPEN | IN_CLOSE_WRITE | IN_CLOSE_NOWRITE;
    MemorySegment path = arena.allocateFrom(directory.toString());
    assertThat((int) call("inotify_add_watch", descriptor, path, events)).isNotNegative();
    var _ = reader.scheduleWithFixedDelay(this::readEvents, 0, 20, TimeUnit.MILLISECONDS);
  }

  synchronized int writesOf(String name) {
    return writes.getOrDefault(name, 0);
  }

  private synchronized void readEvents() {
    long length = call("read", descriptor, buffer, buffer.byteSize());
    for (long at = 0; at < length; at += EVENT_HEADER_BYTES + buffer.get(JAVA_INT, at + 12)) {
      int mask = buffer.get(JAVA_INT, at + 4);
      overflowed |= (mask & IN_Q_OVERFLOW) != 0;
      if (buffer.get(JAVA_INT, at + 12) > 0 && (mask & IN_OPEN) == 0) {
        String name = buffer.getString(at + EVENT_HEADER_BYTES);
        ((mask & IN_CLOSE_WRITE) != 0 ? writes : reads).merge(name, 1, Integer::sum);
      }
    }
  }

  /** Each of these functions takes no more than an integer, a pointer and another integer. */
  private static long call(String name, int first, MemorySegment second, long third) {
    Linker linker = Linker.nativeLinker();
    try {
      return (long)
          linker
              .downcallHandle(
                  linker.defaultLookup().findOrThrow(name),
                  FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG))
              .invokeExact(first, second, third);
    } catch (Throwable t) {
      throw new AssertionError(t);
    }
  }

  /** Stops counting. */
  @Override
  public void close() {
    reader.close();
    readEvents();
    long _ = call("close", descriptor, MemorySegment.NULL, 0);
    arena.close();
    assertThat(overflowed).as("events were lost").isFalse();
  }
}
