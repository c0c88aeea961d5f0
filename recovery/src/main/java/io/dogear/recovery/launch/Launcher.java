package io.dogear.recovery.launch;

import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.store.Checkpoint;
import java.io.IOException;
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

  /** Checks the input that rank 0 is to get, as {@link io.dogear.recovery.input.JobInput#check}. */
  default List<String> checkInput(Checkpoint checkpoint, boolean named) throws IOException {
    return List.of();
  }
}
