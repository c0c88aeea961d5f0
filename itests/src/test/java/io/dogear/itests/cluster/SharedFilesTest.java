package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("cluster")
class SharedFilesTest {
  /** Sets the wall clock of host a an hour ahead, and that of host b two hours back. */
  private static final String SKEW =
      """
      #include <sys/syscall.h>
      #include <time.h>
      #include <unistd.h>
      static long skew;
      __attribute__((constructor)) static void choose(void) {
        char host[64] = "";
        gethostname(host, sizeof host - 1);
        skew = host[0] == 'a' ? 3600 : host[0] == 'b' ? -7200 : 0;
      }
      int clock_gettime(clockid_t clock, struct timespec *time) {
        int result = syscall(SYS_clock_gettime, clock, time);
        if (clock == CLOCK_REALTIME) time->tv_sec += skew;
        return result;
      }
      """;

  @TempDir Path home;

  @Test
  void changesFromHostsWhoseClocksDisagreeAreUndoneInTheirOrder() throws IOException {
    Files.writeString(home.resolve("skew.c"), SKEW);
    Path fail = Files.createFile(home.resolve("fail"));
    try (Hosts hosts = new Hosts(home, "a", "b")) {
      hosts.shell(Hosts.LOGIN, "gcc -shared -fPIC -o skew.so skew.c");
      hosts.set("LD_PRELOAD=" + home.resolve("skew.so"));
      assertThat(Long.parseLong(hosts.shell("a", "date +%s")))
          .isGreaterThan(Long.parseLong(hosts.shell("b", "date +%s")) + 10_000);
      try (Job job =
          Harness.through(
              new Job(home, 2, SharedFileWriter.class, "turns"), hosts.enter(Hosts.LOGIN))) {
        job.run("--launcher", NativeMpi.MPICH_4.on("a:1,b:1")).expect(1);
        job.run("--launcher", NativeMpi.MPICH_4.on("b:2")).expect(1);
        Files.delete(fail);
        job.run("--launcher", NativeMpi.MPICH_4.on("b:1,a:1")).expect(0);
        assertThat(job.events("resuming")).hasSize(2);
        assertThat(job.outputs()).containsOnly("no jump\n");
      }
    }
    assertThat(home.resolve("counter")).hasBinaryContent(new byte[] {12});
    assertThat(home.resolve("text")).hasContent("0,1,2,3,4,5,6,7,8,9,10,11,");
  }

  @Test
  void aRankThatWakesOnALostHostChangesNeitherTheFilesNorTheOutput() throws IOException {
    Path hold = Files.createFile(home.resolve("hold"));
    try (Hosts hosts = new Hosts(home, "a", "b");
        Job job =
            Harness.through(
                new Job(home, 2, SharedFileWriter.class, "held"), hosts.enter(Hosts.LOGIN))) {
      Run run =
          job.start(
              "--launcher", NativeMpi.MPICH_4.on("a:1,b:1"), "--lease", HostFailureTest.LEASE);
      run.await("running");
      run.until("rank 1 to write", () -> job.output(1).contains("step 2"));
      job.checkpoint();
      long sleeper = Harness.status(job).ranks().getLast().process().pid();
      hosts.freeze("b");
      run.await("fencing");
      Files.delete(hold);
      run.awaitExit().expect(0);
      String sums = "cksum counter log last-0 last-1";
      String files = hosts.shell(Hosts.LOGIN, sums);
      List<String> outputs = job.outputs();

      hosts.shell("b", "kill -s CONT " + sleeper);
      String state = "cut -d ' ' -f 3 /proc/" + sleeper + "/stat";
      Await.until("the old rank to halt", () -> hosts.shell("b", state).equals("Z"));

      assertThat(hosts.shell(Hosts.LOGIN, sums)).isEqualTo(files);
      assertThat(job.outputs()).isEqualTo(outputs);
      assertThat(Files.readAllLines(home.resolve("log")))
          .hasSize((int) outputs.stream().flatMap(String::lines).count());
    }
  }
}
