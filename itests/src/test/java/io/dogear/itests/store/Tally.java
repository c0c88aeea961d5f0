package io.dogear.itests.store;

import io.dogear.itests.CallsOnly;
import java.io.File;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import mpi.MPI;
import mpi.Request;

/**
 * Two ranks swap digests of a large table that changes little, and print them. A round is four MPI
 * calls, and in the second a message is in flight.
 *
 * <p>With the argument "sleep" or "spin", rank 1 waits before the last round until the file {@link
 * #GATE} exists: in calls at which it can be saved, or in none.
 */
public final class Tally {
  static final String GATE = "go";
  static final String WAITING = "waiting";
  static final int TABLE_BYTES = 400_000;

  private static final int ROUNDS = 6;

  private final long[] table;
  private long digest;

  private Tally(int rank) {
    table = new Random(rank).longs(TABLE_BYTES / Long.BYTES).toArray();
  }

  public static void main(String[] args) throws InterruptedException {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    Tally tally = new Tally(rank);
    for (int round = 1; round <= ROUNDS; round++) {
      if (round == ROUNDS && rank == 1 && args.length > 0) {
        awaitGate(args[0].equals("spin"));
      }
      Request send = MPI.COMM_WORLD.iSend(new long[] {tally.digest}, 1, MPI.LONG, 1 - rank, round);
      Thread.sleep(1);
      long[] received = new long[1];
      MPI.COMM_WORLD.recv(received, 1, MPI.LONG, 1 - rank, round);
      send.waitFor();
      System.out.print(tally.advance(round, received[0]));
    }
    MPI.Finalize();
  }

  private static void awaitGate(boolean spin) throws InterruptedException {
    if (spin) {
      CallsOnly.register();
    }
    System.err.println(WAITING);
    while (!new File(GATE).exists()) {
      if (spin) {
        LockSupport.parkNanos(20_000_000);
      } else {
        Thread.sleep(20);
      }
    }
  }

  private String advance(int round, long received) {
    table[round] += received;
    for (long value : table) {
      digest = 31 * digest + value;
    }
    return round + " " + digest + "\n";
  }

  /** The step of {@code --at} for a checkpoint in the middle of a round. */
  static String at(int round) {
    return "0:" + (4 * round - 2);
  }

  /** What each rank prints in an unbroken run. */
  static List<String> expected() {
    Tally first = new Tally(0);
    Tally second = new Tally(1);
    StringBuilder firstText = new StringBuilder();
    StringBuilder secondText = new StringBuilder();
    for (int round = 1; round <= ROUNDS; round++) {
      long sent = first.digest;
      firstText.append(first.advance(round, second.digest));
      secondText.append(second.advance(round, sent));
    }
    return List.of(firstText.toString(), secondText.toString());
  }
}
