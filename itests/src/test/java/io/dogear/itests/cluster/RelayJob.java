package io.dogear.itests.cluster;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** {@link ClusterRelay} on four ranks: how to pace it, and what it must print. */
final class RelayJob {
  static final int RANKS = 4;
  private static List<String> unbroken;

  private RelayJob() {}

  static Job in(Path home) {
    return new Job(home, RANKS, ClusterRelay.class, home.toString());
  }

  /** The outputs of a run on one host, with no native MPI and no checkpoint. */
  static List<String> unbroken(Path home) throws IOException {
    if (unbroken == null) {
      try (Job job = in(Files.createDirectory(home.resolve("unbroken")))) {
        job.run().expect(0);
        unbroken = job.outputs();
      }
    }
    return unbroken;
  }

  static void hold(Path home, int... rounds) throws IOException {
    for (int round : rounds) {
      Files.createFile(home.resolve("hold-" + round));
    }
  }

  static void release(Path home, int round) throws IOException {
    Files.delete(home.resolve("hold-" + round));
  }

  /** By rank, the host that the rank runs on. */
  static List<String> hostsOf(Job job) {
    return Harness.status(job).ranks().stream().map(rank -> rank.process().host()).toList();
  }

  static boolean allHaveSent(Job job, int round) {
    return IntStream.range(0, RANKS).allMatch(r -> job.output(r).contains("round " + round));
  }
}
