package io.dogear.files.output;

import io.dogear.files.format.ByteRanges.ByteRange;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.ReadableFile;
import io.dogear.store.disk.SequentialFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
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
  interface Reversal {
    void run() throws IOException;
  }

  final FileLayer disk;
  private final Path keptDirectory;
  private final Deque<Reversal> reversals = new ArrayDeque<>();

  OutputEdits(FileLayer disk, Path keptDirectory) {
    this.disk = disk;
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
      disk.makeDirectories(folder, 0777);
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
    renameToFreeName(from, to);
    onUndo(() -> renameToFreeName(to, from));
  }

  private void renameToFreeName(Path from, Path to) throws IOException {
    requireFree(to);
    disk.rename(from, to);
  }

  private void requireFree(Path path) throws IOException {
    if (disk.status(path) != null) {
      throw new FileAlreadyExistsException(path.toString());
    }
  }

  void deleteEmpty(Path file) throws IOException {
    disk.delete(file);
    onUndo(() -> createEmpty(file));
  }

  /** The file gets the permissions that the user's umask gives. */
  private void createEmpty(Path file) throws IOException {
    requireFree(file);
    disk.openToWrite(file).close();
  }

  /** Makes a file that is not there, from the first bytes of another if there is one. */
  void create(Path file, @Nullable Path source, long length) throws IOException {
    if (source == null) {
      createEmpty(file);
    } else {
      replace(file, source, List.of(new ByteRange(0, length)));
    }
    onUndo(() -> disk.delete(file));
  }

  /** Truncates a file at an offset, and then appends the spared ranges again. */
  void cut(Path file, long offset, List<ByteRange> spared) throws IOException {
    FileStatus before = OutputMark.statusOf(disk, file);
    Path kept = keep(file, offset);
    if (before.links() == 1) {
      truncate(file, offset);
      append(file, kept, spared.stream().map(range -> range.shifted(-offset)).toList());
    } else {
      // The file's other names may be a backup's.
      List<ByteRange> ranges = new ArrayList<>(spared);
      ranges.addFirst(new ByteRange(0, offset));
      replace(disk.realPath(file), file, ranges);
    }
    onUndo(
        () -> {
          truncate(file, offset);
          append(file, kept, List.of(new ByteRange(0, OutputMark.statusOf(disk, kept).size())));
          restoreTime(file, before);
          disk.delete(kept);
        });
  }

  /**
   * Gives a file's name to a copy of its first bytes, so that whoever has it open writes in vain.
   */
  void replaceByCopy(Path file, long length) throws IOException {
    replace(disk.realPath(file), file, List.of(new ByteRange(0, length)));
  }

  /** Makes {@link #undo} move what is appended to a file from now on into the job directory. */
  void expectAppends(Path file) throws IOException {
    FileStatus before = OutputMark.statusOf(disk, file);
    onUndo(
        () -> {
          FileStatus now = disk.targetStatus(file);
          if (now != null && now.size() > before.size()) {
            Path _ = keep(file, before.size());
            truncate(file, before.size());
            restoreTime(file, before);
          }
        });
  }

  private Path keep(Path file, long offset) throws IOException {
    disk.makeDirectories(keptDirectory, FileLayer.PRIVATE_DIRECTORY);
    Path kept = numbered(keptDirectory.resolve(file.getFileName()));
    replace(kept, file, List.of(new ByteRange(offset, OutputMark.statusOf(disk, file).size())));
    disk.fsync(keptDirectory);
    disk.fsync(keptDirectory.resolve(".."));
    return kept;
  }

  private Path numbered(Path file) throws IOException {
    for (int number = 1; ; number++) {
      Path free = file.resolveSibling(file.getFileName() + "." + number);
      if (disk.status(free) == null) {
        return free;
      }
    }
  }

  private void replace(Path file, Path source, List<ByteRange> ranges) throws IOException {
    Path draft = file.resolveSibling("." + file.getFileName() + ".dogear-draft");
    try {
      disk.delete(draft);
      createEmpty(draft);
      append(draft, source, ranges);
      FileStatus old = disk.targetStatus(file);
      if (old != null) {
        disk.setAttributes(draft, old.mode(), OutputMark.statusOf(disk, draft).modified());
      }
      disk.rename(draft, file);
    } finally {
      disk.delete(draft);
    }
  }

  private void append(Path file, Path source, List<ByteRange> ranges) throws IOException {
    try (ReadableFile in = disk.openToRead(source);
        SequentialFile out = disk.open(file, SequentialFile.Mode.APPEND)) {
      for (ByteRange range : ranges) {
        in.forEachBlock(
            range.from(),
            range.to(),
            (_, block, length) -> out.write(ByteBuffer.wrap(block, 0, length)));
      }
      out.fsync();
    }
  }

  private void truncate(Path file, long length) throws IOException {
    try (SequentialFile open = disk.open(file, SequentialFile.Mode.OVERWRITE)) {
      open.truncate(length);
    }
  }

  private void restoreTime(Path file, FileStatus before) throws IOException {
    disk.setAttributes(file, OutputMark.statusOf(disk, file).mode(), before.modified());
  }
}
