package io.dogear.recovery.launch;

import io.dogear.base.host.Host;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.rank.DiskCollector;
import io.dogear.store.Checkpoint;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Starts the ranks of one attempt after another. */
public interface Launcher {
  /**
   * Starts all ranks, or none.
   *
   * @param files where the ranks find their {@link AttemptSpec}
   * @param wake to be run, on any thread, when a process ends
   */
  RankProcesses launch(AttemptSpec spec, AttemptFiles files, Runnable wake) throws IOException;

  /**
   * Runs a {@link DiskCollector} on each host that is left, while no rank is running.
   *
   * @param order in a directory of its own that every host sees
   * @param timeout how long the copy may stand still
   */
  default void collectLocalFiles(ControlFile order, Checkpoint checkpoint, Duration timeout)
      throws IOException {
    DiskCollector.collectHere(order);
  }

  /**
   * Removes a directory from the own disk of each host that the launcher may use.
   *
   * @param directory an empty directory that every host sees
   * @return the names of the hosts that are rid of it, as those hosts name themselves
   */
  default List<String> removeLocalFiles(Path root, Path directory) throws IOException {
    PrivateFiles.remove(root);
    return Files.exists(root) ? List.of() : List.of(Host.current().name());
  }

  /** Checks the input that rank 0 is to get, as {@link io.dogear.recovery.input.JobInput#check}. */
  default List<String> checkInput(Checkpoint checkpoint, boolean named) throws IOException {
    return List.of();
  }
}
