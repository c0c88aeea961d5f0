package io.dogear.ckpt.files.disk;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.dogear.ckpt.jvm.Internals;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.access.SharedSecrets;

/** A real open file. It is no channel, because an interrupt would close a channel. */
class LocalHandle implements FileHandle {
  private static final int F_SETSIG = 10;
  private static final int F_SETLEASE = 1024;
  private static final int F_WRLCK = 1;

  /** The kernel tells a lease's holder of a waiting process. This signal is ignored by default. */
  private static final int SIGURG = 23;

  private static final int LEASE_TRIES = 2000;
  private static final long LEASE_PAUSE_NANOS = 100_000;

  private final RandomAccessFile file;

  LocalHandle(RandomAccessFile file) {
    this.file = file;
  }

  @Override
  public void read(long at, byte[] target, int offset, int length) throws IOException {
    file.seek(at);
    file.readFully(target, offset, length);
  }

  @Override
  public void write(long at, byte[] bytes, int length) throws IOException {
    file.seek(at);
    file.write(bytes, 0, length);
  }

  @Override
  public long length() throws IOException {
    return file.length();
  }

  @Override
  public void setLength(long length) throws IOException {
    file.setLength(length);
  }

  @Override
  public void force() throws IOException {
    file.getFD().sync();
  }

  /** Takes a write lease, which Linux grants only while no other process has the file open. */
  @Override
  public void excludeOthers() {
    Linker linker = Linker.nativeLinker();
    MethodHandle fcntl =
        linker.downcallHandle(
            linker.defaultLookup().findOrThrow("fcntl"),
            FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT),
            Linker.Option.firstVariadicArg(2));
    try {
      int number = SharedSecrets.getJavaIOFileDescriptorAccess().get(file.getFD());
      boolean harmless = (int) fcntl.invokeExact(number, F_SETSIG, SIGURG) == 0;
      for (int tries = 0; harmless && tries < LEASE_TRIES; tries++) {
        if ((int) fcntl.invokeExact(number, F_SETLEASE, F_WRLCK) == 0) {
          return;
        }
        LockSupport.parkNanos(LEASE_PAUSE_NANOS);
      }
    } catch (Throwable e) {
      throw Internals.rethrow(e);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
