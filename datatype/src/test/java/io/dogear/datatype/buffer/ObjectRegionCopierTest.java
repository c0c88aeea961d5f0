package io.dogear.datatype.buffer;

import static io.dogear.datatype.Types.INT;
import static io.dogear.datatype.Types.OBJECT;
import static io.dogear.datatype.Types.assertRefused;
import static io.dogear.datatype.Types.longs;
import static io.dogear.datatype.Types.packed;
import static io.dogear.datatype.Types.source;
import static io.dogear.datatype.Types.target;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.DatatypeException.Problem;
import io.dogear.datatype.Order;
import io.dogear.datatype.TypeMap;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ObjectRegionCopierTest {
  static class Settings implements Serializable {
    final double[] weights;
    int steps;
    Settings self = this;
    transient String local;

    Settings(int steps, String local) {
      this.steps = steps;
      this.local = local;
      weights = new double[] {steps};
    }
  }

  static final class Frozen implements Serializable {
    final int value;

    Frozen(int value) {
      this.value = value;
    }
  }

  record Pair(int left, int right) implements Serializable {}

  private static <T> T filled(T lone, Object from) {
    BufferRegion.copy(source(from, 0, 1, OBJECT), target(lone, 0, 1, OBJECT));
    return lone;
  }

  @Test
  void derivedTypesPickSlotsOnBothSides() {
    String[] from = {"a", "b", "c", null, "e", "f"};
    String[] to = {"-", "-", "-", "-", "-"};
    byte[] encoded = source(from, 1, 1, TypeMap.vector(3, 1, 2, OBJECT)).encodeObjects();
    BufferRegion region = target(to, 0, 1, TypeMap.indexed(longs(1, 3), longs(4, 0), OBJECT));
    assertThat(region.decodeObjects(encoded)).isEqualTo(3);
    assertThat(to).containsExactly(null, "f", "-", "-", "b");
  }

  @Test
  void theRowsOfAMatrixAreObjectsAndStayShared() {
    int[] row = {1, 2};
    int[][] to = new int[3][];
    BufferRegion.copy(source(new int[][] {row, {3}, row}, 0, 3, OBJECT), target(to, 0, 3, OBJECT));
    assertThat(to).isDeepEqualTo(new int[][] {{1, 2}, {3}, {1, 2}});
    assertThat(to[0]).isSameAs(to[2]).isNotSameAs(row);
  }

  @Test
  void aMessageThatDoesNotFitWritesNothing() {
    byte[] encoded = source(new Object[] {"a", 1}, 0, 2, OBJECT).encodeObjects();
    String[] to = new String[2];
    assertRefused(
        Problem.TRUNCATE, "2 objects", () -> target(to, 0, 1, OBJECT).decodeObjects(encoded));
    assertRefused(
        Problem.BUFFER, "java.lang.Integer", () -> target(to, 0, 2, OBJECT).decodeObjects(encoded));
    assertRefused(Problem.BUFFER, "has 2 slots", () -> target(to, 1, 2, OBJECT));
    assertRefused(
        Problem.TYPE, "holds objects", () -> target(new int[9], 0, 9, INT).decodeObjects(encoded));
    assertRefused(Problem.TYPE, "packed primitives", () -> packed(source(to, 0, 2, OBJECT)));
    assertThat(to).containsOnlyNulls();
  }

  @Test
  void aLoneObjectIsFilledInPlace() {
    Settings mine = filled(new Settings(0, "mine"), new Settings(5, "theirs"));
    assertThat(mine.steps).isEqualTo(5);
    assertThat(mine.weights).containsExactly(5);
    assertThat(mine.self).isSameAs(mine);
    assertThat(mine.local).isEqualTo("mine");
  }

  @Test
  void loneCollectionsMapsArraysAndBuildersAreFilledInPlace() {
    assertThat(filled(new ArrayList<>(List.of(9)), List.of(1, 2))).containsExactly(1, 2);
    assertThat(filled(Arrays.asList(8, 9), List.of(1, 2))).containsExactly(1, 2);
    assertThat(filled(new HashSet<>(Set.of(9)), Set.of(1))).containsExactly(1);
    assertThat(filled(new TreeMap<>(Map.of(9, 9)), Map.of(1, 2))).isEqualTo(Map.of(1, 2));
    assertThat(filled(new int[2], new int[] {1, 2})).containsExactly(1, 2);
    assertThat(filled(new StringBuilder("old"), new StringBuilder("→é").reverse()).toString())
        .isEqualTo("é→");
    assertThat(filled(new AtomicLong(), new AtomicLong(4))).hasValue(4);
  }

  @Test
  void anImmutableLoneObjectIsAClearError() {
    for (Object lone :
        List.of(
            "text",
            1,
            Order.ROW_MAJOR,
            BigDecimal.ONE,
            new Pair(1, 2),
            new Frozen(1),
            List.of(1))) {
      assertThatExceptionOfType(DatatypeException.class)
          .isThrownBy(() -> filled(lone, lone))
          .withMessageContainingAll("immutable", "an array of length one");
    }
  }

  @Test
  void aLoneObjectOfAnotherClassOrLengthIsLeftAlone() {
    var mine = new Settings(1, "mine");
    assertRefused(Problem.TYPE, "with a java.lang.String", () -> filled(mine, "text"));
    assertRefused(Problem.TYPE, "int[] of length 3", () -> filled(new int[2], new int[3]));
    assertRefused(Problem.BUFFER, "too small", () -> target(mine, 0, 2, OBJECT));
    assertThat(mine.steps).isEqualTo(1);
  }
}
