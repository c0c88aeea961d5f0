package io.dogear.messaging.comm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RankGroupTest {
  private static List<Integer> draw(Random random) {
    List<Integer> all = new ArrayList<>(IntStream.range(0, 6).boxed().toList());
    Collections.shuffle(all, random);
    return all.subList(0, random.nextInt(7));
  }

  private static int[] ints(Stream<Integer> values) {
    return values.mapToInt(Integer::intValue).toArray();
  }

  @Test
  void setOperationsMatchThoseOnLists() {
    Random random = new Random(1);
    for (int trial = 0; trial < 500; trial++) {
      List<Integer> x = draw(random);
      List<Integer> y = draw(random);
      RankGroup a = RankGroup.of(ints(x.stream()));
      RankGroup b = RankGroup.of(ints(y.stream()));
      assertThat(a.union(b).members())
          .isEqualTo(ints(Stream.concat(x.stream(), y.stream()).distinct()));
      assertThat(a.intersection(b).members()).isEqualTo(ints(x.stream().filter(y::contains)));
      assertThat(a.difference(b).members()).isEqualTo(ints(x.stream().filter(r -> !y.contains(r))));
      assertThat(a.translate(IntStream.range(0, x.size()).toArray(), b))
          .isEqualTo(ints(x.stream().map(y::indexOf)));
      assertThat(IntStream.range(0, 8).map(a::rankOf).toArray())
          .isEqualTo(IntStream.range(0, 8).map(x::indexOf).toArray());
      assertThat(a.compare(b))
          .isEqualTo(
              x.equals(y)
                  ? GroupComparison.IDENTICAL
                  : Set.copyOf(x).equals(Set.copyOf(y))
                      ? GroupComparison.SIMILAR
                      : GroupComparison.UNEQUAL);
    }
  }

  @Test
  void rangesRunEitherWayAndMayStopShort() {
    RankGroup ten = RankGroup.range(10);
    int[][] ranges = {{9, 4, -2}, {0, 3, 2}, {6, 6, -5}};
    assertThat(ten.includeRanges(ranges).members()).containsExactly(9, 7, 5, 0, 2, 6);
    assertThat(ten.excludeRanges(ranges).members()).containsExactly(1, 3, 4, 8);
  }

  @Test
  void badRanksAndRangesAreRefused() {
    RankGroup four = RankGroup.range(4);
    assertThatThrownBy(() -> four.include(new int[] {1, 1})).hasMessage("rank 1 is listed twice");
    assertThatThrownBy(() -> four.exclude(new int[] {4})).hasMessageContaining("no rank 4");
    assertThatThrownBy(() -> four.includeRanges(new int[][] {{0, Integer.MAX_VALUE, 1}}))
        .hasMessageContaining("no rank 4");
    assertThatThrownBy(() -> four.includeRanges(new int[][] {{0, 3, -1}}))
        .hasMessageContaining("[0, 3, -1]");
  }
}
