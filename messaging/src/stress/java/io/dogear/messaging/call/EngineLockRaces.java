package io.dogear.messaging.call;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/**
 * The owner's entry without a fence, against each way in which another thread ends the bias. Every
 * thread that enters adds 1 to a counter, so an update is lost if two are inside at once.
 */
public final class EngineLockRaces {
  private EngineLockRaces() {}

  /** The result is whether the helper entered, and the counter. */
  @JCStressTest
  @Outcome(id = "0, 1", expect = ACCEPTABLE, desc = "The owner kept the helper out.")
  @Outcome(id = "1, 2", expect = ACCEPTABLE, desc = "They took turns.")
  @Outcome(expect = FORBIDDEN, desc = "Both were inside.")
  @State
  public static class InvitedHelper {
    private final Race race = new Race();

    @Actor
    public void owner() {
      race.runOwner();
    }

    @Actor
    public void helper(II_Result result) {
      race.startLate();
      race.lock.inviteHelper(EngineLock.CHECKPOINTS);
      if (race.lock.tryEnterAsHelper(EngineLock.CHECKPOINTS)) {
        result.r1 = 1;
        race.counter++;
        race.lock.dismissHelper(EngineLock.CHECKPOINTS);
        race.lock.exit();
      }
    }

    @Arbiter
    public void count(II_Result result) {
      result.r2 = race.counter;
    }
  }

  /** The result is whether the second thread entered, which it always does, and the counter. */
  @JCStressTest
  @Outcome(id = "1, 2", expect = ACCEPTABLE, desc = "They took turns.")
  @Outcome(expect = FORBIDDEN, desc = "Both were inside.")
  @State
  public static class SecondThread {
    private final Race race = new Race();

    @Actor
    public void owner() {
      race.runOwner();
    }

    @Actor
    public void second(II_Result result) {
      race.startLate();
      race.lock.enter();
      result.r1 = 1;
      race.counter++;
      race.lock.exit();
    }

    @Arbiter
    public void count(II_Result result) {
      result.r2 = race.counter;
    }
  }

  private static final class Race {
    /** Stores that miss the cache keep the owner's next store in its store buffer for longer. */
    private static final byte[] COLD = new byte[64 << 20];

    final EngineLock lock = new EngineLock();
    private final AtomicInteger arrived = new AtomicInteger();
    volatile int counter;

    /** Lines both threads up, since a handshake is so slow that the owner would run far ahead. */
    private void start() {
      arrived.incrementAndGet();
      for (int spins = 0; arrived.get() < 2; spins++) {
        if (spins > 10_000) {
          Thread.yield();
        }
      }
    }

    /** Starts some way behind the owner, so that some runs meet its store in the store buffer. */
    void startLate() {
      start();
      pause(ThreadLocalRandom.current().nextInt(32));
    }

    void runOwner() {
      lock.own();
      start();
      ThreadLocalRandom random = ThreadLocalRandom.current();
      for (int i = 0; i < 8; i++) {
        COLD[random.nextInt(COLD.length)] = 1;
      }
      lock.enter();
      int seen = counter;
      pause(64);
      counter = seen + 1;
      lock.exit();
    }

    private static void pause(int spins) {
      for (int i = 0; i < spins; i++) {
        Thread.onSpinWait();
      }
    }
  }
}
