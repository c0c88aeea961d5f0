package io.dogear.messaging.comm;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** Chooses the shape of a grid. */
public final class Dimensions {
  private Dimensions() {}

  /**
   * Replaces the zeros in {@code dims}, in falling order, so that the product is {@code nodes} and
   * the largest new length is as small as it can be, then the second largest, and so on.
   */
  public static void fillEvenly(int nodes, int[] dims) {
    fill(nodes, dims, (lengths, rest) -> factor(rest, rest, divisors(rest), lengths, 0));
  }

  /**
   * Replaces the zeros in {@code dims}, in falling order, with the lengths that Open MPI gives.
   * Each prime factor, from the largest down, multiplies the length that is smallest so far. So 72
   * ranks make 12 × 6, and not 9 × 8.
   */
  public static void fillGreedily(int nodes, int[] dims) {
    fill(nodes, dims, Dimensions::spreadPrimes);
  }

  /** The chooser fills the free lengths, of which there is at least one, to make a product. */
  private static void fill(int nodes, int[] dims, ObjIntConsumer<int[]> chooser) {
    int rest = nodes;
    int free = 0;
    for (int length : dims) {
      if (length < 0 || (length > 0 && rest % length != 0)) {
        throw impossible(nodes, dims);
      }
      rest /= Math.max(length, 1);
      free += length == 0 ? 1 : 0;
    }
    if (nodes < 1 || (free == 0 && rest != 1)) {
      throw impossible(nodes, dims);
    } else if (free == 0) {
      return;
    }
    int[] lengths = new int[free];
    chooser.accept(lengths, rest);
    for (int d = 0, next = 0; d < dims.length; d++) {
      dims[d] = dims[d] == 0 ? lengths[next++] : dims[d];
    }
  }

  private static void spreadPrimes(int[] lengths, int product) {
    Deque<Integer> primes = new ArrayDeque<>();
    int rest = product;
    for (int divisor : divisors(product)) {
      for (; divisor > 1 && rest % divisor == 0; rest /= divisor) {
        primes.push(divisor);
      }
    }
    Queue<Integer> shortestFirst = new PriorityQueue<>(Collections.nCopies(lengths.length, 1));
    primes.forEach(prime -> shortestFirst.add(prime * shortestFirst.remove()));
    for (int d = lengths.length - 1; d >= 0; d--) {
      lengths[d] = shortestFirst.remove();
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
