package io.dogear.examples;

import java.nio.LongBuffer;
import mpi.MPI;
import mpi.Win;

/**
 * Counts primes with no master. Rank 0 has a counter in a window, and each rank takes the next
 * range of numbers from it with an atomic fetch-and-add. Rank 0 takes ranges too, since its window
 * is served while it computes. Each rank puts its counts into rank 0's window.
 *
 * <p>Usage: {@code WorkQueue [RANGES [NUMBERS_PER_RANGE]]}
 */
public final class WorkQueue {
  private static final int OWNER = 0;

  // Where things are in the owner's window.
  private static final int NEXT_RANGE = 0;
  private static final int FIRST_COUNT = 1;

  private WorkQueue() {}

  /** Runs one rank. */
  public static void main(String[] args) {
    MPI.Init(args);
    int ranges = args.length > 0 ? Integer.parseInt(args[0]) : 200;
    long width = args.length > 1 ? Long.parseLong(args[1]) : 500_000;
    boolean owns = MPI.COMM_WORLD.getRank() == OWNER;
    LongBuffer memory = MPI.newLongBuffer(owns ? FIRST_COUNT + ranges : 0);
    Win window = new Win(memory, memory.capacity(), 1, MPI.INFO_NULL, MPI.COMM_WORLD);

    LongBuffer one = MPI.newLongBuffer(1).put(0, 1);
    LongBuffer taken = MPI.newLongBuffer(1);
    LongBuffer count = MPI.newLongBuffer(1);
    window.lock(MPI.LOCK_SHARED, OWNER, 0);
    while (true) {
      window.fetchAndOp(one, taken, MPI.LONG, OWNER, NEXT_RANGE, MPI.SUM);
      // The flush also completes the last put, so its buffer may be used again.
      window.flush(OWNER);
      int range = (int) taken.get(0);
      if (range >= ranges) {
        break;
      }
      count.put(0, countPrimes(range * width, (range + 1) * width));
      window.put(count, 1, MPI.LONG, OWNER, FIRST_COUNT + range, 1, MPI.LONG);
    }
    window.unlock(OWNER);
    window.free();

    if (owns) {
      long primes = 0;
      for (int range = 0; range < ranges; range++) {
        primes += memory.get(FIRST_COUNT + range);
      }
      System.out.println("there are " + primes + " primes below " + ranges * width);
    }
    MPI.Finalize();
  }

  private static long countPrimes(long from, long to) {
    long primes = 0;
    for (long number = Math.max(2, from); number < to; number++) {
      long divisor = 2;
      while (divisor * divisor <= number && number % divisor != 0) {
        divisor++;
      }
      primes += divisor * divisor > number ? 1 : 0;
    }
    return primes;
  }
}
