package io.dogear.files.rollback;

import static java.util.Objects.requireNonNull;

import io.dogear.files.format.ByteRanges;
import io.dogear.files.format.FileRecord;
import io.dogear.store.disk.ByteSource;
import io.dogear.store.disk.FileHandle;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Deque;
import java.util.List;

/**
 * Takes the job's appends out of a file that others may be appending to even now.
 *
 * @param kept a copy of the file from the first removed byte on. It gains what others append before
 *     the step is over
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
  private static final int QUIET_TRIES = 25;

  /** The file before the step, as far as it has been kept. */
  private FileContent old(long end) {
    return FileContent.of(
        List.of(new FileContent.Piece(removed.first(), end - removed.first(), kept, 0)));
  }

  private long keptEnd(FileLayer disk) throws IOException {
    FileStatus status = disk.status(kept);
    return status == null ? -1 : removed.first() + status.size();
  }

  @Override
  public List<Path> paths() {
    return List.of(path);
  }

  @Override
  public boolean isSafe(FileLayer disk, boolean begun) throws IOException {
    long end = keptEnd(disk);
    if (disk.status(path) == null || end < before.size()) {
      return false;
    }
    try (ReadableFile now = disk.openToRead(path);
        ByteSource old = old(end).open(disk);
        ByteSource planned = old(end).without(removed).open(disk)) {
      long newEnd = end - removed.size();
      return isUncut(now, old, end)
          ? now.matchesEither(removed.first(), newEnd, old, planned)
          : begun
              && now.length() >= newEnd
              && now.matchesEither(removed.first(), newEnd, planned, planned);
    }
  }

  /** The last bytes are never overwritten, so they are there until the file is truncated. */
  private boolean isUncut(ReadableFile now, ByteSource old, long end) throws IOException {
    return now.length() >= end && now.matchesEither(end - removed.size(), end, old, old);
  }

  @Override
  public void run(FileLayer disk) throws IOException {
    long end = keptEnd(disk);
    try (FileHandle file = RollbackStep.openToEdit(disk, path);
        ByteSource old = old(end).open(disk)) {
      if (shared || file.length() > end) {
        awaitOthers(file);
      }
      if (isUncut(file, old, end)) {
        long moved = removed.first();
        do {
          end = keepWhatOthersAdded(disk, file, end);
          FileContent.write(
              disk, old(end).without(removed).pieces(moved, end - removed.size()), file);
          moved = end - removed.size();
          file.fsync();
        } while (file.length() > end);
        file.setLength(moved);
      }
      file.fsync();
    }
    // Setting the time opens the file, and so would wait for this process's own lease.
    if (requireNonNull(disk.status(path)).size() == before.size() - removed.size()) {
      disk.setAttributes(path, mode, modified);
      disk.fsyncIfPresent(path);
    }
  }

  /** Where others can't be kept out, at least nobody may be appending just now. */
  private static void awaitOthers(FileHandle file) throws IOException {
    for (int tries = 0; tries < QUIET_TRIES; tries++) {
      long length = file.length();
      if (file.excludeOthers() || file.length() == length) {
        return;
      }
    }
    throw new IOException("another process keeps appending to the file");
  }

  private long keepWhatOthersAdded(FileLayer disk, FileHandle file, long end) throws IOException {
    long length = file.length();
    if (length > end) {
      try (FileHandle out = disk.openToWrite(kept)) {
        file.copy(end, length, out, end - removed.first());
        out.fsync();
      }
    }
    return length;
  }

  @Override
  public RollbackStep inverse() {
    FileContent old = old(before.size());
    long size = before.size() - removed.size();
    return new EditStep(
        path,
        new FileVersion(size, modified, mode, old.without(removed).pieces(removed.first(), size)),
        new FileVersion(
            before.size(),
            before.modified(),
            before.mode(),
            old.pieces(removed.first(), before.size())));
  }

  @Override
  public void addRows(List<FileRecord> rows) {
    List<ByteRanges.ByteRange> ranges = removed.list();
    rows.add(
        new FileRecord(
            'A',
            List.of(path.toString(), kept.toString()),
            before.size(),
            before.modified(),
            before.mode(),
            modified,
            mode,
            FileRecord.flag(shared),
            ranges.size()));
    ranges.forEach(range -> rows.add(new FileRecord('R', range.from(), range.to())));
  }

  static AppendRemovalStep read(FileRecord row, Deque<FileRecord> rows) {
    ByteRanges removed = new ByteRanges();
    for (long i = 0; i < row.number(6); i++) {
      FileRecord range = rows.removeFirst();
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
