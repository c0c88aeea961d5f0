package io.dogear.compatibility;

import java.util.ArrayList;
import java.util.List;
import mpi.MPI;

/** The MPI program that runs the uses whose classes its arguments name. */
public final class SteppedMain {
  private SteppedMain() {}

  public static void main(String[] args) throws Exception {
    List<SteppedUse> uses = new ArrayList<>();
    for (String name : MPI.Init(args)) {
      uses.add(Class.forName(name).asSubclass(SteppedUse.class).getConstructor().newInstance());
    }
    for (int step = 0; step < SteppedUse.STEPS; step++) {
      for (SteppedUse use : uses) {
        System.out.println(use.step(step));
      }
      MPI.COMM_WORLD.barrier();
    }
    for (SteppedUse use : uses) {
      System.out.println(use.finish());
    }
    MPI.Finalize();
  }
}
