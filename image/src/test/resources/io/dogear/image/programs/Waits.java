package p;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static p.Work.*;

import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

/** Scenarios on permits, interrupts and time-outs. */
class Waits {
  /** Each park is ended by exactly one unpark, which often comes first. */
  static long permits(Team team, int n) throws Exception {
    Thread[] pair = new Thread[2];
    AtomicInteger turn = new AtomicInteger();
    // The JDK's own sleep and yield may give a virtual thread a permit.
    return (team == Team.VIRTUAL ? Team.PLAIN : team).sum(pair, member -> {
      long sum = 0;
      for (int i = member; i < n; i += 2) {
        if (i > 0) LockSupport.park();
        check(turn.getAndIncrement() == i, "park returned without an unpark");
        LockSupport.unpark(pair[1 - member]);
        Thread.sleep(1);
        sum += item(i);
      }
      return sum;
    });
  }

  /** One thread interrupts another once for each item, wherever that thread is. */
  static long interrupts(Team team, int n) throws Exception {
    Thread[] pair = new Thread[2];
    AtomicInteger seen = new AtomicInteger(), sent = new AtomicInteger();
    Lock taken = new ReentrantLock();
    taken.lock();
    return team.sum(pair, member -> {
      long sum = 0;
      for (int i = 0; i < n; i++) {
        if (member == 0) {
          sum += item(i);
          pair[1].interrupt();
          // The other thread keeps the interrupt pending until it has read this.
          Thread.sleep(i % 4 == 0 ? 3 : 0);
          sent.incrementAndGet();
          while (seen.get() <= i) Thread.sleep(1);
          continue;
        }
        try {
          // Virtual threads that yield for ever can starve all others.
          for (int k = 0; i % 4 == 0 && k < 5000 && sent.get() <= i; k++) Thread.yield();
          switch (i % 7) {
            case 0 -> Thread.sleep(3_600_000);
            case 1 -> { synchronized (seen) { seen.wait(); } }
            case 2 -> pair[0].join();
            case 3 -> new LinkedBlockingQueue<>().take();
            case 4 -> taken.lockInterruptibly();
            case 5 -> new CompletableFuture<>().get();
            default -> { while (!Thread.interrupted()) LockSupport.park(); throw new InterruptedException(); }
          }
          check(false, "wait " + i % 7 + " returned without an interrupt");
        } catch (InterruptedException expected) {
          check(!Thread.currentThread().isInterrupted(), "one interrupt came twice");
          // An interrupt that is still being delivered could wake the next wait, on any JVM.
          while (sent.get() <= i) Thread.sleep(1);
          seen.incrementAndGet();
        }
      }
      return sum;
    });
  }

  /** Nothing ends these waits but their time. The clock does not count the time between two runs. */
  static long timeOuts(Team team, int n) throws Exception {
    Lock taken = new ReentrantLock();
    taken.lock();
    Thread parent = Thread.currentThread();
    // A slow restore uses up a short time-out, and would so hide that it has ended early.
    long timeout = n % 3 == 0 ? 250 : 25;
    return team.sum(6, member -> {
      long sum = 0;
      for (int i = member; i < n; i += 6) {
        sum += item(i);
        if (i >= 18) continue;
        long start = System.nanoTime();
        try {
          check(!waitInVain(i, timeout, taken, parent), "timed wait " + i + " succeeded");
        } catch (TimeoutException expected) {
          // That is how some of them say no.
        }
        long millis = (System.nanoTime() - start) / 1_000_000;
        check(millis >= timeout, "timed wait " + i + " ended after " + millis + " ms");
      }
      return sum;
    });
  }

  private static boolean waitInVain(int kind, long timeout, Lock taken, Thread parent) throws Exception {
    switch (kind) {
      case 0: Thread.sleep(timeout); return false;
      case 1: Object monitor = new Object(); synchronized (monitor) { monitor.wait(timeout); } return false;
      case 2: return parent.join(java.time.Duration.ofMillis(timeout));
      case 3: return taken.tryLock(timeout, MILLISECONDS);
      case 4: return new CountDownLatch(1).await(timeout, MILLISECONDS);
      case 5: return new Semaphore(0).tryAcquire(timeout, MILLISECONDS);
      case 6: return new ArrayBlockingQueue<>(1).poll(timeout, MILLISECONDS) != null;
      case 7: return new SynchronousQueue<>().offer(1, timeout, MILLISECONDS);
      case 8: return new LinkedTransferQueue<>().tryTransfer(1, timeout, MILLISECONDS);
      case 9: return new FutureTask<>(() -> true).get(timeout, MILLISECONDS);
      case 10: return new CompletableFuture<Boolean>().get(timeout, MILLISECONDS);
      case 11: return new Exchanger<Boolean>().exchange(true, timeout, MILLISECONDS);
      case 12: return new Phaser(1).awaitAdvanceInterruptibly(0, timeout, MILLISECONDS) > 0;
      case 13: return new CyclicBarrier(2).await(timeout, MILLISECONDS) >= 0;
      case 14: StampedLock lock = new StampedLock(); lock.writeLock(); return lock.tryReadLock(timeout, MILLISECONDS) != 0;
      case 15: return ForkJoinTask.adapt(() -> true).get(timeout, MILLISECONDS);
      case 16: return Executors.newCachedThreadPool().awaitTermination(timeout, MILLISECONDS);
      default: Lock own = new ReentrantLock(); own.lock(); return own.newCondition().await(timeout, MILLISECONDS);
    }
  }
}
