package io.dogear.store.disk;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RestartRefusedException;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps two jobs from rolling one shared file back at once. A lease is granted only to a file's
 * sole opener, so the descriptor that holds a lock also serves for the changes to that file.
 */
final class RollbackLocks {
  /** No job shares more files than this, and each lock takes a descriptor. */
  private static final int MAX_FILES = 256;

  private static final long PATIENCE_NANOS = 60_000_000_000L;
  private static final int MIN_PAUSE_NANOS = 20_000_000;

  private record Holder(Thread thread, Path file) {}

  private final Map<Holder, RandomAccessFile> held = new ConcurrentHashMap<>();

  /** The descriptor with which this thread has locked a file, or null. */
  @Nullable RandomAccessFile descriptor(Path file) {
    return held.isEmpty() ? null : held.get(new Holder(Thread.currentThread(), file));
  }

  /** Locks the files in order, so that no two jobs wait for each other. */
  Closeable lock(SortedSet<Path> files) throws IOException {
    List<Holder> taken = new ArrayList<>();
    Closeable release =
        () -> {
          for (Holder holder : taken) {
            requireNonNull(held.remove(holder)).close();
          }
        };
    try {
      for (Path file : files) {
        RandomAccessFile open =
            taken.size() < MAX_FILES && descriptor(file) == null ? await(file) : null;
        if (open != null) {
          taken.add(new Holder(Thread.currentThread(), file));
          held.put(taken.getLast(), open);
        }
      }
    } catch (IOException | RuntimeException e) {
      release.close();
      throw e;
    }
    return release;
  }

  /** Null if the path is no file that this user may write. */
  private static @Nullable RandomAccessFile await(Path file) throws IOException {
    long start = System.nanoTime();
    while (Files.isRegularFile(file, NOFOLLOW_LINKS)
        && Files.isReadable(file)
        && Files.isWritable(file)) {
      RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw");
      if (KernelLocks.tryLock(open.getFD())) {
        return open;
      }
      // The holder must not take this process for one that is writing to the file.
      open.close();
      if (System.nanoTime() - start > PATIENCE_NANOS) {
        throw new RestartRefusedException(
            "another process has kept "
                + file
                + " locked for a minute. No file has been changed; run the command again later");
      }
      LockSupport.parkNanos(
          ThreadLocalRandom.current().nextInt(MIN_PAUSE_NANOS, 3 * MIN_PAUSE_NANOS));
    }
    return null;
  }
}
