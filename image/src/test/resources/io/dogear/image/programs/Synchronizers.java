package p;

import static p.Work.*;

import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

/** Scenarios on the locks, synchronisers and queues of java.util.concurrent. */
class Synchronizers {
  /** A condition of ReentrantLock never wakes needlessly, so these waits have no loop. */
  static long conditions(Team team, int n) throws Exception {
    ReentrantLock lock = new ReentrantLock(n % 2 == 0);
    Condition changed = lock.newCondition();
    long[] slot = {0};
    return team.sum(2, member -> {
      long sum = 0;
      for (int i = 0; i < n; i++) {
        lock.lock();
        lock.lock();
        if ((slot[0] != 0) == (member == 0)) changed.await();
        check((slot[0] != 0) != (member == 0) && lock.getHoldCount() == 2, "await returned wrongly");
        changed.signal();
        sum += slot[0];
        slot[0] = member == 0 ? item(i) : 0;
        lock.unlock();
        lock.unlock();
      }
      return sum;
    });
  }

  static long readWrite(Team team, int n) throws Exception {
    return guarded(team, n, new ReentrantReadWriteLock(n % 2 == 0));
  }

  static long stamped(Team team, int n) throws Exception {
    return guarded(team, n, new StampedLock().asReadWriteLock());
  }

  private static long guarded(Team team, int n, ReadWriteLock lock) throws Exception {
    long[] twins = {0, 0};
    team.sum(4, member -> {
      for (int i = member % 2; i < n; i += 2) {
        Lock side = member < 2 ? lock.writeLock() : lock.readLock();
        side.lock();
        long before = twins[0];
        if (member < 2) twins[0] = -1;
        long value = item(i);
        check(twins[1] == before, "a writer was not alone");
        if (member < 2) twins[0] = twins[1] = before + value;
        side.unlock();
      }
      return 0;
    });
    return twins[0];
  }

  static long semaphore(Team team, int n) throws Exception {
    Semaphore permits = new Semaphore(2, n % 2 == 0);
    AtomicInteger inside = new AtomicInteger(), next = new AtomicInteger();
    LongAdder sum = new LongAdder();
    team.sum(4, member -> {
      for (int i; (i = next.getAndIncrement()) < n; permits.release()) {
        permits.acquire();
        check(inside.incrementAndGet() <= 2, "a semaphore gained a permit");
        sum.add(item(i));
        inside.decrementAndGet();
      }
      return 0;
    });
    check(permits.availablePermits() == 2, "a semaphore lost a permit");
    return sum.sum();
  }

  static long latches(Team team, int n) throws Exception {
    CountDownLatch[] done = new CountDownLatch[n + 1];
    java.util.Arrays.setAll(done, i -> new CountDownLatch(Math.min(i, 1)));
    long[] sum = {0};
    team.sum(3, member -> {
      for (int i = member; i < n; i += 3) {
        done[i].await();
        sum[0] += item(i);
        done[i + 1].countDown();
      }
      return 0;
    });
    return sum[0];
  }

  static long barrier(Team team, int n) throws Exception {
    long[] parts = new long[4];
    CyclicBarrier barrier = new CyclicBarrier(3, () -> parts[3] += parts[0] + item(0) * parts[1] + parts[2]);
    team.sum(3, member -> {
      for (int i = member; i - member < n; i += 3) {
        parts[member] = i < n ? item(i) : 0;
        barrier.await();
      }
      return 0;
    });
    return parts[3];
  }

  static long phaser(Team team, int n) throws Exception {
    Phaser phaser = new Phaser(3);
    return team.sum(3, member -> {
      long sum = 0;
      for (int i = member; i < n; i += 3) {
        sum += item(i);
        check(phaser.arriveAndAwaitAdvance() == i / 3 + 1, "a phaser skipped a phase");
      }
      phaser.arriveAndDeregister();
      return sum;
    });
  }

  static long exchanger(Team team, int n) throws Exception {
    Exchanger<Long> exchanger = new Exchanger<>();
    return team.sum(2, member -> {
      long sum = 0;
      for (int i = 0; i < n; i++) sum += exchanger.exchange(i % 2 == member ? item(i) : 0);
      return sum;
    });
  }

  /** Items pass in order through a queue of each kind. */
  static long queues(Team team, int n) throws Exception {
    var queues = java.util.List.<BlockingQueue<Integer>>of(
        new ArrayBlockingQueue<>(2), new SynchronousQueue<>(n % 2 == 0), new LinkedBlockingQueue<>(1),
        new LinkedTransferQueue<>(), new PriorityBlockingQueue<>(), new LinkedBlockingDeque<>(3));
    return team.sum(queues.size() + 1, stage -> {
      long sum = 0;
      for (int i = 0; i < n; i++) {
        check(stage == 0 || queues.get(stage - 1).take() == i, "a queue lost or repeated an item");
        if (i % (queues.size() + 1) == stage) sum += item(i);
        if (stage < queues.size()) queues.get(stage).put(i);
      }
      return sum;
    });
  }

  /** Threads block on the bins of a map, whose owner is inside the program's function. */
  static long concurrentMap(Team team, int n) throws Exception {
    ConcurrentHashMap<Integer, Long> sums = new ConcurrentHashMap<>(java.util.Map.of(0, 0L, 1, 0L));
    team.sum(3, member -> {
      for (int i = member; i < n; i += 3) {
        int index = i;
        sums.compute(i % 2, (key, sum) -> sum + item(index));
      }
      return 0;
    });
    return sums.get(0) + sums.get(1);
  }
}
