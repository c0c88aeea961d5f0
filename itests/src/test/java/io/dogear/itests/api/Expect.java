package io.dogear.itests.api;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import mpi.MPIException;

/** Assertions for programs that are checkpointed, whose heaps should hold no test library. */
public final class Expect {
  private Expect() {}

  public static void equal(Object actual, Object expected) {
    if (!Objects.deepEquals(actual, expected)) {
      throw new AssertionError(
          "actual, expected: " + Arrays.deepToString(new Object[] {actual, expected}));
    }
  }

  public static void ints(int[] actual, int... expected) {
    equal(actual, expected);
  }

  public static void that(boolean condition) {
    equal(condition, true);
  }

  public static MPIException error(int errorClass, String words, Runnable call) {
    try {
      call.run();
    } catch (MPIException e) {
      if (e.getErrorClass() != errorClass || !e.getMessage().contains(words)) {
        throw new AssertionError("expected class " + errorClass + " and \"" + words + "\"", e);
      }
      return e;
    }
    throw new AssertionError("expected an error about \"" + words + "\"");
  }

  public static int[] range(int from, int to) {
    return IntStream.range(from, to).toArray();
  }
}
