package io.dogear.heaptests;

import java.util.concurrent.Callable;

/**
 * Builds some state, and returns the rest of a program, which uses it. That must print the same
 * whether it runs at once or is restored in another JVM.
 */
record HeapCase(String name, Callable<Rest> start) {
  interface Rest {
    Object run() throws Throwable;
  }

  static void check(boolean condition) {
    if (!condition) {
      throw new AssertionError();
    }
  }
}
