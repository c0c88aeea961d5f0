package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.JsonMap;
import io.dogear.recovery.check.Run;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** {@link Accumulator} for twelve rounds: how to pace it, and what it must leave. */
record AccumulatorJob(Job job) implements AutoCloseable {
  static final int KIBIBYTES = 12 << 10;
  private static final int ROUNDS = 12;

  /** A job that marks time before each of these rounds. */
  static AccumulatorJob in(Path home, int ranks, String mode, int... holds) throws IOException {
    RelayJob.hold(home, holds);
    return new AccumulatorJob(
        new Job(home, ranks, Accumulator.class, "" + ROUNDS, "" + KIBIBYTES, mode).with("-v"));
  }

  /** Waits until the job is held before this round. */
  void awaitRound(Run run, int round) {
    run.until("round " + round, () -> job.output(0).lines().count() == round);
  }

  void goOn(Run run, int from, int to) throws IOException {
    RelayJob.release(job.home(), from);
    awaitRound(run, to);
  }

  /** Takes a checkpoint, and waits for its copy. */
  long checkpointAndCopy(Run run) {
    long number = job.checkpoint();
    run.until(
        "the copy of checkpoint " + number,
        () -> job.events("copied").stream().anyMatch(e -> e.getLong("checkpoint") == number));
    return number;
  }

  /**
   * Takes a checkpoint, and leaves it as it is while a slow copy has not reached the job directory.
   */
  long checkpointWithoutCopy(Run run) throws IOException {
    long number = checkpointAndCopy(run);
    dropCopy(number);
    assertThat(
            filesUnder(job.directory().resolve("checkpoints/" + number)).stream()
                .mapToLong(file -> file.toFile().length())
                .sum())
        .as("the bytes that a local checkpoint writes to the job directory")
        .isLessThan(KIBIBYTES * 1024L / 10);
    return number;
  }

  void dropCopy(long number) {
    PrivateFiles.remove(job.directory().resolve("checkpoints/" + number + "/copy"));
  }

  List<Long> resumedFrom() {
    return job.events("resuming").stream().map(event -> event.getLong("checkpoint")).toList();
  }

  JsonMap listed(long number) {
    return job.command("list", "--json").expect(0).json().getArray("checkpoints").stream()
        .map(JsonMap.class::cast)
        .filter(each -> each.getLong("id") == number)
        .findFirst()
        .orElseThrow();
  }

  void assertUnbrokenResult() {
    String expected = Accumulator.expected(ROUNDS, KIBIBYTES);
    assertThat(job.output(0)).isEqualTo(expected);
    assertThat(job.home().resolve("digests")).hasContent(expected);
  }

  static List<Path> filesUnder(Path directory) throws IOException {
    try (Stream<Path> all = Files.walk(directory)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  @Override
  public void close() {
    job.close();
  }
}
