package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import mpi.CartComm;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("cluster")
class PlacementTest {
  /** Prints a count, a fixed length or 0 for the first dimension, and then the grid. */
  private static final String GRIDS =
      """
      #include <stdio.h>
      int MPI_Init(int *, char ***), MPI_Dims_create(int, int, int *), MPI_Finalize(void);
      int main(void) {
        MPI_Init(0, 0);
        for (int nodes = 1; nodes <= 1 << 30; nodes += nodes < 16384 ? 1 : nodes / 512 * 6)
          for (int count = 1; count <= 5; count++)
            for (int fixed = 0; fixed <= (count > 1 && nodes % 6 == 0 ? 6 : 0); fixed += 6) {
              int dims[5] = {fixed};
              MPI_Dims_create(nodes, count, dims);
              printf("%d %d", nodes, fixed);
              for (int d = 0; d < count; d++) printf(" %d", dims[d]);
              puts("");
            }
        return MPI_Finalize();
      }
      """;

  @TempDir Path home;

  @ParameterizedTest
  @ValueSource(strings = {"transparent", "declared"})
  void aHostsCommunicatorKeepsItsMembersAndANewOneHasThePresentHosts(String kind)
      throws IOException {
    try (Hosts hosts = new Hosts(home, "a", "b");
        Job job =
            Harness.through(new Job(home, 3, HostGroups.class, kind), hosts.enter(Hosts.LOGIN))) {
      job.run("--launcher", NativeMpi.OPEN_MPI_4.on("a:2,b:1"), "--at", "0:30:stop").expect(75);
      job.run("--at", "0:60:stop").expect(75);
      job.run("--launcher", NativeMpi.MPICH_4.on("a:1,b:2"), "--no-shm").expect(0);

      assertThat(job.events("resuming")).hasSize(2);
      assertThat(job.outputs()).containsExactly("[1, 0] [0]", "[1, 0] [2, 1]", "[2] [2, 1]");
    }
  }

  @Test
  void createDimsGivesTheGridsOfOpenMpisLibrary() throws IOException {
    Files.writeString(home.resolve("grids.c"), GRIDS);
    try (Hosts hosts = new Hosts(home)) {
      hosts.shell(Hosts.LOGIN, "gcc -o grids grids.c -l:libmpi.so.40");
      List<String> lines = hosts.shell(Hosts.LOGIN, "mpirun.openmpi -n 1 ./grids").lines().toList();

      assertThat(lines).hasSizeGreaterThan(90_000).contains("72 0 12 6");
      for (String line : lines) {
        int[] numbers = Arrays.stream(line.split(" ", -1)).mapToInt(Integer::parseInt).toArray();
        int[] dims = new int[numbers.length - 2];
        dims[0] = numbers[1];
        CartComm.createDims(numbers[0], dims);
        assertThat(dims).as(line).isEqualTo(Arrays.copyOfRange(numbers, 2, numbers.length));
      }
    }
  }
}
