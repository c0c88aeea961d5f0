package io.dogear.files.rollback;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Replay one seed with {@code -Ddogear.seed=N}. */
class JournalModelTest {
  private static final boolean FULL = Boolean.getBoolean("dogear.full");

  @Test
  void aRollbackGivesTheModelsFilesOrIsARefusalThatChangedNothing() {
    Map<String, Integer> tally = new TreeMap<>();
    Long only = Long.getLong("dogear.seed");
    if (only != null) {
      new JournalSimulation(only, JournalSimulation.PlantedBug.NONE, tally).run();
      return;
    }
    for (long seed = 0; seed < (FULL ? 50_000 : 500); seed++) {
      new JournalSimulation(seed, JournalSimulation.PlantedBug.NONE, tally).run();
    }
    assertThat(tally)
        .containsKeys(
            "KILL",
            "POWER_LOSS",
            "DISK_ERROR",
            "late operation",
            "on several hosts",
            "decline",
            "interrupted rollback",
            "tampering refused",
            "revert",
            "copy",
            "branch",
            "refusal");
    assertThat(tally.get("refusal")).isLessThan(tally.get("rollback") / 5);
    assertThat(tally.get("decline")).isLessThan(tally.get("rollback") / 5);
  }

  @ParameterizedTest
  @EnumSource
  void aFaultMayStrikeAtEveryDiskOperation(JournalSimulation.FaultKind kind) {
    Map<String, Integer> tally = new TreeMap<>();
    for (long seed = 0; seed < (FULL ? 40 : 2); seed++) {
      JournalSimulation clean =
          new JournalSimulation(seed, JournalSimulation.PlantedBug.NONE, tally).failingAt(-1, kind);
      clean.run(16);
      for (long operation = 0; operation < clean.operationCount(); operation++) {
        new JournalSimulation(seed, JournalSimulation.PlantedBug.NONE, tally)
            .failingAt(operation, kind)
            .run(16);
      }
    }
    assertThat(tally).containsKeys(kind.toString(), "interrupted rollback");
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
  void aPlantedBugIsCaught(JournalSimulation.PlantedBug bug) {
    assertThatThrownBy(
            () -> {
              for (long seed = 0; seed < 2000; seed++) {
                new JournalSimulation(seed, bug, new TreeMap<>()).run();
              }
            })
        .hasCauseInstanceOf(AssertionError.class);
  }
}
