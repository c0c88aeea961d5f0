package io.dogear.image.jdk.io;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.PosixDescriptors;
import io.dogear.files.jdk.FileDescriptors;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import io.dogear.store.disk.LockedFiles;
import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.channels.FileLock;
import java.util.concurrent.locks.LockSupport;
import sun.nio.ch.FileChannelImpl;
import sun.nio.ch.FileLockImpl;

/** Copies a file lock, and takes the lock again if it was held. */
final class LockAdapter extends Adapter {
  /** Another job may hold a lock for a moment, to add its row to a shared file. */
  private static final long PATIENCE_NANOS = 5_000_000_000L;

  private static final long PAUSE_NANOS = 20_000_000;
  private static final int NO_LOCK = -1;

  LockAdapter() {
    super("file-lock/1", FileLockImpl.class);
  }

  @Override
  public boolean copies(Field field) {
    return true;
  }

  /** This comes after all files have been opened and mapped, since a close would drop the lock. */
  @Override
  public void restored(Object object) {
    FileLock lock = (FileLock) object;
    if (!lock.isValid()) {
      return;
    }
    FileDescriptor file = PosixDescriptors.of(lock.channel());
    Object name = JdkInternals.get(lock.channel(), "path");
    try {
      name = FileDescriptors.path(file);
      LockedFiles.locking(file);
      for (long start = System.nanoTime();
          !tryLock(file, lock);
          LockSupport.parkNanos(PAUSE_NANOS)) {
        if (System.nanoTime() - start > PATIENCE_NANOS) {
          throw new IOException("another process holds it; end that process");
        }
      }
    } catch (IOException e) {
      throw new RestartRefusedException(
          "the program had a lock on " + name + ", which it can't have again: " + e.getMessage());
    }
    Object table = JdkMethods.call(FileChannelImpl.class, "fileLockTable", lock.channel());
    JdkMethods.call(requireNonNull(table).getClass(), "add", table, lock);
  }

  private static boolean tryLock(FileDescriptor file, FileLock lock) {
    Object result =
        JdkMethods.callStatic(
            "sun.nio.ch.UnixFileDispatcherImpl",
            "lock0",
            file,
            false,
            lock.position(),
            lock.size(),
            lock.isShared());
    return (int) requireNonNull(result) != NO_LOCK;
  }
}
