package io.dogear.files.rollback;

import io.dogear.files.format.FileRecord;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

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
    return status == null || status.isDirectory();
  }

  @Override
  public void run(FileLayer disk) throws IOException {
    if (makes) {
      disk.makeDirectoriesDurably(path, 0777);
      if (mode != DEFAULT_MODE) {
        disk.setAttributes(path, mode, disk.now());
      }
    } else if (disk.list(path).isEmpty()) {
      disk.delete(path);
    }
    disk.fsyncIfPresent(FileLayer.parent(path));
  }

  @Override
  public RollbackStep inverse() {
    return new DirectoryStep(path, mode, !makes);
  }

  @Override
  public void addRows(List<FileRecord> rows) {
    rows.add(new FileRecord('D', path, mode, FileRecord.flag(makes)));
  }
}
