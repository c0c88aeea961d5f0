package io.dogear.recovery.launch.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SignalShieldTest {
  /** The bits of the signals 2, 10, 12 and 15. */
  private static final String BLOCKED = "4a02";

  private static final List<String> SHOW_MASK = List.of("grep", "SigBlk", "/proc/self/status");

  @TempDir Path home;

  @Test
  void bothWaysBlockTheSameSignals() throws IOException {
    assertThat(SiteCommand.output(SignalShield.create(home).around(SHOW_MASK))).endsWith(BLOCKED);
    assertThat(SiteCommand.output(SignalShield.inPerl(home).around(SHOW_MASK))).endsWith(BLOCKED);
  }

  @Test
  void daemonsAreCoveredOnlyByACommandThatOpenMpiCanSplit() {
    Map<String, String> environment = new HashMap<>();
    new SignalShield(List.of("perl", "/my job/shield.pl")).coverDaemons(environment);
    assertThat(environment).isEmpty();

    new SignalShield(List.of("perl", "/job/shield.pl")).coverDaemons(environment);
    assertThat(environment).containsValue("perl /job/shield.pl orted");
  }

  @Test
  void aCommandMayPrintMoreThanAPipeHolds() throws IOException {
    assertThat(SiteCommand.output(List.of("seq", "100000"))).hasLineCount(100_000);
  }
}
