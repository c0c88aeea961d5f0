package io.dogear.compatibility.cases;

import static io.dogear.compatibility.SteppedUse.STEPS;

import io.dogear.compatibility.Library;
import mpi.MPI;

@Library(
    name = "MPI calls deep in the stack",
    use = "Calls inside a constructor, recursion, `synchronized` and `try`/`finally`, on two ranks",
    shape = true,
    ranks = 2)
public final class NestedCallsCase {

  private static final class Solver {
    final double result;

    Solver(int depth) throws Exception {
      result = 1 + descend(depth);
    }

    private synchronized double descend(int depth) throws Exception {
      double[] sum = {Math.sqrt(depth + MPI.COMM_WORLD.getRank())};
      try {
        MPI.COMM_WORLD.allReduce(sum, 1, MPI.DOUBLE, MPI.SUM);
        return depth == 0 ? sum[0] : sum[0] * descend(depth - 1);
      } finally {
        System.out.println("left " + depth);
      }
    }
  }

  private NestedCallsCase() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    System.out.println(new Solver(STEPS).result);
    MPI.Finalize();
  }
}
