package io.dogear.ckpt.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueueDirectoryTest {
  @TempDir Path shared;
  @TempDir Path local;

  private QueueDirectory open(Path scratch, Path... places) throws IOException {
    return new QueueDirectory(
        scratch,
        List.of(places),
        directory -> {
          if (directory.startsWith(shared)) {
            throw new IOException("No locks available");
          }
        });
  }

  @Test
  void scratchSpaceWithLocksIsUsed() throws IOException {
    try (QueueDirectory directory = new QueueDirectory(local)) {
      assertThat(directory.path()).hasParent(local);
    }
    assertThat(local).isEmptyDirectory();
  }

  @Test
  void theFirstPlaceWithLocksStandsInAndNothingIsLeft() throws IOException {
    try (QueueDirectory directory = open(shared, local.resolve("absent"), shared, local)) {
      assertThat(directory.path()).hasParent(local);
    }
    assertThat(shared).isEmptyDirectory();
    assertThat(local).isEmptyDirectory();
  }

  @Test
  void onlyTheSubstituteOfAKilledRankIsRemoved() throws IOException {
    Path killed = open(shared.resolve("killed"), local).path();
    QueueDirectory living = open(shared.resolve("living"), local);
    Path foreign = Files.createDirectory(local.resolve("dogear-log-notes"));
    PrivateFiles.remove(shared.resolve("killed"));

    open(shared, local).close();

    assertThat(PrivateFiles.list(local))
        .containsOnly(living.path(), foreign)
        .doesNotContain(killed);
    living.close();
  }

  @Test
  void withNoLocksAnywhereTheErrorNamesTheDirectoryAndTheCure() {
    assertThatThrownBy(() -> open(shared, shared))
        .hasMessageContainingAll(shared.toString(), "No locks available", "TMPDIR");
    assertThat(shared).isEmptyDirectory();
  }
}
