package io.dogear.messaging.comm;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Chooses the shape of a grid. */
public final class Dimensions {
  private Dimensions() {}

  /**
   * Replaces the zeros in {@code dims}, in falling order, so that the product is {@code nodes} and
   * the largest new length is as small as it can be, then the second largest, and so on.
   */
  public static void fill(int nodes, int[] dims) {
    int rest = nodes;
    int free = 0;
    for (int length : dims) {
      if (length < 0 || (length > 0 && rest % length != 0)) {
        throw impossible(nodes, dims);
      }
      rest /= Math.max(length, 1);
      free += length == 0 ? 1 : 0;
    }
    int[] lengths = new int[free];
    if (nodes < 1 || !factor(rest, rest, divisors(rest), lengths, 0)) {
      throw impossible(nodes, dims);
    }
    for (int d = 0, next = 0; d < dims.length; d++) {
      dims[d] = dims[d] == 0 ? lengths[next++] : dims[d];
    }
  }

  private static boolean factor(int rest, int limit, int[] divisors, int[] lengths, int from) {
    if (rest == 1) {
      Arrays.fill(lengths, from, lengths.length, 1);
      return true;
    }
    for (int length : divisors) {
      if (length <= limit
          && rest % length == 0
          && Math.pow(length, lengths.length - from) >= rest) {
        lengths[from] = length;
        if (factor(rest / length, length, divisors, lengths, from + 1)) {
          return true;
        }
      }
    }
    return false;
  }

  private static int[] divisors(int number) {
    return IntStream.rangeClosed(1, (int) Math.sqrt(number))
        .filter(small -> number % small == 0)
        .flatMap(small -> IntStream.of(small, number / small))
        .sorted()
        .toArray();
  }

  private static MpiErrorException impossible(int nodes, int[] dims) {
    return new MpiErrorException(
        ErrorClass.DIMS, nodes + " ranks cannot fill a grid of " + Arrays.toString(dims));
  }
}
