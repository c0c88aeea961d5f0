package p;

import io.dogear.image.ConcurrentRun;
import java.util.*;
import java.util.stream.*;

/** The items of work that every scenario shares out. Item i is worth (i + 1) squared. */
class Work {
  interface Body { long run() throws Exception; }

  static volatile long sink;

  /** Does an item in one of several slow ways. */
  static long item(int i) {
    try {
      switch (Math.floorMod(i * 7 + i / 8, 8)) {
        case 0: ConcurrentRun.call(); break;
        case 1: Thread.sleep(1); break;
        case 2: Thread.yield(); break;
        case 3: return IntStream.rangeClosed(0, i).boxed().mapToLong(k -> 2 * k + 1).sum();
        case 4: return sorted(i + 1) * (i + 1L);
        case 5: return fibonacci(14) / 377 * (i + 1L) * (i + 1);
        case 6: Thread.sleep(2); break;
        default:
      }
    } catch (InterruptedException e) {
      throw new AssertionError("item " + i + " was interrupted", e);
    }
    return computed(i);
  }

  /** Does an item without waiting for anything. */
  static long computed(int i) {
    long[] hidden = {i + 1};
    long x = i;
    for (int k = 0; k < 3000; k++) x = x * 31 + k;
    sink = x;
    for (int k = 2999; k >= 0; k--) x = (x - k) * 0xef7bdef7bdef7bdfL; // The inverse of 31.
    return (x + 1) * hidden[0];
  }

  private static long fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }

  private static long sorted(int largest) {
    List<Integer> list = new ArrayList<>();
    for (int k = 0; k < 41; k++) list.add(largest - k * 17 % 41);
    list.sort((a, b) -> Integer.compare(a, b));
    for (int k = 0; k < 41; k++) check(list.get(k) == largest - 40 + k, "a sort went wrong");
    return list.getLast();
  }

  static void check(boolean holds, String fault) {
    if (!holds) throw new AssertionError(fault);
  }

  /** Runs a body, and reports at once what it throws, which a pool might otherwise hide. */
  static long run(Body body) {
    try {
      return body.run();
    } catch (Throwable e) {
      ConcurrentRun.fail(e);
      return -1;
    }
  }
}
