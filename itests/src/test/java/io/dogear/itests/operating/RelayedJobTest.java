package io.dogear.itests.operating;

import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.RankReport;
import io.dogear.store.disk.PrivateFiles;
import io.dogear.testkit.Jobs;
import io.dogear.testkit.JobsExtension;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A job on one host that is large enough for rank 0 to carry the other ranks' reports. */
@Tag("slow")
@ExtendWith(JobsExtension.class)
class RelayedJobTest {
  private static final int RANKS = 9;

  /** Rank 0 ends first. The last rank goes on while there is a file of the argument's name. */
  public static final class Lingering {
    public static void main(String[] args) throws InterruptedException {
      MPI.Init(args);
      int[] sum = {MPI.COMM_WORLD.getRank()};
      boolean last = sum[0] == RANKS - 1;
      for (int round = 0; round < 3; round++) {
        MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
      }
      MPI.Finalize();
      while (last && new File(args[args.length - 1]).exists()) {
        Thread.sleep(50);
      }
      System.out.println(sum[0]);
    }
  }

  @Test
  void itResumesAfterAKillAndARankOutlivesItsRelay(Jobs jobs, @TempDir Path home)
      throws IOException {
    Path hold = Files.createFile(home.resolve("hold"));
    Job job = jobs.of(RANKS, Lingering.class, hold.toString());
    Run run = job.start("--every", "never", "--at", "7:3:kill");
    run.await("resuming");
    run.until("rank 0 to end", () -> !job.output(0).isEmpty() && run.rank(0).isEmpty());
    ControlFile own =
        new AttemptFiles(PrivateFiles.list(new JobFiles(job.directory()).attempts()).getFirst())
            .report(RANKS - 1);
    long before = beatIn(own);
    run.until("the last rank to write its own report", () -> beatIn(own) > before + 2);
    Files.delete(hold);
    run.awaitExit().expect(0);

    assertThat(job.outputs()).hasSize(RANKS).containsOnly(36 * RANKS * RANKS + "\n");
    assertThat(job.events("restarting")).hasSize(1);
  }

  private static long beatIn(ControlFile file) {
    JsonObject json = file.readSettled();
    return json == null ? 0 : new RankReport(json).beat();
  }
}
