package io.dogear.itests.kit;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import mpi.MPI;

/**
 * Takes STEPS steps of MILLIS each. The last rank holds a socket, which can't be saved, from step
 * FROM until step TO. With the word "barriers" each step ends in a barrier. Otherwise the only call
 * comes at the end.
 */
final class Listener {
  private static final long TICK_NANOS = 5_000_000;

  private Listener() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    int steps = Integer.parseInt(args[0]);
    long stepNanos = Long.parseLong(args[1]) * 1_000_000;
    boolean listens = MPI.COMM_WORLD.getRank() == MPI.COMM_WORLD.getSize() - 1;
    long pid = ProcessHandle.current().pid();
    ServerSocket socket = null;
    long[] sum = {0};
    for (int step = 0; step < steps; step++) {
      if (listens && step == Integer.parseInt(args[2])) {
        socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
      }
      for (long spent = 0; spent < stepNanos; spent += TICK_NANOS) {
        LockSupport.parkNanos(TICK_NANOS);
      }
      if (List.of(args).contains("barriers")) {
        MPI.COMM_WORLD.barrier();
      }
      if (socket != null && step + 1 == Integer.parseInt(args[3])) {
        socket.close();
        socket = null;
      }
      boolean spoilt =
          step > 0
              && List.of(args).contains("remembers-pid")
              && pid != ProcessHandle.current().pid();
      sum[0] += spoilt ? -1 : step;
      pid = ProcessHandle.current().pid();
    }
    MPI.COMM_WORLD.allReduce(sum, 1, MPI.LONG, MPI.SUM);
    System.out.println(sum[0]);
    MPI.Finalize();
  }
}
