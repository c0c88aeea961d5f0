package p;

import static p.Work.*;

import java.util.*;

/** Scenarios on monitors. Waits are guarded by "if", so a needless wake-up shows. */
class Monitors {
  private long sum;
  private int next, waiting, granted;
  private boolean full;

  static long blocks(Team team, int n) throws Exception {
    Monitors outer = new Monitors(), inner = new Monitors();
    team.sum(3, member -> {
      for (int i = member; i < n; i += 3) {
        if (i % 2 == 0) inner.add(i);
        else synchronized (outer) {
          long before = outer.sum;
          inner.add(i);
          outer.sum = before + item(i);
          synchronized (inner) { inner.sum -= computed(i); }
        }
      }
      return 0;
    });
    return outer.sum + inner.sum;
  }

  private synchronized void add(int i) {
    long before = sum;
    sum = before + item(i);
  }

  /** Threads block inside the JDK, on a monitor that the program holds. */
  static long jdkMonitor(Team team, int n) throws Exception {
    Vector<Long> values = new Vector<>();
    team.sum(3, member -> {
      for (int i = member; i < n; i += 3) {
        if (member > 0) values.add(item(i));
        else synchronized (values) {
          int size = values.size();
          values.add(item(i));
          check(values.size() == size + 1, "two threads were inside one monitor");
        }
      }
      return 0;
    });
    return values.stream().mapToLong(value -> value).sum();
  }

  static long handOver(Team team, int n) throws Exception {
    Monitors slot = new Monitors();
    return team.sum(2, member -> {
      long sum = 0;
      for (int i = 0; i < n; i++) {
        synchronized (slot) {
          if (slot.full == (member == 0)) slot.wait();
          check(slot.full != (member == 0), "wait returned without a notify");
          slot.full = !slot.full;
          slot.notify();
          if (member == 0) slot.sum = item(i);
          else sum += slot.sum;
        }
      }
      return sum;
    });
  }

  /** Each notify must wake exactly one of three waiters, though the notifier keeps the monitor. */
  static long tickets(Team team, int n) throws Exception {
    Monitors desk = new Monitors();
    return team.sum(4, member -> member == 0 ? desk.handOut(n) : desk.takeTickets(n));
  }

  private long handOut(int n) throws InterruptedException {
    for (int given = 0; given < n + 3; ) {
      synchronized (this) {
        if (waiting > granted) {
          given++;
          granted++;
          notify();
          Thread.sleep(1);
          continue;
        }
      }
      Thread.sleep(1);
    }
    return 0;
  }

  private long takeTickets(int n) throws InterruptedException {
    for (long sum = 0; ; ) {
      int ticket;
      synchronized (this) {
        waiting++;
        wait();
        waiting--;
        check(granted-- > 0, "wait returned without a notify");
        ticket = next++;
      }
      if (ticket >= n) return sum;
      sum += item(ticket);
    }
  }

  /** A barrier of notifyAll, whose members hold a second monitor while they wait. */
  static long rounds(Team team, int n) throws Exception {
    Monitors gate = new Monitors();
    return team.sum(3, member -> {
      long sum = 0;
      for (int round = 0; round * 3 < n; round++) {
        if (round * 3 + member < n) sum += item(round * 3 + member);
        synchronized (new Object()) {
          synchronized (gate) {
            if (++gate.waiting % 3 == 0) gate.notifyAll();
            else gate.wait(member == 0 ? 0 : 3_600_000);
            check(gate.waiting >= 3 * (round + 1), "wait returned without a notifyAll");
          }
        }
      }
      return sum;
    });
  }
}
