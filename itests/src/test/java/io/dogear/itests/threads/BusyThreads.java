package io.dogear.itests.threads;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.Timer;
import java.util.TimerTask;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi.Intracomm;
import mpi.MPI;

/**
 * On two ranks: starts a thread for each of many ways of being busy, and returns from {@code main}.
 * After the {@link Intermission} a last thread prints their results.
 */
public final class BusyThreads {
  private static final Map<String, FutureTask<Object>> RESULTS = new TreeMap<>();
  private static final ReentrantReadWriteLock SHARED = new ReentrantReadWriteLock();
  private static final ScopedValue<String> UNIT = ScopedValue.newInstance();
  private static int rank;

  private BusyThreads() {}

  public static void main(String[] args) {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    rank = MPI.COMM_WORLD.getRank();
    start("arena", BusyThreads::confinedArena);
    start("children a", BusyThreads::children);
    start("children b", BusyThreads::children);
    start("computing", BusyThreads::computing);
    start("ended child", BusyThreads::endedChild);
    start("hash table", BusyThreads::hashTables);
    start("lines", BusyThreads::lines);
    start("proxy", BusyThreads::proxy);
    start("read lock a", () -> readLock(2));
    start("read lock b", () -> readLock(3));
    start("reference queue", BusyThreads::referenceQueue);
    start("task scope", () -> ScopedValue.where(UNIT, "kelvin").call(BusyThreads::taskScope));
    start("timer", BusyThreads::timer);
    for (int tag = 1; tag <= 2; tag++) {
      int own = tag;
      Intracomm comm = MPI.COMM_WORLD.dup();
      start("receive " + tag, () -> receive(own));
      start("reduce " + tag, () -> reduce(comm, own));
    }
    new Thread(BusyThreads::report, "reporter").start();
  }

  private static void start(String name, Callable<Object> work) {
    FutureTask<Object> task = new FutureTask<>(work);
    RESULTS.put(name, task);
    new Thread(task, name).start();
  }

  private static void report() {
    try {
      Intermission.run(RESULTS.size());
      for (Map.Entry<String, FutureTask<Object>> each : RESULTS.entrySet()) {
        System.out.println(each.getKey() + ": " + each.getValue().get());
      }
    } catch (Exception e) {
      e.printStackTrace();
      System.exit(3);
    }
    MPI.Finalize();
  }

  /** Rank 0 waits in the call, and rank 1 has yet to make it. */
  private static void letRankZeroWait() {
    if (rank == 0) {
      Intermission.arrive();
    } else {
      Intermission.hold();
    }
  }

  private static Object receive(int tag) {
    int[] value = {10 * tag * rank};
    letRankZeroWait();
    if (rank == 0) {
      MPI.COMM_WORLD.recv(value, 1, MPI.INT, 1, tag);
    } else {
      MPI.COMM_WORLD.send(value, 1, MPI.INT, 0, tag);
    }
    return value[0];
  }

  private static Object reduce(Intracomm comm, int factor) {
    int[] value = {factor * (rank + 1)};
    letRankZeroWait();
    comm.allReduce(value, 1, MPI.INT, MPI.SUM);
    return value[0];
  }

  /** Draws numbers in a stream for as long as it takes, and then checks them against a loop. */
  private static Object computing() {
    long[] state = {0, 0};
    Intermission.arrive();
    new SplittableRandom(1)
        .longs()
        .takeWhile(_ -> !Intermission.isOver())
        .forEach(
            value -> {
              state[0]++;
              state[1] = 31 * state[1] + value;
              if (state[0] % 1000 == 0) {
                LockSupport.parkNanos(1_000_000);
              }
            });
    SplittableRandom again = new SplittableRandom(1);
    long digest = 0;
    for (long i = 0; i < state[0]; i++) {
      digest = 31 * digest + again.nextLong();
    }
    return digest == state[1];
  }

  private static Object hashTables() {
    Map<Object, Integer> weights = new HashMap<>();
    IntStream.rangeClosed(1, 100).forEach(i -> weights.put(new Object(), i));
    Map<String, Integer> cache = new ConcurrentHashMap<>();
    int[] sum = {0};
    weights.forEach(
        (_, weight) ->
            sum[0] +=
                cache.computeIfAbsent(
                    "key " + weight,
                    _ -> {
                      if (weight == 50) {
                        Intermission.hold();
                      }
                      return weight;
                    }));
    return sum[0] + " " + cache.size() + " " + cache.get("key 50");
  }

  private static Object lines() throws IOException {
    Path file = Files.write(Path.of("lines-" + rank), List.of("one", "two", "three"));
    List<String> seen = new ArrayList<>();
    try (Stream<String> lines = Files.lines(file)) {
      lines.forEach(
          line -> {
            if (line.equals("two")) {
              Intermission.hold();
            }
            seen.add(line);
          });
    }
    return seen;
  }

  private static Object proxy() {
    IntSupplier target =
        new IntSupplier() {
          @Override
          public int getAsInt() {
            Intermission.hold();
            return 42;
          }
        };
    Object proxy =
        Proxy.newProxyInstance(
            BusyThreads.class.getClassLoader(),
            new Class<?>[] {IntSupplier.class},
            (_, method, arguments) -> method.invoke(target, arguments));
    return ((IntSupplier) proxy).getAsInt();
  }

  private static Object readLock(int holds) {
    for (int i = 0; i < holds; i++) {
      SHARED.readLock().lock();
    }
    Intermission.hold();
    int held = SHARED.getReadHoldCount();
    for (int i = 0; i < holds; i++) {
      SHARED.readLock().unlock();
    }
    return held;
  }

  /** The time for which the job is stopped does not bring a task nearer. */
  private static Object timer() {
    Timer timer = new Timer();
    TimerTask task =
        new TimerTask() {
          @Override
          public void run() {
            System.out.println("too early");
          }
        };
    timer.schedule(task, TimeUnit.HOURS.toMillis(1));
    long due = task.scheduledExecutionTime();
    Intermission.hold();
    timer.cancel();
    return task.scheduledExecutionTime() > due ? "put off" : "due as before";
  }

  private static Object referenceQueue() throws Exception {
    ReferenceQueue<Object> queue = new ReferenceQueue<>();
    Reference<Object> reference = new WeakReference<>(SHARED, queue);
    FutureTask<Object> removal = new FutureTask<>(queue::remove);
    Thread.ofPlatform().daemon().start(removal);
    Intermission.hold();
    return reference.enqueue() && reference.equals(removal.get());
  }

  private static Object confinedArena() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment cell = arena.allocateFrom(JAVA_LONG, 77);
      Intermission.hold();
      boolean open = cell.isAccessibleBy(new Thread(() -> {}));
      return cell.get(JAVA_LONG, 0) + (open ? " shared" : " confined");
    }
  }

  /** Task scopes are a preview feature, which only reflection reaches without a compiler flag. */
  private static Object taskScope() throws Exception {
    Class<?> type = Class.forName("java.util.concurrent.StructuredTaskScope");
    try (AutoCloseable scope = (AutoCloseable) type.getMethod("open").invoke(null)) {
      CompletableFuture<String> first = new CompletableFuture<>();
      Callable<Boolean> holding =
          () -> {
            Intermission.hold();
            return first.complete(UNIT.get());
          };
      Callable<String> waiting = () -> first.get() + " " + UNIT.get();
      Object second = type.getMethod("fork", Callable.class).invoke(scope, waiting);
      type.getMethod("fork", Callable.class).invoke(scope, holding);
      type.getMethod("join").invoke(scope);
      return ((Supplier<?>) second).get();
    }
  }

  /** Two threads do this out of step, so that a child is running at nearly every moment. */
  private static Object children() throws Exception {
    boolean right = true;
    for (int i = 0; i == 0 || !Intermission.isOver(); i++) {
      Process child = new ProcessBuilder("sh", "-c", "sleep 0.3; echo $0", "" + i).start();
      if (i == 0) {
        Intermission.arrive();
      }
      right &= new String(child.getInputStream().readAllBytes(), UTF_8).equals(i + "\n");
      right &= child.waitFor() == 0;
    }
    return right;
  }

  private static Object endedChild() throws Exception {
    Process child = new ProcessBuilder("sh", "-c", "echo unread; exit 5").start();
    child.waitFor();
    Intermission.hold();
    return child.inputReader().readLine() + " " + child.waitFor() + " " + child.isAlive();
  }
}
