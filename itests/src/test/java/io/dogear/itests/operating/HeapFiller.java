package io.dogear.itests.operating;

import java.util.Arrays;
import mpi.MPI;
import org.crac.CheckpointException;
import org.crac.Core;

/** Asks for checkpoints with too little heap for them, and in the end fills the heap for good. */
public final class HeapFiller {
  private static Object[] chain;

  private HeapFiller() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    // In a heap of 64 MiB, there is room for these bytes and the message, but not for its log.
    byte[] bytes = new byte[14 << 20];
    Arrays.fill(bytes, (byte) 5);
    mpi.Request send = MPI.COMM_WORLD.Isend(bytes, 0, bytes.length, MPI.BYTE, 0, 1);
    MPI.COMM_WORLD.probe(0, 1);
    send.waitFor();
    checkpoint();
    Arrays.fill(bytes, (byte) 0);
    MPI.COMM_WORLD.recv(bytes, bytes.length, MPI.BYTE, 0, 1);
    System.out.println("received " + bytes[0] + " to " + bytes[bytes.length - 1]);
    checkpoint();
    while (true) {
      chain = new Object[] {chain, new long[50]};
    }
  }

  private static void checkpoint() throws Exception {
    try {
      Core.checkpointRestore();
      System.out.println("committed");
    } catch (CheckpointException e) {
      System.out.println(e.getSuppressed()[0].getMessage());
    }
  }
}
