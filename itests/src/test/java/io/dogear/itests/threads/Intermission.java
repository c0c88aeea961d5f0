package io.dogear.itests.threads;

import java.io.File;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/** Keeps a program's threads in the middle of their work until the test makes the file "go". */
final class Intermission {
  static final String FILE = "go";
  static final String BEGUN = "all threads are in place";

  private static final Semaphore ARRIVED = new Semaphore(0);
  private static volatile boolean over;

  private Intermission() {}

  /** Counts the calling thread as in place. */
  static void arrive() {
    ARRIVED.release();
  }

  /** Waits until one thread is in place, which {@link #run} then does not count. */
  static void awaitArrival() throws InterruptedException {
    ARRIVED.acquire();
  }

  static boolean isOver() {
    return over;
  }

  /** Stays here until the intermission is over. */
  static void hold() {
    arrive();
    while (!over) {
      LockSupport.parkNanos(20_000_000);
    }
  }

  /** Tells the test when so many threads are in place, and then waits for the file. */
  static void run(int threads) throws InterruptedException {
    ARRIVED.acquire(threads);
    System.err.println(BEGUN);
    while (!new File(FILE).exists()) {
      Thread.sleep(20);
    }
    over = true;
  }
}
