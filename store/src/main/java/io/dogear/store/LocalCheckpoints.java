package io.dogear.store;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.PrivateFiles;
import io.dogear.store.local.LocalLayout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An epoch's changes to committed checkpoints that have files on the hosts' disks. Like all the
 * epoch's changes, each is a rename through the work directory.
 */
public final class LocalCheckpoints {
  /**
   * A copy to the job directory that has not been committed.
   *
   * @param directory where the keepers put the ranks' files
   * @param base an earlier copy that may have some of these files, if any
   */
  public record Copy(Checkpoint checkpoint, Path directory, @Nullable Path base) {}

  private final Epoch epoch;
  private final JobStore store;
  private final FileLayer disk;

  LocalCheckpoints(Epoch epoch, JobStore store) {
    this.epoch = epoch;
    this.store = store;
    this.disk = store.disk;
  }

  /** The job's checkpoints that have files on the hosts' disks, oldest first, bad ones too. */
  public List<Checkpoint> all() {
    List<Checkpoint> local = new ArrayList<>();
    for (CheckpointEntry entry : store.list()) {
      try {
        Checkpoint each = entry.name() == null ? entry.open() : null;
        if (each != null && each.layout() != null) {
          local.add(each);
        }
      } catch (DamagedDataException | RestartRefusedException e) {
        // Nothing can be restored from it, and pruning deletes it in time.
      }
    }
    return local;
  }

  public Copy beginCopy(Checkpoint checkpoint) {
    Path directory = epoch.workDirectory().resolve("copy-" + PrivateFiles.randomName());
    try {
      disk.makeDirectory(directory, FileLayer.PRIVATE_DIRECTORY);
    } catch (IOException e) {
      throw epoch.failure("copy checkpoint " + checkpoint.number(), e);
    }
    // As on one level, the two newest checkpoints in the job directory share no file.
    Checkpoint base = epoch.chooseBase(false);
    boolean related = base != null && base.lineage() == checkpoint.lineage();
    return new Copy(checkpoint, directory, related ? requireNonNull(base).fileDirectory() : null);
  }

  /** Whether a copy has all its files, for when no keeper has said so. */
  public boolean isComplete(Copy copy) {
    try {
      return !copy.checkpoint.rankFilesIn(copy.directory).isEmpty();
    } catch (DamagedDataException e) {
      return false;
    }
  }

  /** Makes a complete copy the checkpoint's own, atomically and durably. */
  public Checkpoint commitCopy(Copy copy) {
    Checkpoint checkpoint = copy.checkpoint;
    try {
      disk.fsync(copy.directory);
      disk.rename(copy.directory, checkpoint.fileDirectory());
      disk.fsync(checkpoint.directory());
      store.ledger.put(epoch.workDirectory(), JobLedger.Kind.COMMITTED, checkpoint.number());
    } catch (IOException e) {
      throw epoch.failure("commit the copy of checkpoint " + checkpoint.number(), e);
    }
    return Checkpoint.open(disk, checkpoint.directory());
  }

  /** Deletes a copy that will not be committed. Never fails. */
  public void abandonCopy(Copy copy) {
    try {
      Path trash = Epoch.trashIn(epoch.workDirectory());
      disk.rename(copy.directory, trash);
      disk.deleteTree(trash);
    } catch (IOException e) {
      // The next prune or the next epoch deletes what is left.
    }
  }

  /** Records on which hosts a checkpoint's portions now are. */
  public Checkpoint relocate(Checkpoint checkpoint, LocalLayout layout) {
    Path file = epoch.workDirectory().resolve("layout-" + PrivateFiles.randomName());
    try {
      disk.create(file, layout.toBytes(), true);
      disk.rename(file, checkpoint.directory().resolve(LocalLayout.FILE));
    } catch (IOException e) {
      throw epoch.failure("write to " + checkpoint.directory(), e);
    }
    return Checkpoint.open(disk, checkpoint.directory());
  }

  /**
   * Gives up a checkpoint's files on the hosts' disks, which may be deleted afterwards. A
   * checkpoint that has no copy in the job directory is deleted.
   */
  public void release(Checkpoint checkpoint) {
    Path directory = checkpoint.directory();
    try {
      List<String> names = disk.list(directory);
      if (names.contains(CheckpointPlace.COPY)) {
        Path trash = Epoch.trashIn(epoch.workDirectory());
        disk.rename(directory.resolve(LocalLayout.FILE), trash);
        disk.delete(trash);
        for (String name : names) {
          if (name.startsWith(DiskSummary.PREFIX)) {
            disk.delete(directory.resolve(name));
          }
        }
      } else if (!names.isEmpty()) {
        epoch.retire(List.of(store.entry(checkpoint.number(), null)));
      }
    } catch (IOException e) {
      throw epoch.failure("release the local files of checkpoint " + checkpoint.number(), e);
    }
  }
}
