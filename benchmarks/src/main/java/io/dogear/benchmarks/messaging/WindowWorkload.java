package io.dogear.benchmarks.messaging;

import java.nio.ByteBuffer;
import mpi.Datatype;
import mpi.MPI;
import mpi.Win;

/** A one-sided case: in each epoch, rank 0 makes one access to rank 1's window. */
final class WindowWorkload {
  private static final int TARGET = 1;

  private final Win window;
  private final int count;
  private final Datatype type;
  private final ByteBuffer out;
  private final ByteBuffer in;

  /** With all ranks: exposes a buffer, with the same calls as {@code peer.c}. */
  WindowWorkload(int count, Datatype type, ByteBuffer out, ByteBuffer in, ByteBuffer exposed) {
    this.window = new Win(exposed, exposed.capacity(), 1, MPI.INFO_NULL, MPI.COMM_WORLD);
    this.count = count;
    this.type = type;
    this.out = out;
    this.in = in;
  }

  void put() {
    window.put(out, count, type, TARGET, 0, count, type);
  }

  void get() {
    window.get(in, count, type, TARGET, 0, count, type);
  }

  void accumulate() {
    window.accumulate(out, count, type, TARGET, 0, count, type, MPI.SUM);
  }

  /** {@code fetchAndOp} takes one item, and {@code getAccumulate} is the same for more. */
  void fetchAndOp() {
    if (count == 1) {
      window.fetchAndOp(out, in, type, TARGET, 0, MPI.SUM);
    } else {
      window.getAccumulate(out, count, type, in, count, type, TARGET, 0, count, type, MPI.SUM);
    }
  }

  /** An epoch that one fence ends, which also opens the next. */
  Runnable fenced(Runnable access) {
    window.fence(0);
    boolean isOrigin = MPI.COMM_WORLD.getRank() != TARGET;
    return () -> {
      if (isOrigin) {
        access.run();
      }
      window.fence(0);
    };
  }

  /** An epoch under the exclusive lock. The target goes on, and waits in the next collective. */
  Runnable locked(Runnable access) {
    if (MPI.COMM_WORLD.getRank() == TARGET) {
      return () -> {};
    }
    return () -> {
      window.lock(MPI.LOCK_EXCLUSIVE, TARGET, 0);
      access.run();
      window.unlock(TARGET);
    };
  }

  void free() {
    window.free();
  }
}
