package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import io.dogear.recovery.control.JobStatus;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Deals seeded faults to jobs on four hosts with a disk each and a spare, and demands the unbroken
 * result of each job. A fault waits until the files show that its phase is under way, and then
 * takes a host with its disk. Unless the host is lost for good, an empty host of that name replaces
 * it. No fault may take the job back past a checkpoint that should have survived that fault.
 */
final class DiskSoak {
  private static final List<String> HOSTS = List.of("a", "b", "c", "d", "e");
  private static final int RANKS = 4;
  private static final int FAULTS_PER_JOB = 12;
  private static final int KIBIBYTES = 32 << 10;
  private static final int ROUNDS_PER_FAULT = 40;

  /** A phase can pass unseen, so a fault waits only for so many checkpoints. */
  private static final int PATIENCE_IN_CHECKPOINTS = 4;

  enum Fault {
    DURING_WRITE,
    DURING_PARITY,
    DURING_COPY,
    /** Follows a loss during a copy, which leaves a checkpoint to rebuild. */
    DURING_REBUILD,
    EVERY_DISK,
    SUPERVISOR_AND_HOST,
    /** Once in each job. */
    HOST_FOR_GOOD,
    /** Counts a fault that has missed its phase. */
    AT_ANY_TIME
  }

  private final long seed;
  private final Random random;
  private final Map<Fault, Integer> dealt = new TreeMap<>();
  private final Map<String, Integer> events = new TreeMap<>();
  private final List<String> alive = new ArrayList<>();
  private Hosts hosts;
  private Job job;
  private Run run;
  private NativeMpi mpi;

  DiskSoak(long seed) {
    this.seed = seed;
    random = new Random(seed);
  }

  Map<Fault, Integer> dealt() {
    return dealt;
  }

  /**
   * Deals at least this many faults, to image jobs and declared jobs under both MPIs. The seed
   * chooses the first kind of job, so short soaks with consecutive seeds cover all kinds too.
   */
  void run(Path home, int faults) throws IOException {
    for (long jobs = seed - 1; count() < faults; jobs++) {
      List<Fault> deck = new ArrayList<>();
      while (deck.size() < Math.min(FAULTS_PER_JOB, faults - count()) * 5 / 6) {
        List<Fault> round =
            new ArrayList<>(
                List.of(
                    Fault.DURING_WRITE,
                    Fault.DURING_PARITY,
                    Fault.DURING_COPY,
                    Fault.DURING_REBUILD));
        round.add(deck.size() / 5 % 2 == 0 ? Fault.EVERY_DISK : Fault.SUPERVISOR_AND_HOST);
        Collections.shuffle(round, random);
        deck.addAll(round);
      }
      deck.add(random.nextInt(deck.size() + 1), Fault.HOST_FOR_GOOD);
      runJob(
          Files.createDirectory(home.resolve("job-" + jobs)),
          deck,
          jobs % 2 == 0 ? "image" : "declared",
          (jobs + 1) / 2 % 2 == 0 ? NativeMpi.OPEN_MPI_4 : NativeMpi.MPICH_4);
    }
  }

  private int count() {
    return dealt.values().stream().mapToInt(Integer::intValue).sum();
  }

  void runJob(Path home, List<Fault> deck, String mode, NativeMpi chosen) throws IOException {
    int rounds = ROUNDS_PER_FAULT * deck.size() + 1;
    Files.createFile(home.resolve("slow"));
    // The holds keep the job from running out of rounds before it has had all its faults.
    RelayJob.hold(
        home, IntStream.rangeClosed(1, deck.size()).map(i -> i * ROUNDS_PER_FAULT).toArray());
    try (Hosts made = new Hosts(home, HOSTS.toArray(String[]::new));
        Job soaked = new Job(home, RANKS, Accumulator.class, "" + rounds, "" + KIBIBYTES, mode)) {
      hosts = made;
      job = Harness.through(soaked, hosts.enter(Hosts.LOGIN)).within(Duration.ofMinutes(5));
      mpi = chosen;
      alive.clear();
      alive.addAll(HOSTS);
      String expected = Accumulator.expected(rounds, KIBIBYTES);
      start();
      run.await("copied");
      // On a busy machine, a lease can run out before the first checkpoint.
      int earlyStarts = job.events("from-zero").size();
      job.events("restarting")
          .forEach(event -> System.out.println("before any fault: " + event.getString("reason")));
      for (int i = 0; i < deck.size(); i++) {
        Fault fault = deck.get(i);
        boolean mayLoseTwo = fault == Fault.EVERY_DISK || fault == Fault.DURING_REBUILD;
        long safe = newest(mayLoseTwo ? "copied" : "committed");
        inflict(fault);
        awaitRunning();
        assertThat(newest("resuming"))
            .as("the restart after " + fault)
            .isGreaterThanOrEqualTo(safe);
        // Only a new checkpoint is sure to have all its parity for the next fault.
        long before = newest("committed");
        run.until("a new checkpoint", () -> newest("committed") > before);
        assertThat(expected).startsWith(job.output(0));
        RelayJob.release(home, (i + 1) * ROUNDS_PER_FAULT);
      }
      Files.delete(home.resolve("slow"));
      run.awaitExit().expect(0);
      assertThat(job.events("from-zero")).hasSize(earlyStarts);
      assertThat(job.output(0)).isEqualTo(expected);
      assertThat(home.resolve("digests")).hasContent(expected);
      for (String host : alive) {
        assertThat(hosts.diskOf(host)).isEmptyDirectory();
      }
      job.events("committed", "copied", "rebuilding", "unrestorable", "declined")
          .forEach(event -> events.merge(event.getString("event"), 1, Integer::sum));
      System.out.printf(
          "unbroken result after %d faults: %s; events: %s%n", count(), dealt, events);
    }
  }

  /** The checkpoint of the latest event of this kind. */
  private long newest(String event) {
    return job.events(event).getLast().getLong("checkpoint");
  }

  private void start() {
    String slots = alive.stream().map(host -> host + ":1").collect(Collectors.joining(","));
    run =
        job.start(
            "--launcher",
            mpi.on(slots),
            "--local-dir",
            hosts.localDisk().toString(),
            "--lease",
            HostFailureTest.LEASE,
            "--every",
            "500ms",
            "--max-restarts",
            "20");
  }

  private void awaitRunning() {
    run.until(
        "all ranks to run",
        () -> {
          JobStatus status = Harness.status(job);
          return status != null
              && status.owner().process().pid() == run.process().pid()
              && (status.state() == JobStatus.State.RUNNING
                  || status.state() == JobStatus.State.CHECKPOINTING);
        });
  }

  private void inflict(Fault fault) throws IOException {
    switch (fault) {
      case DURING_WRITE ->
          loseDuring(fault, host -> draftHas(host, "rank-") && !draftHas(host, "parity"));
      case DURING_PARITY -> loseDuring(fault, host -> draftHas(host, "parity"));
      case DURING_COPY -> loseDuring(fault, _ -> isCopying());
      case DURING_REBUILD -> {
        loseDuring(Fault.DURING_COPY, _ -> isCopying());
        awaitRunning();
        loseDuring(fault, _ -> alive.stream().anyMatch(this::isRebuilding));
      }
      case EVERY_DISK -> {
        awaitPhase(this::isCopying);
        alive.forEach(hosts::wipe);
        replace(victim(), fault);
      }
      case SUPERVISOR_AND_HOST -> {
        awaitPhase(this::isCopying);
        String victim = victim();
        run.destroy();
        hosts.replace(victim);
        dealt.merge(fault, 1, Integer::sum);
        start();
      }
      case HOST_FOR_GOOD -> {
        awaitPhase(this::isCopying);
        String victim = victim();
        hosts.kill(victim);
        hosts.wipe(victim);
        alive.remove(victim);
        dealt.merge(fault, 1, Integer::sum);
        run.await("hosts-lost");
      }
      case AT_ANY_TIME -> replace(victim(), fault);
    }
  }

  /** The first hosts that are alive have the ranks. */
  private String victim() {
    return alive.get(random.nextInt(RANKS));
  }

  private void loseDuring(Fault fault, Predicate<String> isUnderWay) {
    String victim = victim();
    // Listing processes takes longer than a phase may last.
    List<ProcessHandle> processes = hosts.processesOn(victim);
    boolean hit = awaitPhase(() -> isUnderWay.test(victim));
    processes.forEach(ProcessHandle::destroyForcibly);
    replace(victim, hit ? fault : Fault.AT_ANY_TIME);
  }

  private void replace(String victim, Fault fault) {
    long epoch = Harness.status(job).epoch();
    hosts.replace(victim);
    dealt.merge(fault, 1, Integer::sum);
    run.until(
        "the loss to be noticed",
        () -> {
          JobStatus status = Harness.status(job);
          return status.epoch() > epoch || status.state() == JobStatus.State.RESTARTING;
        });
  }

  /** Waits for a phase, and says whether it came in time. */
  private boolean awaitPhase(BooleanSupplier isUnderWay) {
    long last = newestCommitted() + PATIENCE_IN_CHECKPOINTS;
    long start = System.nanoTime();
    while (!isUnderWay.getAsBoolean()) {
      if (newestCommitted() >= last) {
        return false;
      }
      assertThat(run.process().isAlive()).as(job::ending).isTrue();
      assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofMinutes(5));
      LockSupport.parkNanos(2_000_000);
    }
    return true;
  }

  private long newestCommitted() {
    return PrivateFiles.list(job.directory().resolve("checkpoints")).stream()
        .mapToLong(path -> Long.parseLong(path.getFileName().toString()))
        .max()
        .orElse(0);
  }

  private static Stream<Path> below(Path directory, int depth) {
    return depth == 0
        ? Stream.of(directory)
        : PrivateFiles.list(directory).stream().flatMap(entry -> below(entry, depth - 1));
  }

  /** Whether the checkpoint that is being taken has such a file on a host. */
  private boolean draftHas(String host, String prefix) {
    return below(job.directory().resolve("epochs"), 3)
        .map(draft -> draft.getFileName() + "-" + draft.getParent().getFileName())
        .flatMap(name -> below(hosts.diskOf(host), 1).flatMap(root -> below(root.resolve(name), 2)))
        .anyMatch(file -> file.getFileName().toString().startsWith(prefix));
  }

  private boolean isCopying() {
    return below(job.directory().resolve("epochs"), 4)
        .anyMatch(file -> file.toString().endsWith(".partial"));
  }

  private boolean isRebuilding(String host) {
    return below(hosts.diskOf(host), 3).anyMatch(directory -> directory.endsWith("partial"));
  }
}
