package io.dogear.ckpt.files.rollback;

import static java.util.Objects.requireNonNull;

import io.dogear.ckpt.Damaged;
import io.dogear.ckpt.files.disk.ByteRanges;
import io.dogear.ckpt.files.disk.ByteSource;
import io.dogear.ckpt.files.disk.FileHandle;
import io.dogear.ckpt.files.disk.FileLayer;
import io.dogear.ckpt.files.disk.FileStatus;
import io.dogear.ckpt.files.disk.FileType;
import io.dogear.ckpt.files.format.Row;
import java.io.IOException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** One change that a rollback makes. A step can be run again after a kill, and can be reversed. */
sealed interface RollbackStep {
  /** The paths that the step changes. */
  List<Path> paths();

  /**
   * Whether the step would do only what was planned.
   *
   * @param begun whether the step may have been run already, wholly or in part
   */
  boolean isSafe(FileLayer disk, boolean begun) throws IOException;

  /** Makes the change, durably. */
  void run(FileLayer disk) throws IOException;

  /** The step that takes this one back. */
  RollbackStep inverse();

  void addRows(List<Row> rows);

  /** Reads what {@link #addRows} wrote. */
  static RollbackStep read(Deque<Row> rows) {
    Row row = rows.removeFirst();
    Path path = row.path(0);
    return switch (row.kind) {
      case 'M' -> new MoveStep(path, row.path(1), row.number(0), row.number(1), row.isSet(2));
      case 'D' -> new DirectoryStep(path, (int) row.number(0), row.isSet(1));
      case 'E' -> EditStep.read(row, rows);
      case 'A' -> AppendRemovalStep.read(row, rows);
      default -> throw new Damaged("'" + row.kind + "' is no step of a rollback");
    };
  }

  /** Makes a directory, or removes one that is empty. */
  record DirectoryStep(Path path, int mode, boolean makes) implements RollbackStep {
    /** Stands for the permissions that the umask gives. */
    static final int DEFAULT_MODE = -1;

    @Override
    public List<Path> paths() {
      return List.of(path);
    }

    @Override
    public boolean isSafe(FileLayer disk, boolean begun) throws IOException {
      FileStatus status = disk.status(path);
      return status == null || status.type() == FileType.DIRECTORY;
    }

    @Override
    public void run(FileLayer disk) throws IOException {
      if (makes) {
        disk.makeDirectories(path, 0777);
        if (mode != DEFAULT_MODE) {
          disk.setAttributes(path, mode, disk.now());
        }
      } else if (disk.list(path).isEmpty()) {
        disk.delete(path);
      }
      disk.force(FileLayer.parent(path));
    }

    @Override
    public RollbackStep inverse() {
      return new DirectoryStep(path, mode, !makes);
    }

    @Override
    public void addRows(List<Row> rows) {
      rows.add(new Row('D', List.of(path.toString()), mode, Row.flag(makes)));
    }
  }

  /**
   * Renames something, or between two file systems copies a file or a link and deletes it.
   *
   * @param size the size that a file must have, or {@link #ANY}
   * @param modified the modification time that a file must have, or {@link #ANY}
   * @param copied whether the file was copied to its destination as the rollback was prepared
   */
  record MoveStep(Path from, Path to, long size, long modified, boolean copied)
      implements RollbackStep {
    static final long ANY = -1;

    @Override
    public List<Path> paths() {
      return List.of(from, to);
    }

    @Override
    public boolean isSafe(FileLayer disk, boolean begun) throws IOException {
      FileStatus source = disk.status(from);
      FileStatus target = disk.status(to);
      if (source == null) {
        return begun && target != null;
      }
      return (size == ANY || source.size() == size)
          && (modified == ANY || source.modified() == modified)
          && (target == null || copied || (begun && isCopy(source, target)));
    }

    private static boolean isCopy(FileStatus source, FileStatus target) {
      return source.device() != target.device()
          && source.type() == target.type()
          && source.size() == target.size();
    }

    @Override
    public void run(FileLayer disk) throws IOException {
      FileStatus source = disk.status(from);
      if (source != null && disk.status(to) == null) {
        try {
          disk.rename(from, to);
        } catch (AtomicMoveNotSupportedException e) {
          copy(disk, source);
        }
      }
      disk.force(FileLayer.parent(to));
      if (source != null) {
        disk.delete(from);
      }
      disk.force(FileLayer.parent(from));
    }

    private void copy(FileLayer disk, FileStatus source) throws IOException {
      if (source.type() == FileType.SYMBOLIC_LINK) {
        disk.makeSymbolicLink(to, disk.readLink(from));
      } else {
        Path draft = to.resolveSibling(".dogear-" + Integer.toHexString(from.hashCode()));
        disk.delete(draft);
        disk.copyFile(from, source, draft);
        disk.rename(draft, to);
      }
    }

    @Override
    public RollbackStep inverse() {
      return new MoveStep(to, from, size, ANY, false);
    }

    @Override
    public void addRows(List<Row> rows) {
      rows.add(
          new Row('M', List.of(from.toString(), to.toString()), size, modified, Row.flag(copied)));
    }
  }

  /** A file's size and attributes, and its bytes in the ranges that a step changes. */
  record FileVersion(long size, long modified, int mode, List<FileContent.Piece> pieces) {}

  /** Rewrites ranges of a file in place, and sets its length and attributes. */
  record EditStep(Path path, FileVersion before, FileVersion after) implements RollbackStep {
    @Override
    public List<Path> paths() {
      return List.of(path);
    }

    @Override
    public boolean isSafe(FileLayer disk, boolean begun) throws IOException {
      FileStatus status = disk.status(path);
      if (status == null || status.type() == FileType.DIRECTORY) {
        return status != null && before.pieces.isEmpty() && after.pieces.isEmpty();
      } else if (!begun) {
        return status.size() == before.size && status.modified() == before.modified;
      } else if (status.size() < Math.min(before.size, after.size)
          || status.size() > Math.max(before.size, after.size)) {
        return false;
      }
      try (FileHandle now = disk.openToRead(path);
          ByteSource old = FileContent.of(before.pieces).open(disk);
          ByteSource planned = FileContent.of(after.pieces).open(disk)) {
        for (FileContent.Piece piece :
            Stream.concat(before.pieces.stream(), after.pieces.stream()).toList()) {
          if (!now.matchesEither(piece.at(), Math.min(piece.end(), status.size()), old, planned)) {
            return false;
          }
        }
      }
      return true;
    }

    @Override
    public void run(FileLayer disk) throws IOException {
      if (before.size != after.size || !after.pieces.isEmpty()) {
        try (FileHandle file = openToEdit(disk, path)) {
          // Shortening the file first frees room for the rest.
          file.setLength(Math.min(file.length(), after.size));
          FileContent.write(disk, after.pieces, file);
          file.setLength(after.size);
          file.force();
        }
      }
      disk.setAttributes(path, after.mode, after.modified);
      disk.force(path);
    }

    @Override
    public RollbackStep inverse() {
      return new EditStep(path, after, before);
    }

    @Override
    public void addRows(List<Row> rows) {
      rows.add(new Row('E', List.of(path.toString())));
      for (FileVersion version : List.of(before, after)) {
        rows.add(new Row('V', version.size, version.modified, version.mode, version.pieces.size()));
        for (FileContent.Piece piece : version.pieces) {
          rows.add(
              new Row(
                  'B',
                  List.of(Objects.toString(piece.file(), "")),
                  piece.at(),
                  piece.length(),
                  piece.offset()));
        }
      }
    }

    static EditStep read(Row row, Deque<Row> rows) {
      return new EditStep(row.path(0), readVersion(rows), readVersion(rows));
    }

    private static FileVersion readVersion(Deque<Row> rows) {
      Row head = rows.removeFirst();
      List<FileContent.Piece> pieces = new ArrayList<>();
      while (pieces.size() < head.number(3)) {
        Row row = rows.removeFirst();
        pieces.add(
            new FileContent.Piece(
                row.number(0),
                row.number(1),
                row.text(0).isEmpty() ? null : row.path(0),
                row.number(2)));
      }
      return new FileVersion(head.number(0), head.number(1), (int) head.number(2), pieces);
    }
  }

  /** Opens a file that the program may have made read-only. */
  private static FileHandle openToEdit(FileLayer disk, Path path) throws IOException {
    FileStatus status = requireNonNull(disk.status(path));
    if ((status.mode() & 0200) == 0) {
      disk.setAttributes(path, status.mode() | 0200, status.modified());
    }
    return disk.openToWrite(path);
  }

  /**
   * Takes the job's appends out of a file that others may be appending to even now.
   *
   * @param kept a copy of the file from the first removed byte on. It gains what others append
   *     before the step is over
   * @param shared whether others are known to append to the file
   */
  record AppendRemovalStep(
      Path path,
      Path kept,
      ByteRanges removed,
      FileVersion before,
      long modified,
      int mode,
      boolean shared)
      implements RollbackStep {
    private long start() {
      return removed.list().getFirst().from();
    }

    private long removedBytes() {
      return removed.list().stream().mapToLong(ByteRanges.ByteRange::length).sum();
    }

    /** The file before the step, as far as it has been kept. */
    private FileContent old(long end) {
      return FileContent.of(List.of(new FileContent.Piece(start(), end - start(), kept, 0)));
    }

    private long keptEnd(FileLayer disk) throws IOException {
      FileStatus status = disk.status(kept);
      return status == null ? -1 : start() + status.size();
    }

    @Override
    public List<Path> paths() {
      return List.of(path);
    }

    @Override
    public boolean isSafe(FileLayer disk, boolean begun) throws IOException {
      long end = keptEnd(disk);
      if (disk.status(path) == null || end < before.size) {
        return false;
      }
      try (FileHandle now = disk.openToRead(path);
          ByteSource old = old(end).open(disk);
          ByteSource planned = old(end).without(removed).open(disk)) {
        long newEnd = end - removedBytes();
        return isUncut(now, old, end)
            ? now.matchesEither(start(), newEnd, old, planned)
            : begun
                && now.length() >= newEnd
                && now.matchesEither(start(), newEnd, planned, planned);
      }
    }

    /** The last bytes are never overwritten, so they are there until the file is truncated. */
    private boolean isUncut(FileHandle now, ByteSource old, long end) throws IOException {
      return now.length() >= end && now.matchesEither(end - removedBytes(), end, old, old);
    }

    @Override
    public void run(FileLayer disk) throws IOException {
      long end = keptEnd(disk);
      try (FileHandle file = openToEdit(disk, path);
          ByteSource old = old(end).open(disk)) {
        if (shared || file.length() > end) {
          file.excludeOthers();
        }
        if (isUncut(file, old, end)) {
          long moved = start();
          do {
            end = keepWhatOthersAdded(disk, file, end);
            FileContent.write(
                disk, old(end).without(removed).pieces(moved, end - removedBytes()), file);
            moved = end - removedBytes();
            file.force();
          } while (file.length() > end);
          file.setLength(moved);
        }
        file.force();
      }
      // Setting the time opens the file, and so would wait for this process's own lease.
      if (requireNonNull(disk.status(path)).size() == before.size - removedBytes()) {
        disk.setAttributes(path, mode, modified);
        disk.force(path);
      }
    }

    private long keepWhatOthersAdded(FileLayer disk, FileHandle file, long end) throws IOException {
      long length = file.length();
      if (length > end) {
        try (FileHandle out = disk.openToWrite(kept)) {
          file.copy(end, length, out, end - start());
          out.force();
        }
      }
      return length;
    }

    @Override
    public RollbackStep inverse() {
      FileContent old = old(before.size);
      long size = before.size - removedBytes();
      return new EditStep(
          path,
          new FileVersion(size, modified, mode, old.without(removed).pieces(start(), size)),
          new FileVersion(
              before.size, before.modified, before.mode, old.pieces(start(), before.size)));
    }

    @Override
    public void addRows(List<Row> rows) {
      List<ByteRanges.ByteRange> ranges = removed.list();
      rows.add(
          new Row(
              'A',
              List.of(path.toString(), kept.toString()),
              before.size,
              before.modified,
              before.mode,
              modified,
              mode,
              Row.flag(shared),
              ranges.size()));
      ranges.forEach(range -> rows.add(new Row('R', range.from(), range.to())));
    }

    static AppendRemovalStep read(Row row, Deque<Row> rows) {
      ByteRanges removed = new ByteRanges();
      for (long i = 0; i < row.number(6); i++) {
        Row range = rows.removeFirst();
        removed.add(range.number(0), range.number(1));
      }
      FileVersion before =
          new FileVersion(row.number(0), row.number(1), (int) row.number(2), List.of());
      return new AppendRemovalStep(
          row.path(0),
          row.path(1),
          removed,
          before,
          row.number(3),
          (int) row.number(4),
          row.isSet(5));
    }
  }
}
