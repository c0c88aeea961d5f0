package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.JsonMap;
import io.dogear.recovery.check.Result;
import io.dogear.recovery.check.Run;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs with {@code --local-dir} on one host, which has nobody to keep its parity. */
@Tag("slow")
class OneHostDiskTest {
  @TempDir Path home;
  @TempDir Path disk;

  private Run start(Job job, String... more) {
    List<String> options = new ArrayList<>(List.of("--local-dir", disk.toString()));
    options.addAll(List.of(more));
    return job.start(options.toArray(String[]::new));
  }

  private List<Path> localCheckpoints() {
    return PrivateFiles.list(disk).stream()
        .flatMap(root -> PrivateFiles.list(root).stream())
        .filter(Files::isDirectory)
        .toList();
  }

  @Test
  void localFilesAreIncrementalAndBoundedAndAStopLeavesAllInTheJobDirectory() throws IOException {
    Path others = Files.writeString(disk.resolve("notes"), "not Dogear's");
    try (AccumulatorJob paced = AccumulatorJob.in(home, 2, "image", 2, 4)) {
      Job job = paced.job();
      Run run = start(job, "--keep", "2");
      paced.awaitRound(run, 2);
      for (int i = 0; i < 3; i++) {
        paced.checkpointAndCopy(run);
      }
      paced.goOn(run, 2, 4);
      long number = paced.checkpointWithoutCopy(run);
      JsonMap listed = paced.listed(number);
      assertThat(listed.getLong("writtenBytes")).isLessThan(listed.getLong("bytes") / 4);
      run.until("old local files to go", () -> localCheckpoints().size() == 2);
      assertThat(job.command("list").expect(0).out())
          .contains("killed ranks only", "loss of all hosts");
      job.command("verify").expect(0);
      job.command("copy", "" + number, home.resolve("archived").toString()).expect(0);

      run.killRank(1);
      run.await("resuming");
      run.await("running");
      run.await("copied");
      job.command("checkpoint", "--name", "kept").expect(0);
      assertThat(paced.listed(number + 1).getBoolean("inJobDirectory")).isTrue();
      run.signal("TERM");
      run.awaitExit().expect(75);
      assertThat(PrivateFiles.list(disk)).containsExactly(others);
      job.command("verify").expect(0);

      RelayJob.release(home, 4);
      job.command("resume").expect(0);
      paced.assertUnbrokenResult();
      assertThat(paced.resumedFrom()).containsExactly(number, number + 2);
      assertThat(PrivateFiles.list(disk)).containsExactly(others);
    }
  }

  @Test
  void aJobWhoseOnlyCheckpointIsLostWithTheDiskStartsAgainWithItsFilesRolledBack()
      throws IOException {
    try (AccumulatorJob paced = AccumulatorJob.in(home, 2, "declared", 3)) {
      Run run = start(paced.job());
      paced.awaitRound(run, 3);
      paced.checkpointWithoutCopy(run);
      PrivateFiles.remove(disk);
      run.killRank(0);
      assertThat(run.await("from-zero").getString("message")).contains("no checkpoint had reached");
      RelayJob.release(home, 3);
      run.awaitExit().expect(0);
      paced.assertUnbrokenResult();
    }
  }

  @Test
  @Tag("full")
  void twoJobsShareTheDirectoryAndOneGoesBackToAnOlderCheckpointAfterItWasKilled()
      throws IOException {
    try (AccumulatorJob first =
            AccumulatorJob.in(Files.createDirectory(home.resolve("1")), 1, "image", 2, 4);
        AccumulatorJob second =
            AccumulatorJob.in(Files.createDirectory(home.resolve("2")), 1, "image", 2)) {
      Run killed = start(first.job());
      first.awaitRound(killed, 2);
      long older = first.checkpointAndCopy(killed);
      first.goOn(killed, 2, 4);
      long newer = first.checkpointAndCopy(killed);
      killed.destroy();
      first.dropCopy(older);
      first.dropCopy(newer);

      Run other = start(second.job());
      second.awaitRound(other, 2);
      second.checkpointAndCopy(other);
      assertThat(localCheckpoints()).hasSize(3);
      RelayJob.release(second.job().home(), 2);
      other.awaitExit().expect(0);
      second.assertUnbrokenResult();
      assertThat(localCheckpoints()).hasSize(2);

      RelayJob.release(first.job().home(), 4);
      first.job().run("--from", "" + older).expect(0);
      first.assertUnbrokenResult();
      assertThat(first.resumedFrom()).containsExactly(older);
      assertThat(first.listed(newer).getBoolean("inJobDirectory")).isTrue();
      assertThat(disk).isEmptyDirectory();
    }
  }

  @Test
  void aMovedJobKeepsItsLocalFilesFromItsCopyAndFromANewJobInItsPlace() throws Exception {
    try (AccumulatorJob paced = AccumulatorJob.in(home, 1, "declared", 2)) {
      Job job = paced.job();
      Run killed = start(job);
      paced.awaitRound(killed, 2);
      long number = paced.checkpointWithoutCopy(killed);
      killed.destroy();
      List<Path> files = AccumulatorJob.filesUnder(disk);
      Path place = job.directory();
      Path moved = Files.move(place, home.resolve("moved.job"));

      Path elsewhere = Files.createDirectory(home.resolve("elsewhere"));
      assertThat(new ProcessBuilder("cp", "-a", "" + moved, "" + place).start().waitFor()).isZero();
      try (AccumulatorJob other = AccumulatorJob.in(elsewhere, 1, "declared")) {
        start(other.job().in(place), "--fresh").awaitExit().expect(0);
        assertThat(other.job().events("warning").getLast().getString("message"))
            .contains("is a copy of");
      }
      assertThat(AccumulatorJob.filesUnder(disk)).containsExactlyInAnyOrderElementsOf(files);

      RelayJob.release(home, 2);
      job.in(moved).run().expect(0);
      paced.assertUnbrokenResult();
      assertThat(paced.resumedFrom()).containsExactly(number);
      assertThat(job.events("unrestorable")).isEmpty();
      assertThat(disk).isEmptyDirectory();
    }
  }

  @Test
  void aJobThatFailsCopiesItsLastCheckpointBeforeItRemovesItsLocalFiles() throws IOException {
    try (AccumulatorJob paced = AccumulatorJob.in(home, 2, "declared", 3)) {
      Job job = paced.job();
      Run run = start(job, "--max-restarts", "0");
      paced.awaitRound(run, 3);
      long number = paced.checkpointWithoutCopy(run);
      run.killRank(0);
      run.awaitExit().expect(137);
      assertThat(disk).isEmptyDirectory();
      assertThat(paced.listed(number).getBoolean("inJobDirectory")).isTrue();

      Result mistyped = job.run("--local-dir", disk.resolve("no/such").toString());
      assertThat(mistyped.expect(1).err()).contains("no/such", "--local-dir must name");
      RelayJob.release(home, 3);
      job.run().expect(0);
      paced.assertUnbrokenResult();
      assertThat(paced.resumedFrom()).containsOnly(number);
    }
  }
}
