package io.dogear.recovery.control;

import io.dogear.files.output.JobOutput;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.LocalFiles;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Separates a job directory from a copy of it that {@code cp -al} has made. The control files are
 * overwritten in place, so a hard link would carry each change into the other directory.
 */
public final class LinkedCopies {
  private LinkedCopies() {}

  /** Replaces each control file that has another name by a copy. */
  public static void separate(JobFiles job) throws IOException {
    FileLayer disk = LocalFiles.INSTANCE;
    for (Path directory : List.of(job.directory(), job.writtenResources())) {
      for (String name : disk.list(directory)) {
        Path file = directory.resolve(name);
        FileStatus status = disk.status(file);
        // The user may keep files of their own in the job directory.
        boolean controls =
            job.layout().contains(file)
                || file.equals(JobOutput.ledgerIn(job.directory()))
                || !directory.equals(job.directory());
        if (controls && status != null && status.isFile() && status.links() > 1) {
          Path draft = directory.resolve(PrivateFiles.randomName());
          disk.copyFile(file, status, draft);
          disk.rename(draft, file);
        }
      }
    }
  }
}
