package io.dogear.recovery.launch.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.host.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostTasksTest {
  @TempDir Path home;

  @Test
  void aCopyIsAwaitedBeyondItsTimeoutUntilItStandsStill() throws IOException {
    Process endless = new ProcessBuilder("cat").start();
    try {
      Iterator<Long> sizes = List.of(1L, 2L, 3L, 3L, 4L).iterator();
      HostTasks.awaitWhileGrowing(endless, sizes::next, Duration.ofMillis(1));
      assertThat(sizes.next()).isEqualTo(4);
    } finally {
      endless.destroyForcibly();
    }
  }

  @Test
  void removalTakesOnlyTheRootWhateverItsPathHoldsAndFollowsNoLink() throws IOException {
    Path disk = Files.createDirectory(home.resolve("it's my $disk *"));
    Path own = Files.createDirectories(disk.resolve("results/one")).getParent();
    Path root = Files.createDirectory(disk.resolve("dogear-job"));
    Files.createSymbolicLink(root.resolve("link"), own);
    HostTasks tasks =
        new HostTasks(
            (task, _) -> new ProcessBuilder(task), Files.createDirectory(home.resolve("task")), "");

    assertThat(tasks.remove(root, List.of("here"), List.of()))
        .containsExactly(Host.current().name());
    assertThat(root).doesNotExist();
    assertThat(own.resolve("one")).exists();
  }
}
