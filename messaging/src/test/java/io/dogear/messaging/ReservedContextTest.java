package io.dogear.messaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReservedContextTest {
  @Test
  void noTwoReservedContextsCanMatchEachOthersMessages() {
    assertThat(
            Stream.of(ReservedContext.values())
                .map(ReservedContext::context)
                .flatMap(context -> Stream.of(context, context.collective())))
        .doesNotHaveDuplicates();
  }

  @Test
  void theIdsAreThoseThatCheckpointsHold() {
    assertThat(Stream.of(ReservedContext.values()).map(each -> each + "=" + each.context().id()))
        .contains("WORLD=0", "SELF=2", "PORTS=4", "DECLARED_STATE=6", "FINALIZE=8");
  }

  @Test
  void bothContextsOfACommunicatorLeadToEachOtherAndHaveItsName() {
    MessageContext made = MessageContext.fromHash(0xabc1);
    assertThat(made.isCollective()).isFalse();
    assertThat(made.collective().isCollective()).isTrue();
    assertThat(made.collective().pointToPoint()).isEqualTo(made);
    assertThat(made.collective().communicatorName()).isEqualTo("000000000000abc0");
    assertThat(ReservedContext.SELF.context().collective().communicatorName()).isEqualTo("SELF");
  }
}
