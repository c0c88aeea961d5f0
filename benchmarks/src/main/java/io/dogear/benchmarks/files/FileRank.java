package io.dogear.benchmarks.files;

import java.io.IOException;
import mpi.MPI;

/** {@link FileWork} as an MPI program. */
public final class FileRank {
  private FileRank() {}

  /** Runs one rank. */
  public static void main(String[] args) throws IOException {
    MPI.Init(args);
    FileWork.main(args);
    MPI.Finalize();
  }
}
