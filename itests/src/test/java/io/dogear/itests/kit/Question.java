package io.dogear.itests.kit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** Rank 0 sends 41, and rank 1 answers with one more. The arguments plant faults. */
public final class Question {
  static final int TAG = 7;

  private Question() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    List<String> faults = List.of(args);
    Intracomm world = MPI.COMM_WORLD;
    int[] value = {41};
    if (world.getRank() == 0) {
      world.send(value, 1, MPI.INT, 1, TAG);
      long pid = ProcessHandle.current().pid();
      world.recv(value, 1, MPI.INT, 1, faults.contains("deadlock") ? TAG + 1 : TAG);
      if (faults.contains("remembers-pid") && pid != ProcessHandle.current().pid()) {
        value[0] = -1;
      }
      System.out.println("answer " + value[0]);
      if (faults.contains("timed")) {
        System.out.println("took " + System.nanoTime());
      }
      if (faults.contains("writes")) {
        Files.writeString(Path.of("log.txt"), "got " + value[0] + "\n", StandardOpenOption.APPEND);
      }
    } else {
      if (faults.contains("wrong-type")) {
        receiveAsFloat(world);
      } else {
        world.recv(value, 1, MPI.INT, 0, TAG);
      }
      value[0]++;
      world.send(value, 1, MPI.INT, 0, TAG);
      if (faults.contains("deadlock")) {
        world.barrier();
      }
    }
    MPI.Finalize();
  }

  private static void receiveAsFloat(Intracomm world) {
    world.setErrhandler(MPI.ERRORS_RETURN);
    try {
      world.recv(new float[1], 1, MPI.FLOAT, 0, TAG);
    } catch (MPIException e) {
      System.out.println("never mind");
    }
  }
}
