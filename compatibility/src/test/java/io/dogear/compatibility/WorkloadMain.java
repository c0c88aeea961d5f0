package io.dogear.compatibility;

import java.util.ArrayList;
import java.util.List;
import mpi.MPI;

/** The MPI program that runs the workloads whose classes its arguments name. */
public final class WorkloadMain {
  private WorkloadMain() {}

  public static void main(String[] args) throws Exception {
    List<Workload> workloads = new ArrayList<>();
    for (String name : MPI.Init(args)) {
      workloads.add(Class.forName(name).asSubclass(Workload.class).getConstructor().newInstance());
    }
    for (int step = 0; step < Workload.STEPS; step++) {
      for (Workload workload : workloads) {
        System.out.println(workload.step(step));
      }
      MPI.COMM_WORLD.barrier();
    }
    for (Workload workload : workloads) {
      System.out.println(workload.finish());
    }
    MPI.Finalize();
  }
}
