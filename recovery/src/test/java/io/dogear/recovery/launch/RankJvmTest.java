package io.dogear.recovery.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RankJvmTest {
  @Test
  void theCollectorFitsARanksShareOfTheCores() {
    assertThat(RankJvm.defaults("", 64, 64))
        .contains("-XX:+UseParallelGC", "-XX:ParallelGCThreads=2");
    assertThat(RankJvm.defaults("", 1, 1))
        .contains("-XX:+UseParallelGC", "-XX:ParallelGCThreads=1");
    assertThat(RankJvm.defaults("", 2, 64)).contains("-XX:+UseG1GC", "-XX:ParallelGCThreads=32");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 8, 64, 500})
  void theYoungGenerationsOfAllRanksFitTheHostTogether(int ranks) {
    List<String> options = RankJvm.defaults("", ranks, 2);
    double youngPercent = value(options, "MaxRAMPercentage") / (value(options, "NewRatio") + 1);

    assertThat(ranks * youngPercent).isBetween(7.0, 23.4);
  }

  @Test
  void aRankWhoseHeapMayOutgrowItsShareIsToldTheShare() {
    assertThat(RankJvm.defaults("", 7, 2)).contains("-Ddogear.heap.share=0.4");
    assertThat(RankJvm.defaults("", 2, 2)).noneMatch(option -> option.contains("heap.share"));
    assertThat(RankJvm.defaults("-Xmx1g", 7, 2)).noneMatch(option -> option.contains("heap.share"));
  }

  private static double value(List<String> options, String name) {
    String prefix = "-XX:" + name + "=";
    String option = options.stream().filter(o -> o.startsWith(prefix)).findFirst().orElseThrow();
    return Double.parseDouble(option.substring(prefix.length()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Xmx64m", "-XX:MaxHeapSize=1g", "-XX:MaxRAMPercentage=1"})
  void aHeapThatTheUserHasSizedIsMostlyOldGeneration(String chosen) {
    assertThat(RankJvm.defaults(chosen, 64, 64)).contains("-XX:NewRatio=8");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Xmn1g", "-XX:MaxNewSize=1g", "-XX:NewRatio=1"})
  void aYoungGenerationThatTheUserHasSizedIsLeftAlone(String chosen) {
    assertThat(RankJvm.defaults(chosen, 64, 64)).noneMatch(option -> option.contains("NewRatio"));
  }

  @Test
  void theUsersOwnChoicesAreLeftAlone() {
    assertThat(RankJvm.defaults("-XX:+UseZGC -XX:MaxRAMPercentage=5", 2, 2)).isEmpty();
  }

  @Test
  void theHeapIsOnHugePagesUnlessTheUserHasChosenItsPages() {
    String huge = "-XX:+UseTransparentHugePages";
    assertThat(RankJvm.defaults("", 2, 2)).contains(huge);
    assertThat(RankJvm.defaults("-XX:-UseTransparentHugePages", 2, 2)).doesNotContain(huge);
    assertThat(RankJvm.defaults("-XX:+UseLargePages", 2, 2)).doesNotContain(huge);
  }
}
