package io.dogear.store;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.host.Host;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.local.DiskAccess;
import io.dogear.store.local.LocalLayout;
import io.dogear.store.local.PeerCalls;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a checkpoint's files are: in the job directory, on the hosts' own disks, or both.
 *
 * @param directory the checkpoint's own directory in the job directory
 * @param layout null if the checkpoint has no files on the hosts' disks
 * @param files the directory in the job directory that has the ranks' files, or will have them
 */
record CheckpointPlace(
    Path directory, @Nullable LocalLayout layout, boolean inJobDirectory, Path files) {
  /**
   * The directory to which a local checkpoint's files are copied, in the checkpoint's directory.
   */
  static final String COPY = "copy";

  /** The place of a checkpoint that has the ranks' files beside its manifest. */
  static CheckpointPlace plain(Path directory) {
    return new CheckpointPlace(directory, null, true, directory);
  }

  /** The place of a checkpoint that the ranks wrote to their hosts' disks. */
  static CheckpointPlace local(Path directory, @Nullable LocalLayout layout, boolean copied) {
    return new CheckpointPlace(directory, layout, copied, directory.resolve(COPY));
  }

  /** Finds out what has become of a checkpoint that the ranks wrote to their hosts' disks. */
  static CheckpointPlace read(FileLayer disk, Path directory) {
    try {
      LocalLayout layout = null;
      DamagedDataException damage = null;
      try {
        layout = LocalLayout.read(disk, directory);
      } catch (DamagedDataException e) {
        damage = e;
      }
      // The layout is read first, since it goes only after the copy has come. The copy is found by
      // a listing, since a network file system may remember that a lookup has failed.
      boolean copied = disk.list(directory).contains(COPY);
      if (damage != null && !copied) {
        throw damage;
      }
      // A checkpoint that was copied out of its job has neither.
      return layout == null && !copied ? plain(directory) : local(directory, layout, copied);
    } catch (IOException e) {
      throw DiskErrors.unreadable(directory, e);
    }
  }

  boolean wasLocal() {
    return !files.equals(directory);
  }

  /** Reaches the portions that this host has, or that it should have. */
  DiskAccess accessFromHere(FileLayer disk) {
    LocalLayout local = requireNonNull(layout);
    int[] holders = new int[local.disks().size()];
    boolean ranHere =
        holders.length == 1 && local.disks().getFirst().hosts().contains(Host.current().name());
    Arrays.fill(holders, ranHere ? DiskAccess.HERE : DiskAccess.LOST);
    new LocalRoot(disk, local.root())
        .portionsOf(local)
        .forEach(at -> holders[at] = DiskAccess.HERE);
    return new DiskAccess(disk, local, holders, PeerCalls.NONE);
  }

  /** The files that stand in for the ranks' files until those are copied. Checks their headers. */
  List<Path> summaryFiles(FileLayer disk) {
    List<Path> paths = new ArrayList<>(List.of(directory.resolve(LocalLayout.FILE)));
    for (int each = 0; each < requireNonNull(layout).disks().size(); each++) {
      paths.add(DiskSummary.read(disk, directory, each).file());
    }
    return paths;
  }
}
