package io.dogear.store;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.NativeFiles;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Keeps other users out of a job directory, because restoring a checkpoint runs the code in it. */
final class PrivateAccess {
  private static final int WRITABLE_BY_OTHERS = 0022;
  private static final int STICKY = 01000;
  private static final int SETGID = 02000;

  private PrivateAccess() {}

  /** Makes a job directory private if it is new, or is the user's own and still empty. */
  static void makeJobDirectory(FileLayer disk, Path directory) throws IOException {
    FileStatus present = disk.targetStatus(directory);
    if (present == null || !present.isDirectory()) {
      Path parent = FileLayer.parent(directory);
      disk.makeDirectories(parent, 0777);
      disk.makeDirectories(directory, FileLayer.PRIVATE_DIRECTORY);
      disk.fsync(parent);
    } else if (present.owner() == NativeFiles.effectiveUserId()
        && (present.mode() & STICKY) == 0
        && Files.isWritable(directory)
        && disk.list(directory).isEmpty()) {
      // Sites charge a project's quota by the group that the setgid bit hands down.
      int mode = FileLayer.PRIVATE_DIRECTORY | (present.mode() & SETGID);
      disk.setAttributes(directory, mode, present.modified());
    }
  }

  /** Throws {@link RestartRefusedException} if another user could have written to a path. */
  static void require(FileLayer disk, Path path) throws IOException {
    FileStatus status = disk.targetStatus(path);
    String risk = ", and restoring a checkpoint runs the code in it. ";
    if (status == null) {
      throw new NoSuchFileException(path.toString());
    } else if (status.owner() != NativeFiles.effectiveUserId() && status.owner() != 0) {
      throw new RestartRefusedException(
          path + " belongs to another user" + risk + "If you trust it, use a copy of your own.");
    } else if ((status.mode() & WRITABLE_BY_OTHERS) != 0) {
      throw new RestartRefusedException(
          path
              + " is writable by other users"
              + risk
              + "Use a private directory, or, if you trust this directory, run 'chmod -R go-w' on it.");
    }
  }
}
