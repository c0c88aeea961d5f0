package io.dogear.recovery.supervisor;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class DeadlinesTest {
  @Test
  void aWriteGetsTwiceTheTimeOfTheSlowestCopyAndTheCutKeepsItsOwn() {
    Deadlines deadlines = new Deadlines(Duration.ofSeconds(20));
    deadlines.allowForCopy(Duration.ofSeconds(3));
    assertThat(deadlines.later()).hasSeconds(20);

    deadlines.allowForCopy(Duration.ofSeconds(60));
    assertThat(deadlines.later()).hasSeconds(120);
    assertThat(deadlines.cut()).hasSeconds(20);
  }
}
