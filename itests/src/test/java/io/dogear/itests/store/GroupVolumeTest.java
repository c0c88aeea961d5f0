package io.dogear.itests.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dogear.itests.cluster.FileKeeper;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job on a volume that Kubernetes opens to the pod's {@code fsGroup} at each mount. */
@Tag("slow")
class GroupVolumeTest {
  private static final String FS_GROUP = "47000";
  private static final String RESULTS = "cksum log-* table-* latest-* step-* output/rank-*.out";

  @TempDir Path home;

  @BeforeEach
  void requireRoot() throws IOException {
    assumeTrue(Files.getAttribute(home, "unix:uid").equals(0), "only root can be other users");
  }

  @Test
  void aJobResumesInLaterPodsUnderTheSameUserIdAndAnother() throws IOException {
    shell("mkdir unbroken volume");
    try (Job job = job("unbroken")) {
      run(job).expect(0);
    }
    try (Job job = job("volume")) {
      run(pod(job, 47001, FS_GROUP), "--at", "0:2:stop").expect(75);
      Files.createFile(home.resolve("hold-5"));
      Run second = pod(job, 47001, FS_GROUP).startOnConsole("--output", "output", "--at", "0:4");
      second.await("committed");
      second.until("round 5", () -> Files.exists(home.resolve("volume/step-1-5")));
      second.destroy();
      Files.delete(home.resolve("hold-5"));
      assertThat(shell("stat -c %a volume/job")).isEqualTo("2700");
      assertThat(shell("find volume/job/checkpoints -perm /077")).isEmpty();

      run(pod(job, 47002, FS_GROUP), "--at", "0:6:kill=1").expect(0);

      assertThat(numbers(job, "resuming")).hasSize(3).isEqualTo(numbers(job, "committed"));
      assertThat(shell("cd volume; " + RESULTS)).isEqualTo(shell("cd unbroken; " + RESULTS));
      // The program's files that the job keeps have their own modes, behind closed directories.
      assertThat(shell("find volume/job -type d -perm /007")).isEmpty();
      assertThat(shell("find volume/job/checkpoints -perm /007")).isEmpty();
    }
  }

  @Test
  @Tag("full")
  void aLaterPodResumesFromTheLocalDirectoryOnItsVolume() throws IOException {
    shell("mkdir -p volume/local");
    try (Job job = job("volume")) {
      Files.createFile(home.resolve("hold-5"));
      Run first =
          pod(job, 47001, FS_GROUP)
              .startOnConsole("--output", "output", "--local-dir", "local", "--at", "0:4");
      first.await("copied");
      first.destroy();
      shell("rm -r hold-5 volume/job/checkpoints/1/copy");

      run(pod(job, 47002, FS_GROUP), "--local-dir", "local").expect(0);

      assertThat(numbers(job, "resuming")).containsExactly(1);
      assertThat(job.events("unrestorable")).isEmpty();
      assertThat(home.resolve("volume/local")).isEmptyDirectory();
    }
  }

  @Test
  void aGroupThatOtherAccountsMayHaveIsStillRefused() throws IOException {
    shell("mkdir volume");
    try (Job job = job("volume")) {
      run(pod(job, 47001, "users"), "--at", "0:2:stop").expect(75);

      assertThat(run(pod(job, 47001, "users")).expect(1).err()).contains("writable by other users");
    }
  }

  private static List<Integer> numbers(Job job, String event) {
    return job.events(event).stream().map(each -> each.getInt("checkpoint")).toList();
  }

  private Job job(String directory) {
    Path work = home.resolve(directory);
    return new Job(home, 2, FileKeeper.class, "" + home).workingIn(work).in(work.resolve("job"));
  }

  private static Result run(Job job, String... options) {
    List<String> words = new ArrayList<>(List.of("--output", "output"));
    words.addAll(List.of(options));
    return job.startOnConsole(words.toArray(String[]::new)).awaitExit();
  }

  /** Mounts the volume as the kubelet does. The user may read all files, to reach Dogear's jars. */
  private Job pod(Job job, int user, String group) throws IOException {
    List<String> _ = Harness.dogear(job);
    shell(
        """
        chmod 755 .
        chmod 1777 '%2$s'
        chgrp -R %1$s volume
        chmod -R ug+rwX volume
        find volume -type d -exec chmod g+s {} +
        """
            .formatted(group, Harness.scratch(job)));
    return Harness.through(
        job,
        List.of(
            "env",
            "--unset=KUBERNETES_SERVICE_HOST",
            "setpriv",
            "--reuid=" + user,
            "--regid=" + user,
            "--groups=" + group,
            "--inh-caps=+dac_read_search",
            "--ambient-caps=+dac_read_search"));
  }

  private String shell(String commands) throws IOException {
    ProcessBuilder builder = new ProcessBuilder("sh", "-ec", commands).directory(home.toFile());
    return Tallies.execute(builder).expect(0).out().strip();
  }
}
