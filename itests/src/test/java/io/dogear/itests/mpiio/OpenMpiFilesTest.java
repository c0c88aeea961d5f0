package io.dogear.itests.mpiio;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Open MPI, called from C, is the judge of what a view means. */
@Tag("cluster")
class OpenMpiFilesTest {
  private static final int RANKS = 3;
  private static final int CASES = Boolean.getBoolean("dogear.full") ? 600 : 80;
  private static final long SEED = Long.getLong("dogear.seed", 1);

  @TempDir Path home;

  @Test
  void filesWrittenThroughRandomViewsEqualOpenMpis() throws Exception {
    RandomViews views = new RandomViews(SEED, RANKS);
    List<List<String>> cases = new ArrayList<>();
    for (int index = 0; index < CASES; index++) {
      cases.add(views.next(index));
      for (int rank = 0; rank < RANKS; rank++) {
        Files.writeString(
            home.resolve("cases." + rank), cases.getLast().get(rank) + "\n", CREATE, APPEND);
      }
    }
    Path theirs = Files.createDirectory(home.resolve("theirs"));
    Path ours = Files.createDirectory(home.resolve("ours"));
    try (InputStream source = getClass().getResourceAsStream("views.c")) {
      Files.copy(source, home.resolve("views.c"));
    }
    run("mpicc.openmpi -O1 views.c -o views");
    // With data sieving, Open MPI 4.1 fills the gaps of a new file with whatever its buffer held.
    run(
        "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca oob_tcp_if_include lo"
            + " --mca pml ob1 --mca btl self,vader --mca mpi_yield_when_idle 1"
            + " --mca io ompio --mca fbtl_posix_write_datasieving 0"
            + (" -np " + RANKS + " ./views cases theirs"));
    try (Job job = new Job(home, RANKS, ViewWriter.class, "cases", "ours")) {
      job.run().expect(0);
    }

    long bytes = 0;
    List<String> different = new ArrayList<>();
    for (int index = 0; index < CASES; index++) {
      bytes += Files.size(theirs.resolve("" + index));
      if (Files.mismatch(ours.resolve("" + index), theirs.resolve("" + index)) >= 0) {
        different.add(String.join("\n", cases.get(index)) + "\n");
      }
    }
    assertThat(different).as("the cases that differ, of seed " + SEED).isEmpty();
    assertThat(bytes).isGreaterThan(1000L * CASES);
  }

  private void run(String command) throws IOException, InterruptedException {
    Path log = home.resolve("log");
    Process process =
        new ProcessBuilder(command.split(" ", -1))
            .directory(home.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      process.getOutputStream().close();
      assertThat(process.waitFor(5, MINUTES)).as(command + " ends").isTrue();
      assertThat(process.exitValue()).as(Files.readString(log)).isZero();
    } finally {
      process.destroy();
    }
  }
}
