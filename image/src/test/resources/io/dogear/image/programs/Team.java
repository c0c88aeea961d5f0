package p;

import static p.Work.*;

import java.util.concurrent.*;

/** The kinds of thread that a scenario can run on. */
enum Team implements ThreadFactory {
  PLAIN, SUBCLASS, DAEMON, VIRTUAL;

  interface Member { long run(int index) throws Exception; }

  private static final InheritableThreadLocal<String> INHERITED = new InheritableThreadLocal<>();

  @Override
  public Thread newThread(Runnable task) {
    return switch (this) {
      case PLAIN -> Thread.ofPlatform().name("plain").priority(4).unstarted(task);
      case SUBCLASS -> new Thread(task, "subclass") { @Override public void run() { computed(0); super.run(); } };
      case DAEMON -> Thread.ofPlatform().name("daemon").daemon().unstarted(task);
      case VIRTUAL -> Thread.ofVirtual().name("virtual").unstarted(task);
    };
  }

  /** Runs each member on a thread of its own, and adds up their results. */
  long sum(int size, Member member) throws InterruptedException {
    return sum(new Thread[size], member);
  }

  /** The same, for members that must know each other's threads. All have started before any runs. */
  long sum(Thread[] threads, Member member) throws InterruptedException {
    long[] results = new long[threads.length];
    boolean[] started = {false};
    if (INHERITED.get() == null) INHERITED.set(name());
    for (int i = 0; i < threads.length; i++) {
      int index = i;
      threads[i] = newThread(() -> results[index] = run(() -> {
        synchronized (started) { if (!started[0]) started.wait(); }
        Thread self = Thread.currentThread();
        String before = describe(self);
        long result = member.run(index);
        check(self == Thread.currentThread() && self == threads[index], "a thread lost its identity");
        check(before.equals(describe(self)), before + " became " + describe(self));
        return result;
      }));
      threads[i].start();
    }
    synchronized (started) { started[0] = true; started.notifyAll(); }
    long sum = 0;
    for (int i = 0; i < threads.length; i++) {
      if (i % 2 == 0 || this == VIRTUAL) {
        threads[i].join();
      } else {
        synchronized (threads[i]) { while (threads[i].isAlive()) threads[i].wait(); }
      }
      check(!threads[i].isAlive(), "join returned early");
      sum += results[i];
    }
    return sum;
  }

  private static String describe(Thread thread) {
    return String.join(" ", thread.getName(), "" + thread.getPriority(), "" + thread.isDaemon(), INHERITED.get());
  }
}
