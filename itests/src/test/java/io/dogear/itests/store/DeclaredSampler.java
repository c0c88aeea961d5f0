package io.dogear.itests.store;

import io.dogear.ckpt.declared.Block;
import io.dogear.ckpt.declared.DeclaredState;
import io.dogear.ckpt.declared.GlobalArray;
import io.dogear.ckpt.declared.Variable;
import java.util.Arrays;
import java.util.HashMap;
import mpi.MPI;

/**
 * The program of the declared fixture. Rank 1 receives each step's message in the next step, so one
 * is in flight at every point but the first. Rank 1 prints a map and its block of an array.
 */
public final class DeclaredSampler {
  private static final int STEPS = 6;
  private static final int CELLS = 4;

  private DeclaredSampler() {}

  public static void main(String[] args) {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    DeclaredState state = DeclaredState.open();
    Variable<Integer> step = state.shared("step", Integer.class, 0);
    Variable<HashMap<String, Integer>> seen = state.perRank("seen", HashMap.class, new HashMap<>());
    double[] cells = new double[CELLS];
    state.array(
        GlobalArray.of("line", double.class, 2 * CELLS),
        Block.at((long) rank * CELLS).sized(CELLS).in(() -> cells));
    for (; step.get() < STEPS; step.set(step.get() + 1)) {
      state.point();
      int now = step.get();
      int[] message = {now * now + 1};
      if (rank == 0 && now < STEPS - 1) {
        MPI.COMM_WORLD.send(message, 1, MPI.INT, 1, now);
      } else if (rank == 1 && now > 0) {
        MPI.COMM_WORLD.recv(message, 1, MPI.INT, 0, now - 1);
      }
      seen.get().put("step " + now, message[0]);
      cells[now % CELLS] += message[0] / 8.0;
      MPI.COMM_WORLD.barrier();
    }
    if (rank == 1) {
      System.out.println(seen.get() + " " + Arrays.toString(cells));
    }
    MPI.Finalize();
  }
}
