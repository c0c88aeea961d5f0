package io.dogear.store;

import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Claims epochs, and fences earlier ones.
 *
 * <p>An epoch's owner changes the store only by renames into or out of its work directory. Its
 * successor removes that directory, after which the file server fails every such rename, whatever
 * the old owner's host has cached and whatever any clock says. (Renaming the directory away would
 * not do: an NFS handle follows its directory.) The work directory has a random name and is made
 * once, so nothing can bring it back.
 */
final class EpochClaims {
  private static final Pattern EPOCH = Pattern.compile(CheckpointNames.NUMBER);
  private static final int MAX_FENCING_ROUNDS = 100;

  private final FileLayer disk;
  private final Path epochs;

  /** The work directory of a claim that a fault cut short. The next try carries on with it. */
  private @Nullable Path unfinished;

  EpochClaims(FileLayer disk, Path epochs) {
    this.disk = disk;
    this.epochs = epochs;
  }

  long newest() throws IOException {
    long newest = 0;
    for (long epoch : claimed()) {
      newest = Math.max(newest, epoch);
    }
    return newest;
  }

  /** The work directory of a new epoch, or null if this epoch or a later one is someone else's. */
  @Nullable Path claim(long epoch) throws IOException {
    Path claim = epochs.resolve(Long.toString(epoch));
    Path work = unfinished;
    unfinished = null;
    if (work == null || !work.startsWith(claim)) {
      work = claim.resolve(Long.toHexString(ThreadLocalRandom.current().nextLong()));
      try {
        disk.makeDirectory(claim, FileLayer.PRIVATE_DIRECTORY);
        makeWorkDirectory(claim, work);
      } catch (FileAlreadyExistsException | NoSuchFileException e) {
        return null;
      }
    }
    try {
      return fenceEarlier(epoch, work);
    } catch (IOException e) {
      unfinished = work;
      throw e;
    }
  }

  boolean isUnfinished() {
    return unfinished != null;
  }

  private @Nullable Path fenceEarlier(long epoch, Path work) throws IOException {
    // Each claimant makes its work directory before it looks for others, so of any two, the
    // earlier sees the later and yields, or the later sees the earlier and fences it.
    if (newest() > epoch) {
      disk.deleteTree(work);
      return null;
    }
    disk.fsync(epochs);
    try {
      for (long earlier : claimed()) {
        if (earlier < epoch) {
          fence(epochs.resolve(Long.toString(earlier)), work);
        }
      }
    } catch (IOException e) {
      if (newest() > epoch) {
        return null;
      }
      throw e;
    }
    return disk.isDirectory(work) ? work : null;
  }

  private void makeWorkDirectory(Path claim, Path work) throws IOException {
    try {
      disk.makeDirectory(work, FileLayer.PRIVATE_DIRECTORY);
    } catch (IOException e) {
      // Our next try, once the disk has room, would take the claim for another supervisor's.
      disk.delete(claim);
      throw e;
    }
  }

  private void fence(Path claim, Path ownWork) throws IOException {
    // Only a listing proves that it is gone: NFS answers a stat from its cache.
    for (int round = 1; disk.list(epochs).contains(claim.getFileName().toString()); round++) {
      if (round > MAX_FENCING_ROUNDS) {
        throw new IOException(claim + " cannot be removed, because something keeps writing there");
      }
      try {
        for (String token : disk.list(claim)) {
          clear(claim.resolve(token), ownWork);
        }
        disk.delete(claim);
      } catch (DirectoryNotEmptyException | NoSuchFileException e) {
        // Its owner is alive and changed something meanwhile. If we are the ones fenced, give up.
        if (!disk.isDirectory(ownWork)) {
          throw e;
        }
      }
    }
  }

  /** Moves the contents out, because on NFS a file that is still open keeps its directory alive. */
  private void clear(Path work, Path ownWork) throws IOException {
    if (disk.isDirectory(work)) {
      for (String name : disk.list(work)) {
        disk.rename(work.resolve(name), Epoch.trashIn(ownWork));
      }
    }
    disk.delete(work);
  }

  private List<Long> claimed() throws IOException {
    List<Long> claimed = new ArrayList<>();
    for (String name : disk.list(epochs)) {
      if (EPOCH.matcher(name).matches()) {
        claimed.add(Long.valueOf(name));
      }
    }
    return claimed;
  }
}
