package io.dogear.itests.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.testkit.Jobs;
import io.dogear.testkit.JobsExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.MPI;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@ExtendWith(JobsExtension.class)
class DialectsTest {
  private static final List<String> PASSED =
      List.of("rank 0 passed\n", "rank 1 passed\n", "rank 2 passed\n");

  /** Rank 0 makes at least this many calls in each tour. */
  @ParameterizedTest
  @CsvSource({"io.dogear.itests.api.OpenMpiTour, 100", "io.dogear.itests.api.MpiJavaTour, 30"})
  void aDialectBehavesAsDocumentedAcrossRestarts(Class<?> tour, int calls, Jobs jobs) {
    List<String> options = new ArrayList<>();
    for (int call : new Random(1).ints(1, calls).distinct().limit(2).toArray()) {
      options.addAll(List.of("--at", "0:" + call + ":kill"));
    }
    Job job = jobs.of(3, tour, "one", "two words");
    job.run(options.toArray(String[]::new)).expect(0);
    assertThat(job.outputs()).isEqualTo(PASSED);
    assertThat(job.events("resuming")).hasSize(2);
  }

  @Tag("full")
  @ParameterizedTest
  @CsvSource({"io.dogear.itests.api.OpenMpiTour", "io.dogear.itests.api.MpiJavaTour"})
  void aJobCanBeKilledInEveryCall(Class<?> tour, Jobs jobs) {
    // The one command holds well over a hundred restarts.
    Job job = jobs.of(3, tour, "one", "two words").within(Duration.ofMinutes(20));
    job.run("--max-restarts", "1000", "--at", "0:1-:kill").expect(0);
    assertThat(job.outputs()).isEqualTo(PASSED);
    assertThat(job.events("resuming")).hasSizeGreaterThan(30);
  }

  @Test
  void longMessagesArriveWholeOnceTheCLibraryCopiesThem(Jobs jobs) {
    Job job = jobs.of(2, LongMessages.class);
    job.run().expect(0);
    assertThat(job.events("committed")).isNotEmpty();
  }

  static IntStream threadLevels() {
    return Boolean.getBoolean("dogear.full")
        ? IntStream.rangeClosed(MPI.THREAD_SINGLE, MPI.THREAD_MULTIPLE)
        : IntStream.of(MPI.THREAD_SERIALIZED, MPI.THREAD_MULTIPLE);
  }

  @ParameterizedTest
  @MethodSource("threadLevels")
  void everyThreadLevelIsProvided(int level, Jobs jobs) {
    Job job = jobs.of(2, Threaded.class, "" + level);
    job.run().expect(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "abort     | 42 | false | Failing.fail | the program called Abort(42)",
        "fatal     | 6  | false | Failing.fail | MPI_ERR_RANK in send on rank 1: the destination is 5",
        "thrown    | 1  | true  | Failing.fail | mpi.MPIException: MPI_ERR_RANK in Send on rank 1",
        "two roots | 1  | false | Failing.main | called broadcast with another root",
      })
  void aFailureEndsTheWholeJobAndSaysWhere(
      String how, int code, boolean unwinds, String frame, String words, Jobs jobs) {
    Job job = jobs.of(2, Failing.class, how);
    String report = job.run().expect(code).err() + job.errors(0) + job.errors(1);
    assertThat(report).contains(words, frame).containsPattern("rank [01]");
    assertThat(job.output(1)).isEqualTo(unwinds ? "unwound\n" : "");
    assertThat(job.events("restarting")).isEmpty();
  }
}
