package io.dogear.store;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Turns failures of the disk into errors that say what was being done, and why it failed. */
final class DiskErrors {
  private DiskErrors() {}

  /**
   * A stored file can't be read. That is damage only if the file system says that the file is not
   * there. Lack of permission and a fault of the disk say nothing about the file.
   */
  static RuntimeException unreadable(Path file, IOException cause) {
    return switch (cause) {
      case NoSuchFileException _ -> new DamagedDataException(file + " is missing", cause);
      case AccessDeniedException _ -> new RestartRefusedException("cannot read " + reason(cause));
      case IOException _ when isNoFile(file) ->
          new DamagedDataException(file + " is not a file", cause);
      default ->
          new UncheckedIOException(
              ("cannot read %s: %s. The checkpoint is kept: try again when the file system works,"
                      + " or resume from an older one with --fresh --from NUMBER")
                  .formatted(file, reason(cause)),
              cause);
    };
  }

  /** Whether a directory stands in place of a rank's file, or a file in place of its directory. */
  private static boolean isNoFile(Path file) {
    String name = String.valueOf(file.getFileName());
    boolean mustBeFile = name.equals(Manifest.FILE) || name.startsWith("rank-");
    return mustBeFile
        && (Files.isDirectory(file) || Files.isRegularFile(requireNonNull(file.getParent())));
  }

  static UncheckedIOException cannot(String action, IOException cause) {
    return new UncheckedIOException("cannot " + action + ": " + reason(cause), cause);
  }

  private static String reason(IOException cause) {
    // These three give only a path as their message.
    return cause.getMessage()
        + switch (cause) {
          case NoSuchFileException _ -> " (no such file or directory)";
          case AccessDeniedException _ -> " (permission denied)";
          case FileAlreadyExistsException _ -> " (exists already)";
          default -> "";
        };
  }
}
