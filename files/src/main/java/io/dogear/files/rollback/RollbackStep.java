package io.dogear.files.rollback;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.files.format.FileRecord;
import io.dogear.store.disk.FileHandle;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Deque;
import java.util.List;

/** One change that a rollback makes. A step can be run again after a kill, and can be reversed. */
sealed interface RollbackStep permits AppendRemovalStep, DirectoryStep, EditStep, MoveStep {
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

  void addRows(List<FileRecord> rows);

  static RollbackStep read(Deque<FileRecord> rows) {
    FileRecord row = rows.removeFirst();
    Path path = row.path(0);
    return switch (row.kind) {
      case 'M' -> new MoveStep(path, row.path(1), row.number(0), row.number(1), row.isSet(2));
      case 'D' -> new DirectoryStep(path, (int) row.number(0), row.isSet(1));
      case 'E' -> EditStep.read(row, rows);
      case 'A' -> AppendRemovalStep.read(row, rows);
      default -> throw new DamagedDataException("'" + row.kind + "' is no step of a rollback");
    };
  }

  /** Opens a file that the program may have made read-only. */
  static FileHandle openToEdit(FileLayer disk, Path path) throws IOException {
    FileStatus status = requireNonNull(disk.status(path));
    if ((status.mode() & 0200) == 0) {
      disk.setAttributes(path, status.mode() | 0200, status.modified());
    }
    return disk.openToWrite(path);
  }
}
