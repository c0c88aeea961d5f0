package io.dogear.recovery.output;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.dogear.recovery.control.PrivateFiles;
import io.dogear.recovery.output.OutputLedger.Range;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Changes to output files that can be undone. No change loses a byte, even if it is interrupted:
 * what is to be removed from a file is durable in the job directory first.
 */
final class OutputEdits {
  /** Takes one change back. */
  interface Reversal {
    void run() throws IOException;
  }

  private final Path keptDirectory;
  private final Deque<Reversal> reversals = new ArrayDeque<>();

  OutputEdits(Path keptDirectory) {
    this.keptDirectory = keptDirectory;
  }

  void onUndo(Reversal reversal) {
    reversals.push(reversal);
  }

  /** Takes all changes back, the last one first. */
  void undo() throws IOException {
    for (; !reversals.isEmpty(); reversals.pop()) {
      reversals.element().run();
    }
  }

  /** Makes a folder and its parents, unless they are there. */
  void makeFolder(Path folder) throws IOException {
    Path parent = folder.getParent();
    if (parent != null && !Files.isDirectory(folder)) {
      makeFolder(parent);
      Files.createDirectories(folder);
      onUndo(() -> folder.toFile().delete());
    }
  }

  /** Renames a file to the first free one of its name with .1, .2 and so on, and returns that. */
  Path moveAside(Path file) throws IOException {
    Path aside = numbered(file);
    move(file, aside);
    return aside;
  }

  void move(Path from, Path to) throws IOException {
    Files.move(from, to);
    onUndo(() -> Files.move(to, from));
  }

  /** Makes a file that is not there, from the first bytes of another if there is one. */
  void create(Path file, @Nullable Path source, long length) throws IOException {
    if (source == null) {
      Files.createFile(file);
    } else {
      replace(file, source, List.of(new Range(0, length)));
    }
    onUndo(() -> Files.deleteIfExists(file));
  }

  /** Removes all that follows an offset in a file, but for some ranges, which move up. */
  void cut(Path file, long offset, List<Range> spared) throws IOException {
    FileTime modified = Files.getLastModifiedTime(file);
    Path kept = keep(file, offset);
    if ((Integer) Files.getAttribute(file, "unix:nlink") == 1) {
      truncate(file, offset);
      append(file, kept, spared.stream().map(range -> range.shifted(-offset)).toList());
    } else {
      // The file's other names may be a backup's.
      List<Range> ranges = new ArrayList<>(spared);
      ranges.addFirst(new Range(0, offset));
      replace(file.toRealPath(), file, ranges);
    }
    onUndo(
        () -> {
          truncate(file, offset);
          append(file, kept, List.of(new Range(0, Files.size(kept))));
          Files.setLastModifiedTime(file, modified);
          Files.delete(kept);
        });
  }

  /** Has an undo remove, and keep, whatever is appended to a file from now on. */
  void expectAppends(Path file) throws IOException {
    long length = Files.size(file);
    FileTime modified = Files.getLastModifiedTime(file);
    onUndo(
        () -> {
          if (file.toFile().length() > length) {
            Path _ = keep(file, length);
            truncate(file, length);
            Files.setLastModifiedTime(file, modified);
          }
        });
  }

  private Path keep(Path file, long offset) throws IOException {
    PrivateFiles.makeDirectories(keptDirectory);
    Path kept = numbered(keptDirectory.resolve(file.getFileName()));
    replace(kept, file, List.of(new Range(offset, Files.size(file))));
    PrivateFiles.force(keptDirectory, keptDirectory.resolve(".."));
    return kept;
  }

  private static Path numbered(Path file) {
    for (int number = 1; ; number++) {
      Path free = file.resolveSibling(file.getFileName() + "." + number);
      if (!Files.exists(free, NOFOLLOW_LINKS)) {
        return free;
      }
    }
  }

  private static void replace(Path file, Path source, List<Range> ranges) throws IOException {
    Path draft = file.resolveSibling("." + file.getFileName() + ".dogear-draft");
    try {
      Files.deleteIfExists(draft);
      append(draft, source, ranges);
      if (Files.exists(file)) {
        Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(file));
      }
      Files.move(draft, file, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static void append(Path file, Path source, List<Range> ranges) throws IOException {
    try (FileChannel in = FileChannel.open(source);
        FileChannel out = FileChannel.open(file, CREATE, APPEND)) {
      for (Range range : ranges) {
        for (long at = range.from(); at < range.to(); ) {
          long moved = in.transferTo(at, range.to() - at, out);
          if (moved == 0) {
            throw new EOFException(source + " was truncated while it was copied");
          }
          at += moved;
        }
      }
      out.force(true);
    }
  }

  private static void truncate(Path file, long length) throws IOException {
    try (FileChannel open = FileChannel.open(file, WRITE)) {
      open.truncate(length);
    }
  }
}
