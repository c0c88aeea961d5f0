package io.dogear.itests.api;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Win;

/**
 * Each rank has a window over each kind of memory. Several threads of each rank add to every other
 * cell of the next rank's windows, from buffers of their own confined arenas, and fetch what was
 * there. The argument is the number of rounds.
 *
 * <p>Each addition is of 1 to all those cells, so each cell must hand out every number below the
 * count of additions exactly once.
 */
public final class WindowsOverAllMemory {
  private static final Intracomm WORLD = MPI.COMM_WORLD;
  private static final int THREADS = 3;
  private static final int ADDED_CELLS = 40_000;
  private static final int CELLS = 2 * ADDED_CELLS;
  private static final int BYTES = CELLS * Long.BYTES;

  private static final List<LongBuffer> memories = new ArrayList<>();
  private static final List<Win> windows = new ArrayList<>();
  private static final AtomicLong fetchedSum = new AtomicLong();

  private WindowsOverAllMemory() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    int rounds = Integer.parseInt(args[0]);
    makeWindows();
    windows.forEach(win -> win.lockAll(0));
    List<Thread> threads = new ArrayList<>();
    threads.add(Thread.ofVirtual().start(() -> add(rounds)));
    while (threads.size() < THREADS - 1) {
      threads.add(Thread.ofPlatform().start(() -> add(rounds)));
    }
    add(rounds);
    for (Thread thread : threads) {
      thread.join();
    }
    windows.forEach(Win::unlockAll);
    windows.forEach(Win::free);

    long additions = (long) THREADS * rounds;
    for (LongBuffer memory : memories) {
      Expect.equal(
          IntStream.range(0, CELLS).filter(i -> memory.get(i) != i % 2 * additions).count(), 0L);
    }
    Expect.equal(fetchedSum.get(), additions * (additions - 1) / 2 * ADDED_CELLS * windows.size());
    System.out.println("rank " + WORLD.getRank() + " passed");
    MPI.Finalize();
  }

  @SuppressWarnings("MustBeClosedChecker") // The arenas last as long as the program.
  private static void makeWindows() throws IOException {
    memories.add(LongBuffer.wrap(new long[CELLS + 5], 5, CELLS).slice());
    memories.add(longs(ByteBuffer.allocate(BYTES + 3).slice(3, BYTES)));
    memories.add(MPI.slice(MPI.newLongBuffer(CELLS + 1), 1));
    for (Arena arena : List.of(Arena.ofShared(), Arena.ofConfined(), Arena.ofAuto())) {
      memories.add(longs(arena.allocate(BYTES).asByteBuffer()));
    }
    Path path = Path.of("window-" + WORLD.getRank());
    try (FileChannel file = FileChannel.open(path, CREATE_NEW, READ, WRITE)) {
      memories.add(longs(file.map(FileChannel.MapMode.READ_WRITE, 0, BYTES)));
    }
    for (LongBuffer memory : memories) {
      windows.add(new Win(memory, CELLS, 1, MPI.INFO_NULL, WORLD));
    }
    windows.add(new Win(CELLS, 1, MPI.INFO_NULL, WORLD, MPI.newLongBuffer(0), Win.FLAVOR_SHARED));
    memories.add((LongBuffer) windows.getLast().getBuffer());
    windows.add(new Win(MPI.INFO_NULL, WORLD));
    memories.add(MPI.newLongBuffer(CELLS));
    windows.getLast().attach(memories.getLast(), CELLS);
    WORLD.barrier();
  }

  private static LongBuffer longs(ByteBuffer bytes) {
    return bytes.order(ByteOrder.nativeOrder()).asLongBuffer();
  }

  private static void add(int rounds) {
    int next = (WORLD.getRank() + 1) % WORLD.getSize();
    Datatype oddCells =
        Datatype.createIndexed(
            IntStream.range(0, ADDED_CELLS).map(_ -> 1).toArray(),
            IntStream.range(0, ADDED_CELLS).map(i -> 2 * i + 1).toArray(),
            MPI.LONG);
    oddCells.commit();
    try (Arena arena = Arena.ofConfined()) {
      LongBuffer ones = longs(arena.allocate(BYTES / 2).asByteBuffer());
      LongBuffer old = longs(arena.allocate(BYTES / 2).asByteBuffer());
      IntStream.range(0, ADDED_CELLS).forEach(i -> ones.put(i, 1));
      int count = ADDED_CELLS;
      for (int round = 0; round < rounds; round++) {
        for (Win win : windows) {
          if (round % 2 == 0) {
            win.getAccumulate(
                ones, count, MPI.LONG, old, count, MPI.LONG, next, 0, 1, oddCells, MPI.SUM);
            win.flush(next);
          } else {
            Request request =
                win.rGetAccumulate(
                    ones, count, MPI.LONG, old, count, MPI.LONG, next, 0, 1, oddCells, MPI.SUM);
            request.waitFor();
          }
          fetchedSum.addAndGet(IntStream.range(0, count).mapToLong(old::get).sum());
        }
      }
    }
  }
}
