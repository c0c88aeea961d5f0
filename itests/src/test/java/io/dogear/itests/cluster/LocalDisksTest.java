package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.JsonMap;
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

/** Jobs with {@code --local-dir} on hosts that each have a disk. */
@Tag("cluster")
class LocalDisksTest {
  @TempDir Path home;

  private static Run start(Job job, Hosts hosts, String launcher, String... more) {
    List<String> options =
        new ArrayList<>(List.of("--launcher", launcher, "--lease", HostFailureTest.LEASE));
    options.addAll(List.of(more));
    return Harness.through(job, hosts.enter(Hosts.LOGIN)).start(options.toArray(String[]::new));
  }

  private static String[] on(Hosts hosts) {
    return new String[] {"--local-dir", hosts.localDisk().toString()};
  }

  @Test
  void aSpareHostRebuildsALostHostsFilesAndTheCheckpointSurvivesTheNextLoss() throws IOException {
    try (Hosts hosts = new Hosts(home, "a", "b", "c", "d", "e");
        AccumulatorJob paced = AccumulatorJob.in(home, 4, "image", 2, 5)) {
      Job job = paced.job();
      Run run = start(job, hosts, NativeMpi.OPEN_MPI_4.on("a:1,b:1,c:1,d:1,e:1"), on(hosts));
      paced.awaitRound(run, 2);
      long number = paced.checkpointWithoutCopy(run);
      paced.goOn(run, 2, 5);

      long data = 0;
      long parity = 0;
      for (Path file : AccumulatorJob.filesUnder(hosts.diskOf("a").getParent())) {
        assertThat(Files.getPosixFilePermissions(file)).allMatch(p -> p.name().startsWith("OWNER"));
        parity += file.endsWith("parity") ? Files.size(file) : 0;
        data += file.endsWith("parity") ? 0 : Files.size(file);
      }
      assertThat(data).isGreaterThan(AccumulatorJob.KIBIBYTES << 10);
      assertThat(parity).isEqualTo(Math.ceilDiv(data, 3));
      assertThat(paced.listed(number).getString("survives")).isEqualTo("one-host-per-set");
      assertThat(job.command("status").expect(0).out())
          .contains("4 local disks", "loss of 1 host", "none yet");
      assertThat(job.command("verify").expect(0).out()).contains("ranks 0-3", "not checked");
      assertThat(job.command("inspect").expect(1).err()).contains("only on the hosts' own disks");

      hosts.kill("b");
      hosts.wipe("b");
      assertThat(run.await("hosts-lost").getArray("hosts")).containsExactly("a", "e", "c", "d");
      assertThat(run.await("rebuilding").getArray("hosts")).containsExactly("b");
      run.await("copied");
      paced.dropCopy(number);
      JsonMap repaired = paced.listed(number);
      assertThat(repaired.getString("survives")).isEqualTo("one-host-per-set");
      assertThat(repaired.getObject("local").getArray("disks"))
          .extracting(disk -> ((JsonMap) disk).getArray("hosts").getFirst())
          .containsExactly("a", "e", "c", "d");

      hosts.wipe("c");
      hosts.shell("c", "kill -s KILL " + Harness.status(job).ranks().get(2).process().pid());
      assertThat(run.await("rebuilding").getArray("hosts")).containsExactly("c");
      RelayJob.release(home, 5);
      run.awaitExit().expect(0);

      paced.assertUnbrokenResult();
      assertThat(paced.resumedFrom()).containsOnly(number);
      for (String host : List.of("a", "c", "d", "e")) {
        assertThat(hosts.diskOf(host)).isEmptyDirectory();
      }
    }
  }

  @Test
  void losingEveryDiskFallsBackToTheLastCopyWithTheFilesAndOutputOfThatCopy() throws IOException {
    try (Hosts hosts = new Hosts(home, "a", "b");
        AccumulatorJob paced = AccumulatorJob.in(home, 3, "image", 2, 4, 7)) {
      Job job = paced.job();
      Run run = start(job, hosts, NativeMpi.MPICH_4.on("a:2,b:1"), on(hosts));
      paced.awaitRound(run, 2);
      long copied = paced.checkpointAndCopy(run);
      paced.goOn(run, 2, 4);
      long lost = paced.checkpointWithoutCopy(run);
      paced.goOn(run, 4, 7);
      assertThat(job.command("status", "--json").json().getObject("lastCopy").getLong("id"))
          .isEqualTo(copied);

      hosts.wipe("a");
      hosts.wipe("b");
      hosts.shell("b", "kill -s KILL " + Harness.status(job).ranks().get(2).process().pid());
      assertThat(run.await("unrestorable").getString("reason"))
          .contains("more than parity can rebuild");
      RelayJob.release(home, 7);
      run.awaitExit().expect(0);

      paced.assertUnbrokenResult();
      assertThat(paced.resumedFrom()).containsExactly(lost, copied);
    }
  }

  @Test
  @Tag("full")
  void aDeclaredJobGoesOnWithFewerRanksAndWithoutTheOptionAfterItsSupervisorAndAHostAreLost()
      throws IOException {
    try (Hosts hosts = new Hosts(home, "a", "b", "c");
        AccumulatorJob before = AccumulatorJob.in(home, 4, "declared", 3);
        AccumulatorJob after = AccumulatorJob.in(home, 2, "declared")) {
      Run run = start(before.job(), hosts, NativeMpi.OPEN_MPI_4.on("a:2,b:1,c:1"), on(hosts));
      before.awaitRound(run, 3);
      long number = before.checkpointWithoutCopy(run);
      hosts.wipe("a");
      hosts.shell(
          "a", "kill -s KILL " + Harness.status(before.job()).ranks().getFirst().process().pid());
      run.await("rebuilding");
      run.await("copied");
      before.dropCopy(number);
      run.destroy();
      hosts.replace("b");

      RelayJob.release(home, 3);
      start(after.job(), hosts, NativeMpi.OPEN_MPI_4.on("a:1,c:1")).awaitExit().expect(0);

      after.assertUnbrokenResult();
      assertThat(after.resumedFrom()).containsExactly(number, number);
      assertThat(hosts.diskOf("a")).isEmptyDirectory();
      assertThat(hosts.diskOf("c")).isEmptyDirectory();
    }
  }

  @Test
  @Tag("full")
  void aBatchJobUnderSlurmRebuildsAWipedDiskAndIsSavedInTheJobDirectoryWhenItIsCancelled()
      throws IOException {
    RelayJob.hold(home, 1);
    try (Job job = RelayJob.in(home);
        Hosts hosts = new Hosts(home, "a", "b")) {
      Slurm slurm = new Slurm(hosts, home, job, "a", "b");
      String id = slurm.submit(List.of("--nodes=2", "--ntasks-per-node=2", "--time=30"), on(hosts));
      slurm.until("round 1", () -> RelayJob.allHaveSent(job, 1));
      Harness.through(job, hosts.enter("a")).checkpoint();
      slurm.until("the copy", () -> !job.events("copied").isEmpty());
      PrivateFiles.remove(job.directory().resolve("checkpoints/1/copy"));

      hosts.wipe("b");
      hosts.shell("b", "kill -s KILL " + Harness.status(job).ranks().getLast().process().pid());
      slurm.until("the rebuild", () -> job.events("copied").size() == 2);
      slurm.run("scancel --batch --signal=TERM " + id);
      slurm.awaitState(id, "PENDING|COMPLETED|FAILED|CANCELLED");

      assertThat(job.events("rebuilding")).hasSize(1);
      assertThat(job.events("stopped").getLast().getInt("code")).isEqualTo(75);
      assertThat(job.events("committed").getLast().getBoolean("inJobDirectory")).isTrue();
      assertThat(hosts.diskOf("a")).isEmptyDirectory();
      assertThat(hosts.diskOf("b")).isEmptyDirectory();
    }
  }

  @Test
  @Tag("full")
  void disksThatFailEachCheckpointLeaveTheJobProtectedAndHostsThatKeepFilesAreNamed()
      throws IOException {
    try (Hosts hosts = new Hosts(home, "a", "b");
        AccumulatorJob paced = AccumulatorJob.in(home, 2, "declared", 2)) {
      Job job = paced.job();
      Run run = start(job, hosts, NativeMpi.OPEN_MPI_4.on("a:1,b:1"), on(hosts));
      paced.awaitRound(run, 2);
      // A disk that was cloned passes for a shared one, so no host takes care of b's files.
      hosts.wipe("b");
      hosts.shell("b", "cp -a '%s'/. '%s'".formatted(hosts.diskOf("a"), hosts.localDisk()));
      hosts.shell("b", "kill -s KILL " + Harness.status(job).ranks().getLast().process().pid());
      run.until("the restart", () -> job.events("running").size() == 2);
      assertThat(job.command("checkpoint").expect(1).err()).contains("was declined");
      assertThat(paced.listed(job.checkpoint()).getBoolean("inJobDirectory")).isTrue();

      run.destroy();
      RelayJob.release(home, 2);
      start(job, hosts, NativeMpi.OPEN_MPI_4.on("a:2")).awaitExit().expect(0);
      paced.assertUnbrokenResult();
      assertThat(hosts.diskOf("a")).isEmptyDirectory();
      assertThat(job.events("warning").getLast().getString("message"))
          .contains("did not reach b, where " + hosts.localDisk() + "/dogear-");
    }
  }

  @Test
  @Tag("full")
  void oldCheckpointsThatFillADiskMakeWayForNewOnes() throws IOException {
    try (Hosts hosts = new Hosts(home, "a");
        AccumulatorJob paced = AccumulatorJob.in(home, 1, "declared", 2)) {
      // The second checkpoint shares nothing with the first, and there is room for only one.
      hosts.shell("a", "mount -t tmpfs -o size=18m tmpfs '" + hosts.localDisk() + "'");
      Job job = Harness.through(paced.job(), hosts.enter("a"));
      Run run = job.start(on(hosts));
      paced.awaitRound(run, 2);
      paced.checkpointAndCopy(run);
      job.checkpoint();
      Path seen = hosts.seenFrom("a", hosts.localDisk());
      run.until(
          "the disk to be cleared",
          () -> PrivateFiles.list(PrivateFiles.list(seen).getFirst()).size() == 1);
      job.checkpoint();
      RelayJob.release(home, 2);
      run.awaitExit().expect(0);
      assertThat(job.events("committed"))
          .extracting(event -> event.getBoolean("inJobDirectory"))
          .containsExactly(false, true, false);
      paced.assertUnbrokenResult();
    }
  }

  @Test
  @Tag("full")
  void aFullDiskCostsNoCheckpointAndHostsThatShareTheDirectoryAreToldSo() throws IOException {
    try (Hosts hosts = new Hosts(home, "a", "b");
        AccumulatorJob paced = AccumulatorJob.in(home, 2, "image", 2, 4)) {
      Job job = paced.job();
      String launcher = NativeMpi.OPEN_MPI_4.on("a:1,b:1");
      // There is room for the rank's own file, but not for parity as well, and then not for both.
      hosts.shell("b", "mount -t tmpfs -o size=9m tmpfs '" + hosts.localDisk() + "'");
      Run run = start(job, hosts, launcher, on(hosts));
      paced.awaitRound(run, 2);
      assertThat(paced.listed(job.checkpoint()).getBoolean("inJobDirectory")).isTrue();
      assertThat(job.events("warning").getLast().getString("message"))
          .contains("on b", "No space left");
      hosts.shell(
          "b", "cd '" + hosts.localDisk() + "'; until fallocate -l 7m filler; do sleep 0.1; done");
      assertThat(paced.listed(job.checkpoint()).getBoolean("inJobDirectory")).isTrue();
      job.command("checkpoint", "--stop").expect(0);
      run.awaitExit().expect(75);
      assertThat(job.events("declined")).isEmpty();
      job.command("verify").expect(0);
      assertThat(hosts.shell("b", "ls '" + hosts.localDisk() + "'")).isEqualTo("filler");

      run = start(job, hosts, launcher, "--local-dir", home.resolve("shared").toString());
      assertThat(run.await("warning").getString("message")).contains("all 2 hosts share");
      paced.goOn(run, 2, 4);
      assertThat(paced.listed(paced.checkpointWithoutCopy(run)).getString("survives"))
          .isEqualTo("ranks");
      hosts.shell("b", "kill -s KILL " + Harness.status(job).ranks().getLast().process().pid());
      run.await("resuming");
      RelayJob.release(home, 4);
      run.awaitExit().expect(0);
      paced.assertUnbrokenResult();
      assertThat(job.events("unrestorable")).isEmpty();
      assertThat(home.resolve("shared")).isEmptyDirectory();
    }
  }
}
