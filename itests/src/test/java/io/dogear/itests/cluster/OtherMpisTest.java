package io.dogear.itests.cluster;

import static io.dogear.itests.cluster.NativeMpi.INTEL_MPI;
import static io.dogear.itests.cluster.NativeMpi.MPICH_5;
import static io.dogear.itests.cluster.NativeMpi.MVAPICH;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import io.dogear.recovery.control.JobStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Intel MPI, MVAPICH and the standard ABI as they are, and Cray's MPI as it is documented. */
@Tag("cluster")
class OtherMpisTest {
  /** Takes only the options of Cray's mpiexec, and sets its variable. Hydra does the work. */
  private static final String PALS =
      """
      #!/bin/sh
      while :; do
        case $1 in
          --version) echo 'mpiexec version 1.8.0 revision 0'; exit ;;
          --no-abort-on-failure) cleanup=-disable-auto-cleanup; shift ;;
          --no-transfer) shift ;;
          --hosts) hosts=$2; shift 2 ;;
          --ppn) ppn=$2; shift 2 ;;
          -n) ranks=$2; shift 2 ;;
          -*) echo "mpiexec: unrecognized option '$1'" >&2; exit 1 ;;
          *) break ;;
        esac
      done
      exec "${0%/*}/hydra" $cleanup -hosts "$hosts" -ppn "$ppn" -n "$ranks" \\
        sh -c 'PALS_RANKID=$PMI_RANK exec "$@"' sh "$@"
      """;

  @TempDir Path home;

  static Stream<NativeMpi> derived() {
    return Stream.of(INTEL_MPI, MVAPICH).filter(NativeMpi::isProvided);
  }

  static Stream<NativeMpi> standard() {
    return Stream.of(MPICH_5, INTEL_MPI).filter(NativeMpi::isProvided);
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("derived")
  void aJobRunsOnTheLaunchersOwnLibraryAndOutlivesAFailure(NativeMpi mpi) throws IOException {
    RelayJob.hold(home, 1);
    try (Hosts hosts = new Hosts(home, "a", "b", "c");
        Job job = job(hosts, mpi.loaded())) {
      Run run = job.start("--launcher", mpi.on("a:2,b:1,c:1"));
      run.until("round 1", () -> RelayJob.allHaveSent(job, 1));
      job.checkpoint();
      assertThat(mappings(hosts, job)).contains(mpi.home() + "/lib/libmpi.so");

      if (Boolean.getBoolean("dogear.full")) {
        hosts.kill("c");
        assertThat(run.await("hosts-lost").getArray("lost")).containsExactly("c");
      } else {
        hosts.shell("c", "kill -s KILL " + Harness.status(job).ranks().getLast().process().pid());
        run.await("restarting");
      }
      RelayJob.release(home, 1);
      run.awaitExit().expect(0);

      assertThat(job.events("resuming")).isNotEmpty();
      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
    }
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("standard")
  void aLibraryWithTheStandardAbiCarriesAJob(NativeMpi mpi) throws IOException {
    try (Hosts hosts = new Hosts(home, "a", "b");
        Job job = job(hosts, mpi.loaded())) {
      String library = mpi.home() + "/lib/libmpi_abi.so.1";
      job.run("--launcher", mpi.on("a:2,b:2"), "--mpi-library", library).expect(0);

      assertThat(job.events("restarting")).isEmpty();
      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
    }
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("derived")
  void plainSrunStartsTheMpiThatIsLoaded(NativeMpi mpi) throws IOException {
    RelayJob.hold(home, 1);
    try (Hosts hosts = new Hosts(home, "a", "b");
        Job job = RelayJob.in(home)) {
      Slurm _ = new Slurm(hosts, home, job, "a", "b");
      List<String> gateway = hosts.enter(Hosts.LOGIN);
      gateway.addAll(mpi.loaded());
      Run run = Harness.through(job, gateway).start("--launcher", "srun --nodes=2");
      run.until("round 1", () -> RelayJob.allHaveSent(job, 1));
      job.checkpoint();
      assertThat(mappings(hosts, job)).contains(mpi.home() + "/lib/libmpi.so");
      RelayJob.release(home, 1);
      run.awaitExit().expect(0);

      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
    }
  }

  @Test
  void craysMpiexecStartsTheLibraryOfCraysModule() throws IOException {
    Path bin = Files.createDirectory(home.resolve("bin"));
    Path mpiexec = Hosts.script(bin.resolve("mpiexec"), PALS);
    Path libraries = Files.createDirectories(home.resolve("cray/lib-abi-mpich"));
    RelayJob.hold(home, 1);
    try (Hosts hosts = new Hosts(home, "a", "b");
        Job job = job(hosts, List.of("env", "CRAY_MPICH_DIR=" + libraries.getParent()))) {
      // Beside these copies of Hydra's programs there is no library.
      hosts.shell(
          Hosts.LOGIN,
          """
          cp /usr/bin/mpiexec.hydra bin/hydra
          cp /usr/bin/hydra_pmi_proxy bin
          cp /usr/lib/*/libmpich.so.12 cray/lib-abi-mpich/libmpi.so.12
          """);
      Run run = job.start("--launcher", mpiexec + " --hosts a,b --ppn 2");
      run.until("round 1", () -> RelayJob.allHaveSent(job, 1));
      job.checkpoint();
      assertThat(mappings(hosts, job)).contains(libraries + "/libmpi.so.12");
      RelayJob.release(home, 1);
      run.awaitExit().expect(0);

      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
    }
  }

  private Job job(Hosts hosts, List<String> environment) {
    List<String> gateway = new ArrayList<>(hosts.enter(Hosts.LOGIN));
    gateway.addAll(environment);
    return Harness.through(RelayJob.in(home), gateway);
  }

  /** The files that rank 0 has mapped. */
  private static String mappings(Hosts hosts, Job job) {
    JobStatus status = Harness.status(job);
    var process = status.ranks().getFirst().process();
    return hosts.shell(process.host(), "cat /proc/" + process.pid() + "/maps");
  }
}
