package io.dogear.ckpt.declared.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DecompositionTest {
  private static final long[] SHAPE = {12, 12};
  private static final ArrayLayout LAYOUT = new ArrayLayout("a", "int", SHAPE, SHAPE);

  @Test
  void overlapsAndGapsAreFoundAsByMarkingEveryElement() {
    int refused = 0;
    for (int seed = 0; seed < 400; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      int[] marks = new int[144];
      List<Hyperslab> boxes = new ArrayList<>();
      for (int tries = 0; tries < 60; tries++) {
        long[] start = random.longs(2, 0, 12).toArray();
        Hyperslab box =
            new Hyperslab(
                start,
                Arrays.stream(start).map(at -> random.nextLong(Math.min(4, 13 - at))).toArray());
        int[] cells =
            IntStream.range(0, 144)
                .filter(i -> i / 12 >= start[0] && i / 12 < box.end(0))
                .filter(i -> i % 12 >= start[1] && i % 12 < box.end(1))
                .toArray();
        if (Arrays.stream(cells).allMatch(i -> marks[i] == 0) || random.nextInt(40) == 0) {
          boxes.add(box);
          Arrays.stream(cells).forEach(i -> marks[i]++);
        }
      }
      List<List<Hyperslab>> ranks = boxes.stream().map(List::of).toList();
      if (Arrays.stream(marks).anyMatch(count -> count > 1)) {
        assertThatThrownBy(() -> new Decomposition(LAYOUT, ranks)).hasMessageContaining("overlaps");
        refused++;
      } else {
        int gap = IntStream.range(0, 144).filter(i -> marks[i] == 0).findFirst().orElseThrow();
        assertThat(new Decomposition(LAYOUT, ranks).firstGapIn(Hyperslab.whole(SHAPE)))
            .isEqualTo("[" + gap / 12 + ", " + gap % 12 + "]");
      }
    }
    assertThat(refused).isBetween(50, 350);
  }

  @Test
  void manyColumnsAreCheckedWithoutComparingAllPairs() {
    long[] shape = {1000, 30_000};
    List<Hyperslab> columns =
        LongStream.range(0, shape[1])
            .mapToObj(at -> new Hyperslab(new long[] {0, at}, new long[] {1000, 1}))
            .toList();
    var all = new Decomposition(new ArrayLayout("a", "int", shape, shape), List.of(columns));
    assertThat(all.firstGapIn(Hyperslab.whole(shape))).isNull();
  }
}
