package io.dogear.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.NativeFiles;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.GroupPrincipal;
import java.util.ArrayList;
import java.util.List;

/** Keeps other users out of a job directory, because restoring a checkpoint runs the code in it. */
final class PrivateAccess {
  private static final int WRITABLE_BY_GROUP = 0020;
  private static final int WRITABLE_BY_ALL = 0002;
  private static final int GROUP_AND_ALL = 0077;
  private static final int STICKY = 01000;
  private static final int SETGID = 02000;
  private static final Path GROUP_FILE = Path.of("/etc/group");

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

  /**
   * Makes a job directory private again if all of it has been opened to a group that holds no other
   * user, as Kubernetes opens a volume at each mount. Only a file's owner can do that.
   *
   * @param layout the store's directories in the job directory
   */
  static void closeAgain(FileLayer disk, Path directory, List<Path> layout) throws IOException {
    List<Path> all = new ArrayList<>(layout);
    all.addFirst(directory);
    for (Path path : all) {
      FileStatus status = disk.targetStatus(path);
      if (status == null || !isOpenToGroupOnly(status) || !hasTrustedGroup(path, true)) {
        return;
      }
    }
    for (Path path : layout) {
      closeTree(disk, path);
    }
    close(disk, directory, requireNonNull(disk.targetStatus(directory)));
  }

  private static void closeTree(FileLayer disk, Path path) throws IOException {
    FileStatus status = disk.status(path);
    // Closing what a stranger could have changed would hide that from the checks.
    if (status != null && isOpenToGroupOnly(status) && hasTrustedGroup(path, true)) {
      for (String name : status.isDirectory() ? disk.list(path) : List.<String>of()) {
        closeTree(disk, path.resolve(name));
      }
      close(disk, path, status);
    }
  }

  private static void close(FileLayer disk, Path path, FileStatus status) throws IOException {
    if (status.owner() == NativeFiles.effectiveUserId()) {
      disk.setAttributes(path, status.mode() & ~GROUP_AND_ALL, status.modified());
    }
  }

  /** Throws {@link RestartRefusedException} if another user could have written to a path. */
  static void require(FileLayer disk, Path path) throws IOException {
    FileStatus status = disk.targetStatus(path);
    String risk = ", and restoring a checkpoint runs the code in it. ";
    if (status == null) {
      throw new NoSuchFileException(path.toString());
    } else if (isOpenToGroupOnly(status) && isOnGroupVolume(disk, path, status)) {
      return;
    } else if (status.owner() != NativeFiles.effectiveUserId() && status.owner() != 0) {
      throw new RestartRefusedException(
          path + " belongs to another user" + risk + "If you trust it, use a copy of your own.");
    } else if ((status.mode() & (WRITABLE_BY_GROUP | WRITABLE_BY_ALL)) != 0) {
      throw new RestartRefusedException(
          path
              + " is writable by other users"
              + risk
              + "Use a private directory, or, if you trust this directory, run 'chmod -R go-w' on it.");
    }
  }

  private static boolean isOpenToGroupOnly(FileStatus status) {
    return (status.mode() & (WRITABLE_BY_GROUP | WRITABLE_BY_ALL)) == WRITABLE_BY_GROUP;
  }

  /** There the group is the user, and an earlier pod may have had another user id. */
  private static boolean isOnGroupVolume(FileLayer disk, Path path, FileStatus status)
      throws IOException {
    FileStatus directory =
        status.isDirectory() ? status : disk.targetStatus(FileLayer.parent(path));
    return directory != null && (directory.mode() & SETGID) != 0 && hasTrustedGroup(path, false);
  }

  private static boolean hasTrustedGroup(Path path, boolean orPrivate) throws IOException {
    TrustedGroups groups = TrustedGroups.ofThisProcess();
    int id = (int) Files.getAttribute(path, "unix:gid");
    String name = ((GroupPrincipal) Files.getAttribute(path, "unix:group")).getName();
    return groups.isVolumes(id, name)
        || (orPrivate && groups.isPrivate(id, name, Files.readAllLines(GROUP_FILE, ISO_8859_1)));
  }
}
