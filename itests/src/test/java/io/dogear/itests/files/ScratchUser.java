package io.dogear.itests.files;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;
import org.crac.Core;

/**
 * Keeps a number in a temporary file across a checkpoint, and later rewrites the file {@code large}
 * if there is one. It throws after the checkpoint while the file {@code fail} exists.
 */
public final class ScratchUser {
  private ScratchUser() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Path scratch = Files.writeString(Path.of("scratch"), "41");
    scratch.toFile().deleteOnExit();
    Path result = Path.of("result").toAbsolutePath();
    Core.checkpointRestore();
    if (new File("fail").exists()) {
      throw new IllegalStateException("asked to fail");
    }
    if (new File("large").exists()) {
      Files.writeString(Path.of("large"), "short");
      while (new File("hold").exists()) {
        Thread.sleep(10);
      }
    }
    Files.writeString(result, Files.readString(scratch));
    MPI.Finalize();
  }
}
