package io.dogear.itests.cluster;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/**
 * Two ranks swap large off-heap buffers, bursts of small messages and scattered data as fast as
 * they can, and throw if anything arrives wrong. They end once the directory in the argument holds
 * a file {@code end}.
 */
public final class OffHeapExchange {
  private static final int[] LENGTHS = {64 << 10, 5_000_008, 200_000, 1 << 20, 9 << 20};
  private static final int MAX_BYTES = 9 << 20;
  private static final int STAMP_EVERY_BYTES = 4000;
  private static final int BURST = 40;

  /** The longest small messages are too long to share a packet. */
  private static final int MAX_SMALL_LONGS = 33;

  private static final int SCATTERED_LONGS = 45_001;

  private static final Intracomm WORLD = MPI.COMM_WORLD;

  private OffHeapExchange() {}

  public static void main(String[] args) {
    MPI.Init(args);
    int peer = 1 - WORLD.getRank();
    try (Arena confined = Arena.ofConfined();
        Arena shared = Arena.ofShared()) {
      Object[] buffers = {
        MPI.newByteBuffer(MAX_BYTES), confined.allocate(MAX_BYTES, 8), shared.allocate(MAX_BYTES, 8)
      };
      int[] ending = {0};
      for (long round = 0; ending[0] == 0; round++) {
        int bytes = LENGTHS[(int) (round % LENGTHS.length)];
        swap(buffers[(int) (round % 3)], buffers[(int) ((round + 1) % 3)], bytes, peer, round);
        swapScattered(peer, round);
        if (round % 15 == 14) {
          ending[0] = new File(args[0], "end").exists() ? 1 : 0;
          WORLD.allReduce(ending, 1, MPI.INT, MPI.MIN);
        }
        if (round == 15) {
          System.out.println("under way");
        }
      }
    }
    closeInTheMiddle(peer);
    System.out.println("intact");
    MPI.Finalize();
  }

  private static void swap(Object out, Object in, int bytes, int peer, long round) {
    for (int at = 0; at < bytes; at += STAMP_EVERY_BYTES) {
      memoryOf(out).set(JAVA_LONG, at, stamp(round, WORLD.getRank(), at));
    }
    int longs = 1 + (int) (round % MAX_SMALL_LONGS);
    long[][] small = new long[BURST][longs];
    Request[] requests = new Request[2 * BURST + 2];
    requests[2 * BURST] = WORLD.iRecv(in, bytes, MPI.BYTE, peer, 0);
    for (int i = 0; i < BURST; i++) {
      requests[i] = WORLD.iRecv(small[i], longs, MPI.LONG, peer, 1);
      long[] values = new long[longs];
      Arrays.fill(values, round + i);
      requests[BURST + i] = WORLD.iSend(values, longs, MPI.LONG, peer, 1);
    }
    requests[2 * BURST + 1] = WORLD.iSend(out, bytes, MPI.BYTE, peer, 0);
    Request.waitAll(requests);
    for (int at = 0; at < bytes; at += STAMP_EVERY_BYTES) {
      memoryOf(out).set(JAVA_LONG, at, -1);
      require(memoryOf(in).get(JAVA_LONG, at) == stamp(round, peer, at), round);
    }
    for (int i = 0; i < BURST; i++) {
      require(small[i][0] == round + i && small[i][longs - 1] == round + i, round);
    }
  }

  private static void swapScattered(int peer, long round) {
    long[] out = new long[2 * SCATTERED_LONGS];
    for (int at = 0; at < out.length; at++) {
      out[at] = stamp(round, 1 - peer, at);
    }
    long[] in = new long[SCATTERED_LONGS];
    Datatype type = Datatype.createVector(SCATTERED_LONGS, 1, 2, MPI.LONG);
    type.commit();
    WORLD.sendRecv(out, 1, type, peer, 3, in, in.length, MPI.LONG, peer, 3);
    type.free();
    for (int at = 0; at < in.length; at++) {
      require(in[at] == stamp(round, peer, 2 * at), round);
    }
  }

  /** Rank 0 closes the arena of a send that is under way. The message is eager, so it arrives. */
  private static void closeInTheMiddle(int peer) {
    int bytes = 256 << 10;
    WORLD.barrier();
    if (peer == 1) {
      Request request;
      try (Arena arena = Arena.ofConfined()) {
        request = WORLD.iSend(arena.allocate(bytes).fill((byte) 7), bytes, MPI.BYTE, peer, 2);
      }
      request.waitFor();
    } else {
      ByteBuffer in = MPI.newByteBuffer(bytes);
      WORLD.recv(in, bytes, MPI.BYTE, peer, 2);
      for (int at = 0; at < bytes; at++) {
        require(in.get(at) == 7, -1);
      }
    }
  }

  private static MemorySegment memoryOf(Object buffer) {
    return buffer instanceof ByteBuffer nio ? MemorySegment.ofBuffer(nio) : (MemorySegment) buffer;
  }

  private static long stamp(long round, int rank, int at) {
    return (2 * round + rank) << 32 | at;
  }

  private static void require(boolean intact, long round) {
    if (!intact) {
      throw new IllegalStateException("a message of round " + round + " arrived damaged");
    }
  }
}
