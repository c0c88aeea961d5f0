package io.dogear.store;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.PrivateFiles;
import io.dogear.store.local.LocalLayout;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One job's private directory on this host's own disk. Dogear touches nothing else in the user's
 * {@code --local-dir}, so other jobs and other programs may use that too.
 */
public record LocalRoot(FileLayer files, Path path) {
  /** A symbolic link whose text is random. Hosts that read the same text share the disk. */
  private static final String IDENTITY = "disk-id";

  /**
   * Makes the root if need be. The user's directory is made too, but not that directory's parent,
   * which is more likely mistyped or not mounted.
   *
   * @throws IOException also if another user could have written to the root
   */
  void make() throws IOException {
    Path chosen = FileLayer.parent(path);
    if (files.targetStatus(chosen) == null) {
      makeIfAbsent(chosen);
    }
    makeIfAbsent(path);
    if (!isPrivate()) {
      throw new IOException(path + " is not a private directory of this user");
    }
  }

  private void makeIfAbsent(Path directory) throws IOException {
    try {
      files.makeDirectory(directory, FileLayer.PRIVATE_DIRECTORY);
      files.fsyncIfPresent(FileLayer.parent(directory));
    } catch (FileAlreadyExistsException e) {
      // Another rank was faster, or an earlier attempt.
    }
  }

  /** Whether the root is there and is this user's alone. Restoring a checkpoint runs its code. */
  private boolean isPrivate() throws IOException {
    FileStatus status = files.status(path);
    if (status == null || !status.isDirectory()) {
      return false;
    }
    try {
      PrivateAccess.require(files, path);
      return true;
    } catch (RestartRefusedException | NoSuchFileException e) {
      return false;
    }
  }

  /** Makes the root, and returns a word that is equal for all processes that see this root. */
  String identity() throws IOException {
    make();
    Path link = path.resolve(IDENTITY);
    try {
      files.makeSymbolicLink(link, PrivateFiles.randomName());
    } catch (FileAlreadyExistsException e) {
      // The first process has named the disk.
    }
    return files.readLink(link);
  }

  /** The names of the checkpoints' directories. */
  public List<String> checkpoints() throws IOException {
    return isPrivate()
        ? files.list(path).stream().filter(name -> !name.equals(IDENTITY)).toList()
        : List.of();
  }

  /** The disks whose portions of a checkpoint are in this root. */
  List<Integer> portionsOf(LocalLayout layout) {
    try {
      List<String> names = isPrivate() ? files.list(path.resolve(layout.name())) : List.of();
      return IntStream.range(0, layout.disks().size())
          .filter(disk -> names.contains(String.valueOf(layout.directoryOf(disk).getFileName())))
          .boxed()
          .toList();
    } catch (IOException e) {
      // Parity or the copy stands in for a disk that fails.
      return List.of();
    }
  }
}
