package io.dogear.itests.api;

import java.lang.foreign.Arena;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.IntBuffer;
import java.util.concurrent.locks.LockSupport;
import mpi.Datatype;
import mpi.Group;
import mpi.Info;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Request;
import mpi.UserFunction;
import mpi.Win;

/** Uses every method of {@link Win} on three ranks, and checks each result and each error. */
public final class WindowTour {
  private static final Intracomm WORLD = MPI.COMM_WORLD;
  private static final int CELLS = 12;

  private static int rank;
  private static int next;
  private static int previous;

  private WindowTour() {}

  public static void main(String[] args) {
    MPI.Init(args);
    rank = WORLD.getRank();
    next = (rank + 1) % 3;
    previous = (rank + 2) % 3;
    IntBuffer memory = MPI.newIntBuffer(CELLS);
    Win win = new Win(memory, CELLS, 1, MPI.INFO_NULL, WORLD);
    describe(win);
    win.setErrhandler(MPI.ERRORS_RETURN);
    derivedTypes(win, memory);
    groups(win, memory);
    atomics(win, memory);
    badAccesses(win, memory);
    badEpochs(win);
    win.free();
    WORLD.setErrhandler(MPI.ERRORS_RETURN);
    Expect.error(MPI.ERR_WIN, "was freed", () -> win.fence(0));
    badCreations();
    allocated();
    dynamic();
    confined();
    System.out.println("rank " + rank + " passed");
    MPI.Finalize();
  }

  private static IntBuffer ints(int... values) {
    return MPI.newIntBuffer(values.length).put(0, values);
  }

  private static int[] contents(IntBuffer buffer) {
    int[] values = new int[buffer.capacity()];
    buffer.get(0, values);
    return values;
  }

  private static Datatype everyOther(int count) {
    Datatype type = Datatype.createVector(count, 1, 2, MPI.INT);
    type.commit();
    return type;
  }

  private static void describe(Win win) {
    Expect.equal(win.getErrhandler(), MPI.ERRORS_ARE_FATAL);
    Expect.equal(Group.compare(win.getGroup(), WORLD.getGroup()), MPI.IDENT);
    Expect.equal(win.getAttr(MPI.WIN_SIZE), 4 * CELLS);
    Expect.equal(win.getAttr(MPI.WIN_DISP_UNIT), 4);
    int key = Win.createKeyval();
    win.setAttr(key, "kept");
    win.setName("cells");
    Info hints = new Info();
    hints.set("accumulate_ordering", "none");
    win.setInfo(hints);
    win.fence(0);
    Expect.equal(win.getAttr(key), "kept");
    Expect.equal(win.getName(), "cells");
    Expect.equal(win.getInfo().get("accumulate_ordering"), "none");
    win.deleteAttr(key);
    Expect.equal(win.getAttr(key), null);
    Win.freeKeyval(key);
  }

  private static void derivedTypes(Win win, IntBuffer memory) {
    win.put(ints(rank, 9, 10 + rank, 9, 20 + rank), 1, everyOther(3), next, 0, 3, MPI.INT);
    win.accumulate(IntBuffer.wrap(new int[] {1, 2}), 2, MPI.INT, 0, 4, 1, everyOther(2), MPI.SUM);
    win.accumulate(ints(rank % 2, rank), 1, MPI.INT2, 0, 8, 1, MPI.INT2, MPI.MAXLOC);
    win.fence(0);
    int owned = rank == 0 ? 1 : 0;
    Expect.ints(
        contents(memory),
        new int[] {
          previous, 10 + previous, 20 + previous, 0, 3 * owned, 0, 6 * owned, 0, owned, owned, 0, 0
        });
    IntBuffer fetched = ints(-1, -1, -1);
    win.get(fetched, 1, everyOther(2), 0, 4, 1, everyOther(2));
    win.fence(MPI.MODE_NOSUCCEED);
    Expect.ints(contents(fetched), 3, -1, 6);
  }

  private static void groups(Win win, IntBuffer memory) {
    for (int round = 0; round < 2; round++) {
      win.post(WORLD.getGroup().incl(new int[] {previous}), 0);
      win.start(WORLD.getGroup().incl(new int[] {next}), 0);
      win.put(ints(100 * round + rank), 1, MPI.INT, next, 3, 1, MPI.INT);
      Expect.error(
          MPI.ERR_RMA_SYNC,
          "no access epoch to rank " + previous,
          () -> win.put(ints(1), 1, MPI.INT, previous, 3, 1, MPI.INT));
      win.complete();
      if (round == 0) {
        win.waitFor();
      } else {
        // A barrier first, so that the number of calls does not depend on timing by much.
        WORLD.barrier();
        while (!win.test()) {
          Thread.onSpinWait();
        }
      }
      Expect.equal(memory.get(3), 100 * round + previous);
    }
  }

  private static void atomics(Win win, IntBuffer memory) {
    IntBuffer old = ints(-1);
    IntBuffer ticket = ints(-1);
    win.lockAll(0);
    win.compareAndSwap(ints(1 + rank), ints(0), old, MPI.INT, 1, 10);
    win.fetchAndOp(ints(1), ticket, MPI.INT, 1, 11, MPI.SUM);
    win.flushLocalAll();
    win.unlockAll();
    int[] sums = {old.get(0) == 0 ? 1 : 0, 1 << ticket.get(0)};
    WORLD.allReduce(sums, 2, MPI.INT, MPI.SUM);
    Expect.ints(sums, 1, 0b111);

    win.lock(MPI.LOCK_EXCLUSIVE, next, 0);
    win.rPut(ints(5), 1, MPI.INT, next, 7, 1, MPI.INT).waitFor();
    win.flush(next);
    Request.waitAll(
        new Request[] {
          win.rAccumulate(ints(3), 1, MPI.INT, next, 7, 1, MPI.INT, MPI.PROD),
          win.rGetAccumulate(ints(2), 1, MPI.INT, old, 1, MPI.INT, next, 7, 1, MPI.INT, MPI.SUM),
          win.rGet(ticket, 1, MPI.INT, MPI.PROC_NULL, 0, 1, MPI.INT)
        });
    win.getAccumulate(null, 0, null, ticket, 1, MPI.INT, next, 7, 1, MPI.INT, MPI.NO_OP);
    win.flushLocal(next);
    Expect.ints(new int[] {old.get(0), ticket.get(0)}, 15, 17);
    win.flushAll();
    win.unlock(next);
    WORLD.barrier();
    win.sync();
    Expect.equal(memory.get(7), 17);
  }

  private static void badAccesses(Win win, IntBuffer memory) {
    int[] before = contents(memory);
    IntBuffer data = ints(7, 7, 7);
    Op own = new Op(new UserFunction() {}, true);
    win.fence(0);
    Expect.error(
        MPI.ERR_RMA_RANGE,
        "the put of 3 x INT at bytes 40 to 51 lies outside rank 0's window, which has 48 bytes",
        () -> win.put(data, 3, MPI.INT, 0, 10, 3, MPI.INT));
    Expect.error(
        MPI.ERR_RMA_RANGE,
        "bytes 32 to 51",
        () -> win.accumulate(data, 3, MPI.INT, 0, 8, 1, everyOther(3), MPI.SUM));
    Datatype backwards = Datatype.createVector(2, 1, -1, MPI.INT);
    backwards.commit();
    Expect.error(
        MPI.ERR_RMA_RANGE, "bytes -4 to 3", () -> win.get(data, 2, MPI.INT, 0, 0, 1, backwards));
    Expect.error(MPI.ERR_DISP, "-1", () -> win.put(data, 1, MPI.INT, 0, -1, 1, MPI.INT));
    Expect.error(MPI.ERR_RANK, "no rank 3", () -> win.put(data, 1, MPI.INT, 3, 0, 1, MPI.INT));
    Expect.error(MPI.ERR_COUNT, "negative", () -> win.put(data, 1, MPI.INT, 0, 0, -1, MPI.INT));
    Expect.error(MPI.ERR_BUFFER, "too small", () -> win.put(data, 4, MPI.INT, 0, 0, 4, MPI.INT));
    Expect.error(MPI.ERR_TRUNCATE, "do not fit", () -> win.get(data, 1, MPI.INT, 0, 0, 2, MPI.INT));
    Expect.error(MPI.ERR_TYPE, "not match", () -> win.put(data, 1, MPI.INT, 0, 0, 1, MPI.FLOAT));
    Expect.error(
        MPI.ERR_OP, "predefined", () -> win.accumulate(data, 1, MPI.INT, 0, 0, 1, MPI.INT, own));
    Expect.error(
        MPI.ERR_OP,
        "not defined",
        () -> win.accumulate(data, 1, MPI.FLOAT, 0, 0, 1, MPI.FLOAT, MPI.BOR));
    win.fence(MPI.MODE_NOSUCCEED);
    Expect.ints(contents(memory), before);
    Expect.ints(contents(data), 7, 7, 7);
  }

  private static void badEpochs(Win win) {
    Expect.error(
        MPI.ERR_RMA_SYNC, "no access epoch", () -> win.put(ints(1), 1, MPI.INT, 0, 0, 1, MPI.INT));
    Expect.error(MPI.ERR_RMA_SYNC, "holds no lock", () -> win.unlock(0));
    Expect.error(MPI.ERR_RMA_SYNC, "needs a lock", win::flushAll);
    Expect.error(MPI.ERR_RMA_SYNC, "without start", win::complete);
    Expect.error(MPI.ERR_RMA_SYNC, "post has not", win::waitFor);
    Expect.error(MPI.ERR_ASSERT, "0 is always right", () -> win.fence(MPI.MODE_NOCHECK));
    Expect.error(MPI.ERR_LOCKTYPE, "not 0", () -> win.lock(0, 0, 0));
    win.lock(MPI.LOCK_SHARED, 1, 0);
    String holds = "holds a shared lock on rank 1's window";
    Expect.error(MPI.ERR_RMA_SYNC, holds, () -> win.lock(MPI.LOCK_SHARED, 1, 0));
    Expect.error(MPI.ERR_RMA_SYNC, holds, () -> win.fence(0));
    Expect.error(MPI.ERR_RMA_FLAVOR, "dynamic", () -> win.attach(ints(1), 1));
    win.unlock(1);
  }

  /** A rank whose own arguments are right gets the error too, and does not wait for ever. */
  private static void badCreations() {
    Expect.error(
        MPI.ERR_SIZE, "MPI_ERR_SIZE", () -> new Win(ints(1), rank == 1 ? -1 : 1, 1, null, WORLD));
    Expect.error(
        MPI.ERR_BUFFER, "read-only", () -> new Win(ints(1).asReadOnlyBuffer(), 1, 1, null, WORLD));
  }

  private static void allocated() {
    Win win = new Win(4, 2, MPI.INFO_NULL, WORLD, MPI.newCharBuffer(0), Win.FLAVOR_PRIVATE);
    win.fence(0);
    win.put(CharBuffer.wrap(("r" + rank).toCharArray()), 2, MPI.CHAR, next, 1, 2, MPI.CHAR);
    win.fence(0);
    Expect.equal(win.getBuffer().toString(), "\0\0r" + previous);
    win.free();
  }

  private static void dynamic() {
    Win win = new Win(MPI.INFO_NULL, WORLD);
    win.setErrhandler(MPI.ERRORS_RETURN);
    IntBuffer first = ints(0, 0);
    IntBuffer second = ints(0, 0, 0);
    win.attach(first, 2);
    win.attach(second, 3);
    Expect.equal(win.displacementOf(second), 8);
    win.fence(0);
    win.put(ints(rank, rank + 1), 2, MPI.INT, next, 12, 2, MPI.INT);
    win.put(ints(9, 9), 2, MPI.INT, next, 4, 2, MPI.INT);
    Expect.error(MPI.ERR_RMA_RANGE, "bytes 4 to 11 did not lie inside", () -> win.fence(0));
    Expect.ints(contents(first), 0, 0);
    Expect.ints(contents(second), 0, previous, previous + 1);
    win.detach(first);
    Expect.error(MPI.ERR_BASE, "not attached", () -> win.detach(first));
    win.fence(0);
    Request stray = win.rGet(ints(0), 1, MPI.INT, next, 0, 1, MPI.INT);
    Expect.error(MPI.ERR_RMA_RANGE, "the get of 1 x INT", stray::waitFor);
    win.free();
  }

  /** The thread that serves a window is not the one that its memory is confined to. */
  private static void confined() {
    try (Arena arena = Arena.ofConfined()) {
      ByteBuffer memory = arena.allocate(8, 8).asByteBuffer().order(ByteOrder.nativeOrder());
      Win win = new Win(memory, 8, 1, MPI.INFO_NULL, WORLD);
      win.lock(MPI.LOCK_SHARED, next, 0);
      win.put(ints(1 + rank), 1, MPI.INT, next, 4, 1, MPI.INT);
      win.unlock(next);
      while (memory.getInt(4) == 0) {
        VarHandle.fullFence();
        LockSupport.parkNanos(100_000);
      }
      Expect.equal(memory.getInt(4), 1 + previous);
      win.free();
    }
  }
}
