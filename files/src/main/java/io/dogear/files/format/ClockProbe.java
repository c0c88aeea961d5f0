package io.dogear.files.format;

import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import java.io.IOException;
import java.nio.file.Path;

/**
 * How this host's clock compares with the clock that dates the files of a disk.
 *
 * @param behind by how many nanoseconds, at most, this host's clock is behind; negative if it is
 *     ahead
 * @param error by how much {@code behind} may be too high
 * @param local whether the disk is this host's own
 */
public record ClockProbe(long behind, long error, boolean local) {
  /** Stands for a clock that agrees with the disk's. */
  public static final ClockProbe AGREEING = new ClockProbe(0, 0, true);

  /** Half of the slack with which a rollback judges the times on a network disk. */
  private static final long NETWORK_TOLERANCE_NANOS = 60_000_000_000L;

  /** Makes a file at a free path to see how it is dated, and removes the file. */
  public static ClockProbe take(FileLayer disk, Path scratch) throws IOException {
    disk.delete(scratch);
    long before = disk.now();
    disk.openToWrite(scratch).close();
    long after = disk.now();
    FileStatus status = disk.status(scratch);
    disk.delete(scratch);
    if (status == null) {
      throw new IOException(scratch + " has vanished");
    }
    return new ClockProbe(
        status.modified() + FileLayer.CLOCK_TICK_NANOS - before,
        FileLayer.CLOCK_TICK_NANOS + after - before,
        disk.isLocal(FileLayer.parent(scratch)));
  }

  /** This probe, or {@link #AGREEING} if it shows no difference that a rollback would notice. */
  public ClockProbe rounded() {
    long tolerance = local ? 0 : NETWORK_TOLERANCE_NANOS;
    return behind >= -tolerance && behind - error <= tolerance ? AGREEING : this;
  }

  /**
   * What to add to this host's clock, so that no write is dated later than the sum. Beside a
   * network disk there may be local disks, which this host's own clock dates.
   */
  public long shift() {
    return local ? behind : Math.max(0, behind);
  }

  /** By how much that sum may be later than the date of a write. */
  public long lead() {
    return local ? error : Math.abs(behind) + error;
  }
}
