package io.dogear.itests.cluster;

import io.dogear.ckpt.declared.DeclaredState;
import io.dogear.ckpt.declared.Variable;
import java.util.Arrays;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;

/**
 * Splits the world by host before and after a loop, and at the end prints the members of both
 * communicators. The argument says whether the job is {@code declared}.
 */
public final class HostGroups {
  private static final int STEPS = 100;

  private HostGroups() {}

  public static void main(String[] args) {
    MPI.Init(args);
    Intracomm early = byHost();
    if (args[0].equals("declared")) {
      DeclaredState state = DeclaredState.open();
      Variable<Integer> step = state.shared("step", Integer.class, 0);
      for (; step.get() < STEPS; step.set(step.get() + 1)) {
        state.point();
        MPI.COMM_WORLD.barrier();
      }
    } else {
      for (int step = 0; step < STEPS; step++) {
        MPI.COMM_WORLD.barrier();
      }
    }
    System.out.print(members(early) + " " + members(byHost()));
    MPI.Finalize();
  }

  /** The key puts the highest rank first. */
  private static Intracomm byHost() {
    return MPI.COMM_WORLD.splitType(Comm.TYPE_SHARED, -MPI.COMM_WORLD.getRank(), MPI.INFO_NULL);
  }

  private static String members(Intracomm comm) {
    int[] ranks = new int[comm.getSize()];
    comm.allGather(new int[] {MPI.COMM_WORLD.getRank()}, 1, MPI.INT, ranks, 1, MPI.INT);
    return Arrays.toString(ranks);
  }
}
