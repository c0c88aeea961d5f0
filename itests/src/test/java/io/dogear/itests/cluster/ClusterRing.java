package io.dogear.itests.cluster;

import java.io.File;
import mpi.Intracomm;
import mpi.MPI;

/**
 * Each rank talks only to its two neighbours in a ring. The argument is a directory. All ranks mark
 * time, with a message in flight, while it holds a file {@code hold-1}. Then the last rank keeps
 * the others waiting in {@code Finalize} while there is a file {@code hold-2}.
 */
public final class ClusterRing {
  private ClusterRing() {}

  public static void main(String[] args) throws InterruptedException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    int size = world.getSize();
    int[] token = {rank};
    world.send(token, 1, MPI.INT, (rank + 1) % size, 0);
    System.out.println("sent");
    holdWhile(new File(args[0], "hold-1"));
    world.recv(token, 1, MPI.INT, (rank + size - 1) % size, 0);
    System.out.println("got " + token[0]);
    if (rank == size - 1) {
      holdWhile(new File(args[0], "hold-2"));
    }
    MPI.Finalize();
  }

  private static void holdWhile(File file) throws InterruptedException {
    while (file.exists()) {
      Thread.sleep(200);
    }
  }
}
