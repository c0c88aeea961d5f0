package io.dogear.itests.operating;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;

/**
 * Starts a daemon that has no parent, session or environment in common with the rank, and adds its
 * pid to the file {@code daemons}. Then it waits for the file {@code go}.
 */
public final class Spawner {
  private Spawner() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    MPI.Init(args);
    // A restart would roll back a redirection to the file, but does not see what tee writes.
    new ProcessBuilder(
            "sh", "-c", "setsid env -i sleep 600 >/dev/null 2>&1 & echo $! | tee -a daemons")
        .start()
        .waitFor();
    while (!Files.exists(Path.of("go"))) {
      Thread.sleep(20);
    }
    MPI.Finalize();
  }
}
