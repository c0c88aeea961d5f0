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
  void noRankOfALargeHostSharesTheCoreThatItIsBoundTo() {
    List<String> all =
        IntStream.range(0, 192).mapToObj(BigInteger.ZERO::setBit).map(CoreSets::toText).toList();

    assertThat(all).noneMatch(own -> CoreSets.areShared(own, all));
  }
}
