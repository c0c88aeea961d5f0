package io.dogear.files.jdk;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Gets a file's status for the cost of the system call alone. The public API builds a map of the
 * attributes, and for an absent file a stack trace, which costs more than the program's own open.
 */
public final class QuickStatus {
  private static final int ENOENT = 2;
  private static final Class<?> ATTRIBUTES = JdkInternals.type("sun.nio.fs.UnixFileAttributes");
  private static final Class<?> FAILURE = JdkInternals.type("sun.nio.fs.UnixException");

  private static final MethodHandle OF_PATH =
      JdkInternals.method(ATTRIBUTES, "get", 2)
          .asType(MethodType.methodType(Object.class, Object.class, boolean.class));
  private static final MethodHandle OF_DESCRIPTOR =
      JdkInternals.method(ATTRIBUTES, "get", 1)
          .asType(MethodType.methodType(Object.class, int.class));

  private static final long ERRNO = UNSAFE.objectFieldOffset(FAILURE, "errno");
  private static final long MODE = offsetOf("st_mode");
  private static final long SIZE = offsetOf("st_size");
  private static final long SECONDS = offsetOf("st_mtime_sec");
  private static final long NANOS = offsetOf("st_mtime_nsec");
  private static final long DEVICE = offsetOf("st_dev");
  private static final long INODE = offsetOf("st_ino");
  private static final long LINKS = offsetOf("st_nlink");
  private static final long OWNER = offsetOf("st_uid");

  /** Stands for a path that could not be looked at. The file layer can say why. */
  public static final FileStatus UNKNOWN = new FileStatus(FileType.SPECIAL, 0, 0, 0, 0, 0, 0, 0);

  private QuickStatus() {}

  private static long offsetOf(String field) {
    return UNSAFE.objectFieldOffset(ATTRIBUTES, field);
  }

  /** What is at a path, without following a last link: null if nothing is, or {@link #UNKNOWN}. */
  public static @Nullable FileStatus of(Path path) {
    try {
      return convert((Object) OF_PATH.invokeExact((Object) path, false));
    } catch (Throwable e) {
      if (!FAILURE.isInstance(e)) {
        throw JdkInternals.rethrow(e);
      }
      return UNSAFE.getInt(e, ERRNO) == ENOENT ? null : UNKNOWN;
    }
  }

  /** The status of an open file. */
  public static FileStatus of(int descriptor) throws IOException {
    try {
      return convert((Object) OF_DESCRIPTOR.invokeExact(descriptor));
    } catch (Throwable e) {
      if (!FAILURE.isInstance(e)) {
        throw JdkInternals.rethrow(e);
      }
      throw new IOException(e.getMessage(), e);
    }
  }

  private static FileStatus convert(Object attributes) {
    int mode = UNSAFE.getInt(attributes, MODE);
    FileType type =
        switch (mode & 0xf000) {
          case 0x8000 -> FileType.FILE;
          case 0x4000 -> FileType.DIRECTORY;
          case 0xa000 -> FileType.SYMBOLIC_LINK;
          default -> FileType.SPECIAL;
        };
    return new FileStatus(
        type,
        UNSAFE.getLong(attributes, SIZE),
        UNSAFE.getLong(attributes, SECONDS) * 1_000_000_000 + UNSAFE.getLong(attributes, NANOS),
        mode & 0xfff,
        UNSAFE.getLong(attributes, DEVICE),
        UNSAFE.getLong(attributes, INODE),
        UNSAFE.getInt(attributes, LINKS),
        UNSAFE.getInt(attributes, OWNER));
  }
}
