package io.dogear.recovery.launch.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class HostPlacementTest {
  private static List<String> next(String used, String known, String answering) {
    return HostPlacement.next(
        List.of(used.split(" ")), List.of(known.split(" ")), List.of(answering.split(" ")));
  }

  @Test
  void oneSpareTakesALostHostsPlaceAndTheOthersStayFree() {
    assertThat(next("a b c", "a b c d e", "a c d e")).containsExactly("a", "d", "c");
    assertThat(next("a.site b.site", "a b c", "b c")).containsExactly("c", "b");
  }

  @Test
  void withNoSpareOrWithUnknownNamesAllHostsThatAnswerAreUsed() {
    assertThat(next("a b c", "a b c", "a c")).containsExactly("a", "c");
    assertThat(next("x y", "a b c", "b c")).containsExactly("b", "c");
  }
}
