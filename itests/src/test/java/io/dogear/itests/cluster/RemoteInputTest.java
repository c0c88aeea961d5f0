package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.itests.operating.InputReader;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("cluster")
class RemoteInputTest {
  @TempDir Path home;

  @ParameterizedTest
  @CsvSource({
    "OPEN_MPI_4, call, '', 1",
    "MPICH_4, call, '', 1",
    "OPEN_MPI_4, /dev/stdin, 1, ''",
    "MPICH_4, /dev/stdin, 1, ''",
    "OPEN_MPI_4, available, 2, ''",
    "MPICH_4, line, 1, ''"
  })
  void theLauncherGetsAPipeOnlyIfTheProgramReadsIt(
      NativeMpi mpi, String step, String read, String left) throws IOException {
    try (Hosts hosts = new Hosts(home, "a");
        Job job = new Job(home, 1, InputReader.class, step)) {
      List<String> gateway = new ArrayList<>(hosts.enter(Hosts.LOGIN));
      gateway.addAll(List.of("bash", "-c", "echo 1 | { \"$@\" && cat; }", "bash"));
      Result result = Harness.through(job, gateway).run("--launcher", mpi.on("a:1")).expect(0);

      assertThat(job.output(0).strip()).isEqualTo(read);
      assertThat(result.out().strip()).isEqualTo(left);
    }
  }
}
