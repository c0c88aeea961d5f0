package io.dogear.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.local.LocalLayout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A checkpoint that a job once committed, whatever has become of it. Its number and name are those
 * of its directory, so they outlive any damage to its files.
 *
 * @param checkpoints the directory that holds all checkpoints of the job
 * @param number higher for a later checkpoint
 * @param name the user's name for the checkpoint, if there is one
 */
public record CheckpointEntry(
    FileLayer disk, Path checkpoints, long number, @Nullable String name) {
  static final String BAD_MARK = "bad";

  private static final int MAX_REASON_BYTES = 4096;
  private static final Pattern DIRECTORY_NAME =
      Pattern.compile("(" + CheckpointNames.NUMBER + ")(?:-(" + CheckpointNames.NAME + "))?");

  static @Nullable CheckpointEntry parse(FileLayer disk, Path checkpoints, String directoryName) {
    Matcher parts = DIRECTORY_NAME.matcher(directoryName);
    return parts.matches()
        ? new CheckpointEntry(disk, checkpoints, Long.parseLong(parts.group(1)), parts.group(2))
        : null;
  }

  public Path directory() {
    return checkpoints.resolve(name == null ? "" + number : number + "-" + name);
  }

  /** Why the checkpoint failed to restore, or null if it has not failed. */
  public @Nullable String markedBad() {
    Path mark = directory().resolve(BAD_MARK);
    try {
      byte[] reason = disk.readStart(mark, MAX_REASON_BYTES);
      return reason == null ? null : new String(reason, UTF_8);
    } catch (IOException e) {
      throw DiskErrors.cannot("read " + mark, e);
    }
  }

  public Checkpoint open() {
    Checkpoint checkpoint = Checkpoint.open(disk, directory());
    if (checkpoint.number() != number) {
      throw new DamagedDataException(
          directory() + " holds the manifest of checkpoint " + checkpoint.number());
    }
    return checkpoint;
  }

  /** Whether the checkpoint was written to the hosts' own disks, and never copied from there. */
  public boolean isLocalOnly() {
    try {
      List<String> names = disk.list(directory());
      return names.contains(LocalLayout.FILE) && !names.contains(CheckpointPlace.COPY);
    } catch (IOException e) {
      throw DiskErrors.cannot("read " + directory(), e);
    }
  }

  /** The checkpoint, unless it is known to be of no use. */
  public @Nullable Checkpoint openIfGood() {
    try {
      return markedBad() == null ? open() : null;
    } catch (DamagedDataException e) {
      return null;
    }
  }
}
