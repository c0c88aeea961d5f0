package io.dogear.recovery.launch.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaunchCommandTest {
  private static LaunchCommand command(LauncherKind kind, String text) {
    return new LaunchCommand(kind, ShellWords.split(text));
  }

  @Test
  void quotesGroupWordsAndNothingIsExpanded() {
    assertThat(ShellWords.split(" '/my mpi/mpirun'  -x A=\"it's $B\" '' *; "))
        .containsExactly("/my mpi/mpirun", "-x", "A=it's $B", "", "*;");
    assertThatThrownBy(() -> ShellWords.split("mpirun 'x")).hasMessageContaining("unclosed");
  }

  @Test
  void hostsAreReadFromListsAndFiles(@TempDir Path home) throws IOException {
    Path file = Files.writeString(home.resolve("hosts"), "# rack\nc slots=4\n\n d:2 # new\na\n");

    assertThat(command(LauncherKind.OPEN_MPI, "mpirun -H a:2,b --hostfile=" + file).namedHosts())
        .containsExactly("a", "b", "c", "d");
  }

  @Test
  void optionsPassUnchangedUntilAHostIsLostAndThenOnlyPlacementChanges() {
    LaunchCommand command =
        command(LauncherKind.HYDRA, "mpirun -genv X -hosts -ppn 2 -hosts a,b,c -l");

    assertThat(String.join(" ", command.running(List.of("task"), 5, null)))
        .isEqualTo("mpirun -genv X -hosts -ppn 2 -hosts a,b,c -l -disable-auto-cleanup -n 5 task");
    assertThat(String.join(" ", command.running(List.of("task"), 5, List.of("a", "c"))))
        .isEqualTo("mpirun -genv X -hosts -l -hosts a:3,c:2 -disable-auto-cleanup -n 5 task");
  }

  @Test
  void craysMpiexecTakesBareHostsAndRanksPerHost() {
    LaunchCommand command =
        command(LauncherKind.PALS, "mpiexec --env A=1 --hostfile nodes --ppn 2 --cpu-bind depth");

    assertThat(String.join(" ", command.running(List.of("task"), 5, List.of("a", "c"))))
        .isEqualTo(
            "mpiexec --env A=1 --hosts a,c --ppn 3 --cpu-bind none --no-abort-on-failure"
                + " --no-transfer -n 5 task");
  }

  @Test
  void intelsMpirunIsToldEachRanksHostUnlessAllHostsGetAsMany() {
    LaunchCommand command = command(LauncherKind.INTEL, "mpirun -machinefile nodes");

    assertThat(String.join(" ", command.running(List.of(), 3, List.of("a", "c"))))
        .contains("PLACEMENT=off mpirun -hosts a,a,c -ppn 1 ");
    assertThat(String.join(" ", command.running(List.of(), 4, List.of("a", "c"))))
        .contains("mpirun -hosts a,c -ppn 2 ");
  }

  @Test
  void aPluginThatTheUserHasChosenForSrunStays() {
    LaunchCommand named = command(LauncherKind.SRUN, "srun --mpi pmi2").forLibrary("", Map.of());
    LaunchCommand inherited =
        command(LauncherKind.SRUN, "srun").forLibrary("", Map.of("SLURM_MPI_TYPE", "pmi2"));

    assertThat(named.running(List.of(), 1, null)).containsOnlyOnce("--mpi");
    assertThat(named.running(List.of(), 1, null)).noneMatch(word -> word.startsWith("--mpi="));
    assertThat(inherited.running(List.of(), 1, null)).noneMatch(word -> word.startsWith("--mpi"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "OPEN_MPI | mpirun | 6 | mpirun --host a:4,b:2",
        "OPEN_MPI | mpirun --bind-to core | 2 | mpirun --bind-to core --host a:1,b:1",
        "OPEN_MPI | mpirun | 12 | mpirun --host a:8,b:4 --oversubscribe",
        "OPEN_MPI | mpirun --map-by node | 2 | mpirun --map-by node --host a:4,b:2",
        "OPEN_MPI | mpirun --host b:2 | 2 | mpirun --host b:2",
        "HYDRA | mpirun | 5 | mpirun -hosts a:3,b:2 -disable-auto-cleanup",
        "FLUX | flux run | 2 | flux run --nodes=2 --setopt=exit-timeout=none",
        "FLUX | flux run -N1 | 2 | flux run -N1 --setopt=exit-timeout=none"
      })
  void ranksAreSpreadOverABatchJobsHostsUnlessTheUserPlacesThem(
      LauncherKind kind, String typed, int ranks, String expected) {
    LaunchCommand command =
        command(kind, typed).onHosts(List.of(new HostSlots("a", 4), new HostSlots("b", 2)), ranks);

    assertThat(String.join(" ", command.running(List.of(), ranks, null)))
        .isEqualTo(expected + " -n " + ranks);
  }

  @Test
  void aHeterogeneousStepHasASectionForEachComponentThatIsLeft() {
    HeterogeneousStep step =
        new HeterogeneousStep(
            command(LauncherKind.SRUN, "srun --mpi=pmi2"),
            List.of(new HostSlots("a", 1, 0), new HostSlots("b", 2, 1), new HostSlots("c", 2, 1)));

    assertThat(String.join(" ", step.running(List.of("task"), 5, null)))
        .matches(
            "srun --mpi=pmi2 --het-group=0 .* -n 1 task : --mpi=pmi2 --het-group=1 .* -n 4 task");
    assertThat(String.join(" ", step.running(List.of("task"), 5, List.of("b", "c"))))
        .matches("srun --mpi=pmi2 --het-group=1 --nodelist=b,c [^:]* -n 5 task");
  }

  @Test
  void aBadLauncherIsNamed() {
    assertThatThrownBy(() -> LaunchCommand.parse(" ")).hasMessageContaining("empty");
    assertThatThrownBy(() -> LaunchCommand.parse("/no/mpirun"))
        .hasMessageContaining("can't be run");
    assertThatThrownBy(() -> LaunchCommand.parse("true")).hasMessageContaining("neither srun nor");
    assertThatThrownBy(() -> LaunchCommand.parse("mpirun_rsh")).hasMessageContaining("mpiexec");
    assertThatThrownBy(() -> LaunchCommand.parse("srun --ntasks=4"))
        .hasMessageContaining("number of ranks");
  }
}
