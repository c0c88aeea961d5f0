package io.dogear.messaging.transport.foreign;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CoreSetsTest {
  @ParameterizedTest
  @CsvSource({
    "0001 0010 0100 1000, false",
    "0011 0011 1100 1100, false",
    "1111 1111 1111 1111, false",
    "0001 0010 0010 0010, false",
    "0001 0001 0100 1000, true",
    "0011 0011 0011 1100, true",
    "0001 1111 1111 1111, true",
    "0000 0010, true",
    "0001 0000, true"
  })
  void theFirstRankSharesItsCoresIfTheirUsersOutnumberThem(String masks, boolean shared) {
    List<String> all =
        Stream.of(masks.split(" ")).map(mask -> CoreSets.toText(new BigInteger(mask, 2))).toList();

    assertThat(CoreSets.areShared(all.getFirst(), all)).isEqualTo(shared);
  }

  @Test
  void ranksThatShareNoMemoryAreDealtDifferentCores() {
    String four = CoreSets.toText(BigInteger.valueOf(0b11101));
    String one = CoreSets.toText(BigInteger.valueOf(0b10));
    List<String> all = List.of(four, one, four);
    assertThat(CoreSets.dealtToOthers(all, 0).stream()).containsExactly(2, 4);
    assertThat(CoreSets.dealtToOthers(all, 1).stream()).isEmpty();
    assertThat(CoreSets.dealtToOthers(all, 2).stream()).containsExactly(0, 3);
    assertThat(CoreSets.dealtToOthers(List.of(one, one), 1).stream()).isEmpty();
  }

  @Test
  void noRankOfALargeHostSharesTheCoreThatItIsBoundTo() {
    List<String> all =
        IntStream.range(0, 192).mapToObj(BigInteger.ZERO::setBit).map(CoreSets::toText).toList();

    assertThat(all).noneMatch(own -> CoreSets.areShared(own, all));
  }
}
