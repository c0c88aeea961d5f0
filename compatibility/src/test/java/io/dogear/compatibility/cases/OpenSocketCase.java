package io.dogear.compatibility.cases;

import static io.dogear.compatibility.SteppedUse.STEPS;

import io.dogear.compatibility.Library;
import java.net.InetAddress;
import java.net.ServerSocket;
import mpi.MPI;

@Library(
    name = "A socket that stays open",
    use = "A server socket, for example for monitoring",
    shape = true,
    declines = "can't save a socket")
public final class OpenSocketCase {

  private OpenSocketCase() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      for (int step = 0; step < STEPS; step++) {
        System.out.println(server.isBound());
        MPI.COMM_WORLD.barrier();
      }
    }
    MPI.Finalize();
  }
}
