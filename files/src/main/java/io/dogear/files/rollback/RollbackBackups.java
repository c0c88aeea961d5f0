package io.dogear.files.rollback;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.format.AttemptHistory;
import io.dogear.files.format.ByteRanges;
import io.dogear.store.disk.FileHandle;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps whatever one rollback removes or overwrites: in the job directory, or if there is no room
 * there, in a directory beside the file.
 */
final class RollbackBackups {
  private static final int MAX_NAME_BYTES = 230;
  private static final int MAX_PATH_BYTES = 3900;
  private static final int SHORT_NAME_CHARS = 40;
  private static final int MAX_LINES = 10;
  private static final int TRIES = 2;

  private final FileLayer disk;
  private final Path journal;
  private final String label;
  private final Path home;
  private final Set<Path> directories = new LinkedHashSet<>();
  private final PathSet taken = new PathSet();
  private final Map<Path, Path> named = new TreeMap<>();

  interface CopyWriter {
    void writeTo(Path copy) throws IOException;
  }

  RollbackBackups(FileLayer disk, Path journal, AttemptHistory history) throws IOException {
    this.disk = disk;
    this.journal = journal;
    String name = history.attempt() + "-" + history.identity();
    Path area = journal.resolve("cut-off");
    String unique = name;
    for (int n = 2; disk.status(area.resolve(unique)) != null; n++) {
      unique = name + "-" + n;
    }
    this.label = unique;
    this.home = area.resolve(unique);
  }

  /**
   * Copies ranges of a file. The copy starts at the first of them, and has holes between them.
   *
   * @param name the path that the user knows the file by
   * @param nearby a directory on the file's own disk that the rollback leaves in place
   */
  Path keepRanges(Path name, Path file, ByteRanges ranges, Path nearby) throws IOException {
    long start = ranges.first();
    long bytes = ranges.size();
    CopyWriter writer =
        copy -> {
          try (ReadableFile in = disk.openToRead(file);
              FileHandle out = disk.openToWrite(copy)) {
            for (ByteRanges.ByteRange range : ranges.list()) {
              in.copy(range.from(), range.to(), out, range.from() - start);
            }
            out.fsync();
          }
        };
    String suffix = start == 0 ? "" : ".from-" + start;
    Path kept = copyInto(journal, home, name, suffix, bytes, writer);
    kept = kept != null ? kept : copyInto(nearby, beside(nearby), name, suffix, bytes, writer);
    if (kept == null) {
      throw new RestartRefusedException(
          ("there is no room to keep the %d bytes that the restart would cut off from %s, either in the job directory or beside the file."
                  + " Free that much on one of those disks, and run the command again")
              .formatted(bytes, name));
    }
    named.put(name, kept);
    return kept;
  }

  /** The step that takes a file or a link away whole. */
  RollbackStep keepWhole(Path file, FileStatus status, Path nearby, boolean edited)
      throws IOException {
    boolean sameDisk = requireNonNull(disk.status(journal)).device() == status.device();
    Path copy =
        sameDisk || !status.isFile()
            ? null
            : copyInto(
                journal,
                home,
                file,
                "",
                status.size(),
                target -> disk.copyFile(file, status, target));
    Path kept =
        copy != null ? copy : place(sameDisk || !status.isFile() ? home : beside(nearby), file, "");
    if (status.isFile() && status.size() > 0) {
      named.put(file, kept);
    }
    long any = MoveStep.ANY;
    return new MoveStep(
        file, kept, edited ? any : status.size(), edited ? any : status.modified(), copy != null);
  }

  private Path beside(Path directory) throws IOException {
    Path side = directory.resolve("dogear-cut-off-" + label);
    for (int n = 2; !directories.contains(side) && disk.status(side) != null; n++) {
      side = directory.resolve("dogear-cut-off-" + label + "-" + n);
    }
    return side;
  }

  /** Returns null if there is no room. The job's next checkpoint needs its disk too. */
  private @Nullable Path copyInto(
      Path onDisk, Path directory, Path name, String suffix, long bytes, CopyWriter writer)
      throws IOException {
    if (bytes > disk.freeBytes(onDisk) / (directory.equals(home) ? 2 : 1)) {
      return null;
    }
    Path copy = place(directory, name, suffix);
    for (int tries = 1; ; tries++) {
      try {
        writer.writeTo(copy);
        disk.fsyncIfPresent(FileLayer.parent(copy));
        return copy;
      } catch (IOException e) {
        disk.delete(copy);
        // A quota fills up with no sign in the free space, so the other disk is worth a try.
        if (tries == TRIES && directory.equals(home)) {
          return null;
        } else if (tries == TRIES) {
          throw new IOException(
              "what the restart would cut off from " + name + " can't be kept: " + e.getMessage(),
              e);
        }
      }
    }
  }

  /** A free path for a copy, in a directory that exists. */
  private Path place(Path directory, Path name, String suffix) throws IOException {
    String last = String.valueOf(name.getFileName());
    Path path =
        directory.resolve(
            directory.equals(home) ? name.toString().substring(1) + suffix : last + suffix);
    if (last.getBytes(UTF_8).length > MAX_NAME_BYTES
        || path.toString().getBytes(UTF_8).length > MAX_PATH_BYTES
        || taken.covers(path)
        || disk.status(path) != null) {
      int end =
          last.offsetByCodePoints(
              0, Math.min(SHORT_NAME_CHARS, last.codePointCount(0, last.length())));
      path = directory.resolve(taken.size() + "-" + last.substring(0, end) + suffix);
    }
    directories.add(directory);
    disk.makeDirectoriesDurably(FileLayer.parent(path), FileLayer.PRIVATE_DIRECTORY);
    taken.add(path);
    return path;
  }

  /** Lines that tell the user where things are kept. Many files get an index instead. */
  List<String> describe() throws IOException {
    List<String> lines = new ArrayList<>();
    named.forEach(
        (name, kept) -> lines.add("rolled back " + name + "; what was cut off is in " + kept));
    if (lines.size() <= MAX_LINES) {
      return lines;
    }
    Path index = home.resolve("index.txt");
    directories.add(home);
    disk.publish(index, (String.join("\n", lines) + "\n").getBytes(UTF_8));
    return List.of(
        "rolled back "
            + lines.size()
            + " files; "
            + index
            + " says where what was cut off is kept");
  }

  /** Deletes the copies, once nothing has been cut off after all. */
  void discard() throws IOException {
    for (Path directory : directories) {
      disk.deleteTree(directory);
    }
  }
}
