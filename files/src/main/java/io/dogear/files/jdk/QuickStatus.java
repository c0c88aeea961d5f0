package io.dogear.files.jdk;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import org.jspecify.annotations.Nullable;

/**
 * Gets a file's status for the cost of the system call alone. The public API builds a stack trace
 * for an absent file, which costs more than the program's own open, and takes no descriptor.
 */
public final class QuickStatus {
  private static final int ENOENT = 2;
  private static final Class<?> ATTRIBUTES = JdkInternals.type("sun.nio.fs.UnixFileAttributes");
  private static final Class<?> FAILURE = JdkInternals.type("sun.nio.fs.UnixException");

  private static final MethodHandle OF_PATH =
      JdkInternals.method(ATTRIBUTES, "get", 2)
          .asType(MethodType.methodType(PosixFileAttributes.class, Object.class, boolean.class));
  private static final MethodHandle OF_DESCRIPTOR =
      JdkInternals.method(ATTRIBUTES, "get", 1)
          .asType(MethodType.methodType(PosixFileAttributes.class, int.class));

  private static final long ERRNO = UNSAFE.objectFieldOffset(FAILURE, "errno");

  /** Stands for a path that could not be looked at. The file layer can say why. */
  public static final FileStatus UNKNOWN = new FileStatus(FileType.SPECIAL, 0, 0, 0, 0, 0, 0, 0);

  private QuickStatus() {}

  /** What is at a path, without following a last link: null if nothing is, or {@link #UNKNOWN}. */
  public static @Nullable FileStatus of(Path path) {
    try {
      return FileStatus.of((PosixFileAttributes) OF_PATH.invokeExact((Object) path, false));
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
      return FileStatus.of((PosixFileAttributes) OF_DESCRIPTOR.invokeExact(descriptor));
    } catch (Throwable e) {
      if (!FAILURE.isInstance(e)) {
        throw JdkInternals.rethrow(e);
      }
      throw new IOException(e.getMessage(), e);
    }
  }
}
