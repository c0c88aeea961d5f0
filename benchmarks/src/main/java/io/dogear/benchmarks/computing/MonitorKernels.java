package io.dogear.benchmarks.computing;

import java.util.function.DoubleSupplier;

/** Kernels that use monitors: a poll follows each entry, and Dogear keeps the wait sets. */
final class MonitorKernels {
  private static final class Account {
    private long balance;

    synchronized void deposit(long amount) {
      balance += amount;
    }

    long withdrawAll() {
      synchronized (this) {
        long all = balance;
        balance = 0;
        return all;
      }
    }
  }

  /** Two threads take turns, of which the first has the even ones. */
  private static final class Turns {
    private long turn;

    synchronized long take(int parity) {
      try {
        while (turn % 2 != parity) {
          wait();
        }
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
      notifyAll();
      return turn++;
    }
  }

  private MonitorKernels() {}

  /** A synchronized method and a synchronized block on one thread. */
  static DoubleSupplier uncontended() {
    Account account = new Account();
    return () -> {
      long total = 0;
      for (int i = 0; i < 100_000; i++) {
        account.deposit(i);
        total += account.withdrawAll();
      }
      return (double) total;
    };
  }

  /** Hand-overs to a daemon thread and back, with no work in between. */
  static DoubleSupplier handOver() {
    Turns turns = new Turns();
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              while (true) {
                turns.take(1);
              }
            });
    return () -> {
      long first = turns.take(0);
      long last = first;
      for (int i = 0; i < 200; i++) {
        last = turns.take(0);
      }
      return (double) (last - first);
    };
  }
}
