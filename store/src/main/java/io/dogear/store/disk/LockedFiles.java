package io.dogear.store.disk;

import io.dogear.base.jdk.PosixDescriptors;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the file layer from releasing a program's locks. A process loses its POSIX locks on a file
 * when it closes any descriptor of that file. So a channel to a file that may be locked is not
 * closed, and serves again, until the descriptors that took the locks have been closed.
 */
public final class LockedFiles {
  private static final class LockedFile {
    final Set<FileDescriptor> lockers = Collections.newSetFromMap(new WeakHashMap<>());
    final Deque<FileChannel> spares = new ArrayDeque<>();
  }

  /** Keeps a new lock from coming between the decision to close a channel and the close. */
  private static final ReadWriteLock CLOSING = new ReentrantReadWriteLock();

  private static final Map<Object, LockedFile> FILES = new ConcurrentHashMap<>();

  private LockedFiles() {}

  /** Notes that this process is about to lock a file through a descriptor. */
  public static void locking(FileDescriptor descriptor) throws IOException {
    Object key = keyOf(descriptor);
    CLOSING.writeLock().lock();
    try {
      synchronized (FILES) {
        closeUnlocked();
        FILES.computeIfAbsent(key, _ -> new LockedFile()).lockers.add(descriptor);
      }
    } finally {
      CLOSING.writeLock().unlock();
    }
  }

  /** Opens a file or a directory to read at positions, or to fsync. */
  static ChannelFile open(Path path) throws IOException {
    FileChannel spare = FILES.isEmpty() ? null : takeSpare(keyOf(path));
    FileChannel channel = spare != null ? spare : FileChannel.open(path);
    return new ChannelFile(channel) {
      private boolean closed;

      @Override
      public void close() throws IOException {
        if (!closed) {
          closed = true;
          closeOrKeep(channel);
        }
      }
    };
  }

  private static @Nullable FileChannel takeSpare(Object key) {
    synchronized (FILES) {
      LockedFile file = FILES.get(key);
      return file == null ? null : file.spares.poll();
    }
  }

  private static void closeOrKeep(FileChannel channel) throws IOException {
    CLOSING.readLock().lock();
    try {
      if (FILES.isEmpty() || !keep(keyOf(PosixDescriptors.of(channel)), channel)) {
        channel.close();
      }
    } finally {
      CLOSING.readLock().unlock();
    }
  }

  private static boolean keep(Object key, FileChannel channel) throws IOException {
    synchronized (FILES) {
      closeUnlocked();
      LockedFile file = FILES.get(key);
      return file != null && file.spares.add(channel);
    }
  }

  private static void closeUnlocked() throws IOException {
    for (Iterator<LockedFile> all = FILES.values().iterator(); all.hasNext(); ) {
      LockedFile file = all.next();
      file.lockers.removeIf(descriptor -> !descriptor.valid());
      if (file.lockers.isEmpty()) {
        all.remove();
        for (FileChannel spare : file.spares) {
          spare.close();
        }
      }
    }
  }

  private static Object keyOf(FileDescriptor descriptor) throws IOException {
    return keyOf(Path.of("/proc/self/fd/" + PosixDescriptors.numberOf(descriptor)));
  }

  private static Object keyOf(Path path) throws IOException {
    return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
  }
}
