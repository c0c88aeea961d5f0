package io.dogear.itests.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.examples.Heat;
import io.dogear.examples.PaddedStruct;
import io.dogear.examples.ThreadedTaskFarm;
import io.dogear.examples.WorkQueue;
import io.dogear.recovery.check.InFlightMessage;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import io.dogear.testkit.Jobs;
import io.dogear.testkit.JobsExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each example is stopped with its messages in flight, and resumed in new JVMs. The padded struct
 * sleeps for a minute, so its jobs are resumed first and looked at last.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@ExtendWith(JobsExtension.class)
class ExamplesTest {
  private record Sleeper(Job job, Run resumed, String expected) {}

  private final Jobs sleepingJobs = new Jobs();
  private final List<Sleeper> sleepers = new ArrayList<>();

  @Order(1)
  @ParameterizedTest
  @CsvSource({"bytes, 14, B...FFFFB...FFFFIIII", "ints, 20, IIIIFFFFIIIIFFFFIIII"})
  void aStructIsCheckpointedWithoutWaitingForTheSleep(String variant, int size, String layout) {
    Job job = sleepingJobs.of(2, PaddedStruct.class, variant);
    Run run = job.start();
    run.awaitCall(0, "sleep");
    run.awaitCall(1, "sleep");
    job.command("checkpoint", "--stop").expect(0);
    run.awaitExit().expect(75);

    assertThat(job.messages())
        .singleElement()
        .satisfies(
            message -> {
              assertThat(message)
                  .returns(0, InFlightMessage::sender)
                  .returns(1, InFlightMessage::receiver)
                  .returns(7, InFlightMessage::tag)
                  .returns(1L, InFlightMessage::count)
                  .returns((long) size, InFlightMessage::size)
                  .returns(20L, InFlightMessage::extent)
                  .returns(layout, InFlightMessage::layout);
              assertThat(message.values()).hasToString("[1, 4329.1, 2, 8474.73, 48]");
            });
    assertThat(job.output(1)).isEmpty();
    String expected = "size " + size + ", extent 20: 1, 4329.1, 2, 8474.73, 48\n";
    sleepers.add(new Sleeper(job, job.start(), expected));
  }

  @Order(Integer.MAX_VALUE)
  @Test
  void theStructsArriveWhenTheRestOfTheSleepIsOver() {
    assertThat(sleepers).hasSize(2);
    for (Sleeper sleeper : sleepers) {
      sleeper.resumed().awaitExit().expect(0);
      assertThat(sleeper.job().events("resuming")).hasSize(1);
      assertThat(sleeper.job().output(1)).isEqualTo(sleeper.expected());
    }
  }

  @AfterAll
  void endTheSleepers() {
    sleepingJobs.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"scatterv", "sends"})
  void matrixBlocksArriveAsPlainBytes(String how, Jobs jobs) throws IOException {
    Job job = jobs.of(6, Late.class, "4", "MatrixBlocks", how);
    List<InFlightMessage> messages = stopAndResume(job, "Finalize");

    assertThat(messages).anyMatch(m -> m.receiver() == 4 && m.size() == 16);
    assertThat(job.output(4))
        .isEqualTo("rank 4: [52, 53, 54, 55, 64, 65, 66, 67, 76, 77, 78, 79, 88, 89, 90, 91]\n");
    for (int rank = 0; rank < 6; rank++) {
      int corner = rank / 3 * 48 + rank % 3 * 4;
      int[] block = IntStream.range(0, 16).map(i -> corner + i / 4 * 12 + i % 4).toArray();
      assertThat(job.output(rank)).isEqualTo("rank " + rank + ": " + Arrays.toString(block) + "\n");
    }
  }

  @ParameterizedTest
  @CsvSource({"2, 5, 4, 0 0 0 1 1", "4, 2, 3, 0 1"})
  void unevenRowsComeBack(int ranks, int rows, int columns, String owners, Jobs jobs)
      throws IOException {
    Job job = jobs.of(ranks, Late.class, "1", "UnevenRows", "" + rows, "" + columns);
    List<InFlightMessage> messages = stopAndResume(job, "gatherv");

    assertThat(messages).anyMatch(m -> m.receiver() == 1 && m.count() * m.size() > 0);
    List<String> expected = new ArrayList<>();
    for (String owner : owners.split(" ", -1)) {
      int first = expected.size() * columns + 100 * (Integer.parseInt(owner) + 1);
      expected.add(Arrays.toString(IntStream.range(first, first + columns).toArray()));
    }
    assertThat(job.output(0).lines()).isEqualTo(expected);
  }

  @Test
  void columnsAnObjectAndAMixedStructArriveInTheMpiJavaDialect(Jobs jobs) throws IOException {
    Job job = jobs.of(3, Late.class, "2", "ColumnsAndObjects");
    List<InFlightMessage> messages = stopAndResume(job, "Finalize");

    assertThat(messages).filteredOn(m -> m.receiver() == 2 && m.count() * m.size() > 0).hasSize(4);
    for (int rank = 0; rank < 3; rank++) {
      String column = Arrays.toString(new double[] {rank, 10 + rank, 20 + rank});
      assertThat(job.output(rank))
          .isEqualTo(
              "rank %d: sent %s, scattered %s, columns [2, 3, 5], reading 42 0.5\n"
                  .formatted(rank, column, column));
    }
  }

  @Test
  void heatEndsAsASequentialSolverDoes(Jobs jobs) {
    Job job = jobs.of(4, Heat.class, "33", "40");
    // Init, making the grid, twenty steps of nine calls, and the four sends of the next.
    job.script().checkpointAt(0, 2 + 20 * 9 + 4).stop();
    assertThat(job.messages()).anyMatch(m -> !m.collective());
    job.resume();

    assertThat(job.events("resuming")).hasSize(1);
    assertThat(job.output(0)).isEqualTo(SequentialHeat.output(33, 40));
  }

  @Test
  void theThreadedTaskFarmIsSavedWhileItsWorkersCompute(Jobs jobs) {
    int tasks = 8;
    long samples = 30_000_000;
    Job job = jobs.of(2, ThreadedTaskFarm.class, "" + tasks, "" + samples);
    job.script().checkpointAt(1, 5).stop();
    assertThat(job.output(0)).isEmpty();
    job.resume();

    long hits = LongStream.range(0, tasks).map(t -> ThreadedTaskFarm.countHits(t, samples)).sum();
    assertThat(job.events("resuming")).hasSize(1);
    assertThat(job.output(0)).isEqualTo("pi is about " + 4.0 * hits / (tasks * samples) + "\n");
  }

  @Test
  @Tag("slow")
  void theWorkQueueHandsOutEachRangeOnceAcrossKills(Jobs jobs) {
    Job job = jobs.of(3, WorkQueue.class, "100", "10000");
    // Every rank makes these calls: Init, the window, the lock, and its first fetchAndOp and flush.
    job.run("--at", "1:4:kill=0", "--at", "2:5:kill").expect(0);

    assertThat(job.events("resuming")).isNotEmpty();
    assertThat(job.output(0)).isEqualTo("there are 78498 primes below 1000000\n");
  }

  /** Stops the job once its root waits in this call, resumes it, and gives what was in flight. */
  private List<InFlightMessage> stopAndResume(Job job, String rootCall) throws IOException {
    Run run = job.start();
    run.awaitCall(0, rootCall);
    job.command("checkpoint", "--stop").expect(0);
    run.awaitExit().expect(75);
    List<InFlightMessage> messages = job.messages();
    Files.createFile(job.home().resolve("go"));
    job.resume();
    assertThat(job.events("resuming")).hasSize(1);
    return messages;
  }
}
