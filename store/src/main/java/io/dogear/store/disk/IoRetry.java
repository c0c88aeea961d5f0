package io.dogear.store.disk;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Repeats a file operation that failed in a way that may pass, such as EIO, ESTALE or a time-out on
 * a network file system. The pauses double, and add up to five seconds.
 *
 * <p>The operation must be safe to repeat. An fsync is not: Linux reports a failed write-back only
 * once, so a second fsync succeeds although the data is lost.
 */
public final class IoRetry {
  private static final int RETRIES = 8;
  private static final long FIRST_PAUSE_NANOS = 20_000_000;

  /**
   * Java gives no errno, so these are known by their text. In another language they are retried,
   * which only costs time.
   */
  private static final List<String> DEFINITE_ERRORS =
      List.of(
          "Not a directory",
          "Is a directory",
          "File name too long",
          "Too many levels of symbolic links",
          "Permission denied",
          "Operation not permitted",
          "Operation not supported",
          "Invalid cross-device link",
          "Too many links",
          "Device or resource busy",
          "Read-only file system",
          "No space left on device",
          "quota exceeded");

  private static final List<String> DISK_FAULTS =
      List.of("Input/output error", "Stale file handle", "timed out");

  /** A file operation that can be repeated. */
  @FunctionalInterface
  public interface Repeatable<T extends @Nullable Object> {
    T run() throws IOException;
  }

  /** A file operation that can be repeated, and has no result. */
  @FunctionalInterface
  public interface RepeatableChange {
    void run() throws IOException;
  }

  private IoRetry() {}

  /** As {@link #call}, for an operation with no result. */
  public static void run(RepeatableChange change) throws IOException {
    call(
        () -> {
          change.run();
          return change;
        });
  }

  /** Returns the result of the first try that works, or throws the failure of the last try. */
  public static <T extends @Nullable Object> T call(Repeatable<T> operation) throws IOException {
    for (int retry = 0; ; retry++) {
      try {
        return operation.run();
      } catch (IOException e) {
        if (retry == RETRIES || !mayPass(e)) {
          throw e;
        }
      }
      pause(FIRST_PAUSE_NANOS << retry);
    }
  }

  /** Whether a failure says nothing about the file, so that the same operation may work later. */
  public static boolean mayPass(IOException failure) {
    // Every job comes here as it starts, and the JVM would generate a class for a switch on types.
    boolean isDefinite =
        failure instanceof NoSuchFileException
            || failure instanceof NotDirectoryException
            || failure instanceof AccessDeniedException
            || failure instanceof FileAlreadyExistsException
            || failure instanceof DirectoryNotEmptyException;
    return !isDefinite
        && DEFINITE_ERRORS.stream().noneMatch(String.valueOf(failure.getMessage())::contains);
  }

  /** Whether a failure of any kind is known to come from EIO, ESTALE or a time-out. */
  public static boolean isDiskFault(Throwable failure) {
    return DISK_FAULTS.stream().anyMatch(String.valueOf(failure.getMessage())::contains)
        || (failure.getCause() instanceof IOException cause && isDiskFault(cause));
  }

  /** The program's own thread may be the caller, and keeps its interrupt. */
  private static void pause(long nanos) {
    boolean interrupted = false;
    for (long end = System.nanoTime() + nanos; end - System.nanoTime() > 0; ) {
      interrupted |= Thread.interrupted();
      LockSupport.parkNanos(end - System.nanoTime());
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
