package io.dogear.files.rollback;

import io.dogear.files.format.FileRecord;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Path;
import java.util.List;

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
    disk.fsyncIfPresent(FileLayer.parent(to));
    if (source != null) {
      disk.delete(from);
    }
    disk.fsyncIfPresent(FileLayer.parent(from));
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
  public void addRows(List<FileRecord> rows) {
    rows.add(
        new FileRecord(
            'M', List.of(from.toString(), to.toString()), size, modified, FileRecord.flag(copied)));
  }
}
