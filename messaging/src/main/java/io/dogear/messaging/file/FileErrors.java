package io.dogear.messaging.file;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives the failures of work on a file MPI's error classes. */
final class FileErrors {
  /** Work that may fail. */
  interface Work {
    void run() throws IOException;
  }

  private FileErrors() {}

  /** Does some work on the file of this name, and returns its failure, if any. */
  static @Nullable MpiErrorException attempt(String name, Work work) {
    try {
      work.run();
      return null;
    } catch (IOException e) {
      return of(name, e);
    } catch (RuntimeException | OutOfMemoryError e) {
      return MpiErrorException.describe("access to " + name, e);
    }
  }

  static MpiErrorException of(String name, IOException cause) {
    String reason =
        switch (cause) {
          case NoSuchFileException _ -> "No such file or directory";
          case FileAlreadyExistsException _ -> "File exists";
          case AccessDeniedException _ -> "Permission denied";
          case FileSystemException other when other.getReason() != null -> other.getReason();
          default -> Objects.requireNonNullElse(cause.getMessage(), cause.toString());
        };
    MpiErrorException failure = new MpiErrorException(classOf(reason), name + ": " + reason);
    failure.initCause(cause);
    return failure;
  }

  /** Java passes on only the text of most of the system's errors. */
  private static ErrorClass classOf(String reason) {
    return switch (reason) {
      case "No such file or directory" -> ErrorClass.NO_SUCH_FILE;
      case "File exists" -> ErrorClass.FILE_EXISTS;
      case "Permission denied", "Operation not permitted" -> ErrorClass.ACCESS;
      case "No space left on device" -> ErrorClass.NO_SPACE;
      case "Disk quota exceeded" -> ErrorClass.QUOTA;
      case "Read-only file system" -> ErrorClass.READ_ONLY;
      case "Is a directory", "Not a directory", "File name too long" -> ErrorClass.BAD_FILE;
      default -> ErrorClass.IO;
    };
  }
}
