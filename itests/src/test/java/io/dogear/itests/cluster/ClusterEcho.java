package io.dogear.itests.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import mpi.MPI;

/**
 * Each rank prints its argument and its input. The last one then does as the argument says. On the
 * way it makes the JVM take many SIGSEGVs, which a native MPI must leave alone.
 */
public final class ClusterEcho {
  private ClusterEcho() {}

  public static void main(String[] args) throws IOException {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    int nulls = 0;
    for (String text : new String[1000]) {
      try {
        nulls += text.length();
      } catch (NullPointerException e) {
        nulls++;
      }
    }
    // Plain Hydra never closes the input of a rank other than 0.
    String input = args[0].equals("throw") ? "" : new String(System.in.readAllBytes(), UTF_8);
    System.out.println(rank + " " + nulls + " <" + args[0] + "> <" + input + ">");
    MPI.COMM_WORLD.barrier();
    boolean last = rank == MPI.COMM_WORLD.getSize() - 1;
    if (last && args[0].equals("abort")) {
      MPI.COMM_WORLD.abort(7);
    } else if (last && args[0].equals("throw")) {
      throw new IllegalStateException("as it was told");
    }
    MPI.Finalize();
  }
}
