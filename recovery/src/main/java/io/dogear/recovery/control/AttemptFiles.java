package io.dogear.recovery.control;

import com.grack.nanojson.JsonObject;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;

/**
 * The control files of one attempt to run the job. Removing them revokes the ranks' lease: a rank
 * halts when it can't write its report.
 */
public record AttemptFiles(Path directory) {
  private static final int REPORT_BYTES = 32 << 10;

  /** Makes all the control files. */
  public void create(AttemptSpec spec) throws IOException {
    PrivateFiles.makeDirectories(directory);
    spec().create(spec.toJson());
    orders().create(SupervisorOrders.NONE.toJson());
    if (spec.local() != null) {
      diskOrders().create(new JsonObject());
    }
    for (int rank = 0; rank < spec.ranks(); rank++) {
      report(rank).reserve(REPORT_BYTES);
    }
  }

  /** The {@link AttemptSpec}, which never changes. */
  public ControlFile spec() {
    return new ControlFile(directory.resolve("assignment"));
  }

  public ControlFile orders() {
    return new ControlFile(directory.resolve("orders"));
  }

  /** The {@link DiskOrders}, in a job that uses its hosts' own disks. */
  public ControlFile diskOrders() {
    return new ControlFile(directory.resolve("disk-orders"));
  }

  /** The {@link DiskReport} of the disk that this rank keeps. */
  public ControlFile diskReport(int keeper) {
    return new ControlFile(directory.resolve("disk-" + keeper));
  }

  /** A count that grows while the supervisor lives, for ranks that are not its children. */
  public ControlFile pulse() {
    return new ControlFile(directory.resolve("pulse"));
  }

  /** The identity hashes that a resuming rank adopts, if it has any. */
  public Path hashes(int rank) {
    return directory.resolve("hashes-".concat(Integer.toString(rank)));
  }

  /** Digests of the supervisor's environment, if a launcher may give the ranks another. */
  public Path environmentDigests() {
    return directory.resolve("environment-digests");
  }

  /** An argument file with the JVM options that a resumed job keeps, if it has any. */
  public Path keptOptions() {
    return directory.resolve("kept-options");
  }

  /** How the ranks restore an image on changed code, if they have to. */
  public Path migration() {
    return directory.resolve("migration");
  }

  public ControlFile report(int rank) {
    return new ControlFile(directory.resolve("rank-" + rank));
  }
}
