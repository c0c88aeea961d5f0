package io.dogear.itests.cluster;

import java.io.File;
import java.util.Arrays;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/**
 * Ranks pass strided arrays, from a few bytes to many frames, and an object round a ring, and print
 * digests that depend on every bit so far.
 *
 * <p>The argument is a directory. In each round the ranks mark time, with their messages in flight,
 * while it holds a file {@code hold-ROUND}.
 */
public final class ClusterRelay {
  private static final int[] LENGTHS = {1, 300_000, 250, 32_768, 9_000, 700_000, 17, 32_800};
  private static final int BURST = 200;

  private ClusterRelay() {}

  public static void main(String[] args) throws InterruptedException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int next = (world.getRank() + 1) % world.getSize();
    int previous = (world.getRank() + world.getSize() - 1) % world.getSize();
    long digest = world.getRank();
    for (int round = 0; round < LENGTHS.length; round++) {
      long[] out = new long[2 * LENGTHS[round]];
      for (int i = 0; i < out.length; i++) {
        out[i] = digest = mix(digest, i);
      }
      Datatype strided = Datatype.createVector(LENGTHS[round], 1, 2, MPI.LONG);
      strided.commit();
      Request array = world.iSend(out, 1, strided, next, 0);
      Request object = world.Isend(new Object[] {"of " + digest}, 0, 1, MPI.OBJECT, next, 1);
      for (int i = 0; i < BURST; i++) {
        world.send(new long[] {digest + i}, 1, MPI.LONG, next, 2);
      }
      System.out.println("round " + round);
      while (new File(args[0], "hold-" + round).exists()) {
        Thread.sleep(50);
      }
      long[] in = new long[LENGTHS[round]];
      for (int i = 0; i < BURST; i++) {
        world.recv(in, 1, MPI.LONG, previous, 2);
        digest = mix(digest, in[0]);
      }
      Object[] text = new Object[1];
      world.Recv(text, 0, 1, MPI.OBJECT, previous, 1);
      world.recv(in, in.length, MPI.LONG, previous, 0);
      array.waitFor();
      object.waitFor();
      digest = mix(mix(digest, text[0].hashCode()), Arrays.hashCode(in));
      double[] sum = {Math.sqrt((double) (digest >>> 1)) / (1 + 1000 * world.getRank())};
      world.allReduce(sum, 1, MPI.DOUBLE, MPI.SUM);
      System.out.println(digest + " " + Double.toHexString(sum[0]));
    }
    MPI.Finalize();
  }

  private static long mix(long digest, long value) {
    return digest * 6364136223846793005L + value + (digest >>> 40);
  }
}
