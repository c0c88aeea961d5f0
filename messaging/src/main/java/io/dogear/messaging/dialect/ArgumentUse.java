package io.dogear.messaging.dialect;

import static io.dogear.messaging.dialect.ArgumentConvention.MPJ;
import static io.dogear.messaging.dialect.ArgumentConvention.MPJ_COUNT;
import static io.dogear.messaging.dialect.ArgumentConvention.PLAIN;

import java.util.SortedSet;
import java.util.TreeSet;

/**
 * What a program does with the array that {@code main} is given, and so which {@link
 * ArgumentConvention} it was written for. {@link ArgumentFlow} collects the facts.
 */
public final class ArgumentUse {
  /**
   * The convention that suits a program best.
   *
   * @param certain false if the program might have been written for the other one
   */
  public record Guess(ArgumentConvention convention, boolean certain) {}

  /** The indices that are read, or at which a loop or a copy starts to read. */
  final SortedSet<Integer> indices = new TreeSet<>();

  /** The numbers that the length is compared with. */
  final SortedSet<Integer> lengths = new TreeSet<>();

  /** Whether all of the array is read, or the array goes where it can't be followed. */
  boolean readsAll;

  /** Whether the program uses what {@code Init} returns, which is the user's arguments. */
  boolean usesInitResult;

  ArgumentUse() {}

  /** The convention for a run in which the user gives this many arguments. */
  public Guess guess(int given) {
    SortedSet<Integer> low = indices.headSet(MPJ_COUNT);
    // Under MPJ Express the array always has three elements, so such a test would be pointless.
    boolean mayBeShort = !lengths.headSet(MPJ_COUNT).isEmpty();
    if (indices.isEmpty()) {
      if (!readsAll && lengths.isEmpty()) {
        return new Guess(MPJ, true);
      }
      return new Guess(usesInitResult && !mayBeShort ? MPJ : PLAIN, mayBeShort && !usesInitResult);
    }
    boolean enough = indices.last() < given;
    if (low.isEmpty()) {
      return new Guess(MPJ, !(readsAll && enough));
    }
    if (indices.last() < MPJ_COUNT) {
      // With too few arguments, the program may be reading its rank from MPJ Express's.
      boolean fits = enough || !lengths.isEmpty();
      return new Guess(fits || !usesInitResult ? PLAIN : MPJ, fits && !usesInitResult);
    }
    if (enough || mayBeShort) {
      return new Guess(PLAIN, low.size() == MPJ_COUNT || mayBeShort);
    }
    boolean optional = low.size() == MPJ_COUNT && !lengths.isEmpty();
    return new Guess(
        optional ? PLAIN : MPJ, low.size() < MPJ_COUNT && indices.last() < given + MPJ_COUNT);
  }
}
