package io.dogear.itests.operating;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.itests.Damage;
import io.dogear.itests.Leftovers;
import io.dogear.itests.SmallDisk;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.JobStatus;
import io.dogear.store.JobStore;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Keeps each of two jobs under seeded faults for {@code dogear.soak.seconds} (900), and for as much
 * longer as it takes to deal one fault for every nine of them. {@code dogear.soak.seed} picks the
 * faults.
 */
@Tag("soak")
class SoakTest {
  private static final int SECONDS = Integer.getInteger("dogear.soak.seconds", 900);
  private static final int FAULTS = SECONDS / 9;
  private static final int ROUNDS = SECONDS * 10;
  private static final long MIB = 1 << 20;

  private enum Fault {
    KILL_RANK,
    KILL_RANK_TWICE,
    FREEZE,
    DAMAGE,
    FULL_DISK,
    KILL_SUPERVISOR
  }

  /** Memory is resident bytes. The journal has a bound of its own, and is left out of the disk. */
  private record Footprint(
      long supervisorMemory,
      long rankMemory,
      long descriptors,
      long threads,
      long sharedMemory,
      long disk) {}

  @TempDir Path home;
  private final Random random = new Random(Long.getLong("dogear.soak.seed", 1));
  private final Map<Fault, Integer> dealt = new TreeMap<>();
  private SmallDisk disk;
  private Job job;
  private Run run;

  @Test
  void aRingUnderFaultsEndsAsAnUnbrokenOneAndNothingGrows() throws IOException {
    soak(Ledger.class, Ledger.expected(2, ROUNDS));
  }

  @Test
  void aThreadedTaskFarmUnderFaultsEndsAsAnUnbrokenOneAndNothingGrows() throws IOException {
    soak(FarmLedger.class, FarmLedger.expected(2, ROUNDS));
  }

  private void soak(Class<?> program, List<String> expected) throws IOException {
    try (SmallDisk mounted = new SmallDisk(home.resolve("disk"));
        Job soaked = new Job(home, 2, program, "" + ROUNDS, "100", "go")) {
      disk = mounted;
      job = soaked.in(disk.root().resolve("job"));
      start();
      // The last supervisor lives for half the soak, so that a leak in it has time to show.
      deal(List.of(Fault.values()), 0.5);
      List<Fault> sparingTheSupervisor =
          Stream.of(Fault.values()).filter(fault -> fault != Fault.KILL_SUPERVISOR).toList();
      deal(sparingTheSupervisor, 0.1);
      Footprint early = footprint();
      deal(sparingTheSupervisor, 0.4);
      Footprint late = footprint();
      System.out.printf("faults: %s%nearly: %s%nlate:  %s%n", dealt, early, late);

      Files.createFile(home.resolve("go"));
      run.awaitExit().expect(0);
      assertThat(job.outputs()).isEqualTo(expected);
      assertThat(job.events("from-zero")).isEmpty();
      assertThat(Harness.scratch(job)).isEmptyDirectory();
      assertThat(late.supervisorMemory).isLessThan(early.supervisorMemory + 24 * MIB);
      assertThat(late.rankMemory).isLessThan(early.rankMemory + 24 * MIB);
      assertThat(late.descriptors).isLessThanOrEqualTo(early.descriptors);
      assertThat(late.threads).isLessThanOrEqualTo(early.threads);
      assertThat(late.sharedMemory).isEqualTo(1);
      assertThat(late.disk).isLessThan(early.disk * 3 / 2);
    }
  }

  private void start() {
    run = job.start("--every", "1s", "--frozen-after", "1s", "-J-Xmn16m");
    run.await("committed");
  }

  /** Deals every kind in turn, in a shuffled order, for this share of the soak. */
  private void deal(List<Fault> kinds, double share) throws IOException {
    long start = System.nanoTime();
    List<Fault> deck = new ArrayList<>();
    for (int count = 0;
        count < FAULTS * share || System.nanoTime() - start < SECONDS * share * 1e9;
        count++) {
      if (deck.isEmpty()) {
        deck.addAll(kinds);
        Collections.shuffle(deck, random);
      }
      Fault fault = deck.removeLast();
      LockSupport.parkNanos(random.nextLong(1_500_000_000));
      inflict(fault, random.nextInt(2));
      dealt.merge(fault, 1, Integer::sum);
      run.await("committed");
    }
  }

  private void inflict(Fault fault, int rank) throws IOException {
    switch (fault) {
      case KILL_RANK -> kill(rank);
      case KILL_RANK_TWICE -> {
        kill(rank);
        run.await("launched");
        LockSupport.parkNanos(random.nextLong(800_000_000));
        kill(1 - rank);
      }
      case FREEZE -> {
        Run.signal("STOP", run.rank(rank).orElseThrow());
        run.await("restarting");
      }
      case DAMAGE -> {
        // There must be a whole checkpoint to fall back on, and no pruning in the meantime.
        job.checkpoint();
        Run.signal("STOP", run.process());
        Damage.atRandom(JobStore.open(job.directory()).list().getLast().directory(), random);
        run.killRank(rank);
        Run.signal("CONT", run.process());
        run.await("restarting");
      }
      case FULL_DISK -> {
        long declined = Harness.status(job).counts().declined();
        run.until(
            "a decline",
            () -> {
              disk.fill();
              JobStatus status = Harness.status(job);
              return status != null && status.counts().declined() > declined;
            });
        disk.makeRoom();
        job.checkpoint();
      }
      case KILL_SUPERVISOR -> {
        run.process().destroyForcibly();
        run.awaitExit();
        start();
      }
    }
  }

  private void kill(int rank) {
    run.until("rank " + rank, () -> run.killRank(rank));
    run.await("restarting");
  }

  /** The least of several looks, since a checkpoint under way holds more for a moment. */
  private Footprint footprint() throws IOException {
    // These push damaged checkpoints out.
    for (int i = 0; i < 4; i++) {
      job.checkpoint();
    }
    long supervisor = run.process().pid();
    long journal = Files.size(new JobFiles(job.directory()).journal());
    return new Footprint(
        resident(supervisor),
        resident(run.rank(0).orElseThrow().pid()),
        least(() -> Leftovers.descriptors(supervisor).size()),
        least(() -> threads(supervisor)),
        Leftovers.descriptors(supervisor).stream()
            .filter(target -> target.startsWith("/dev/shm/"))
            .count(),
        least(
            () ->
                Leftovers.bytes(job.directory())
                    + Leftovers.bytes(Harness.scratch(job))
                    - journal));
  }

  private static long least(LongSupplier measure) {
    long least = Long.MAX_VALUE;
    for (int look = 0; look < 30; look++) {
      least = Math.min(least, measure.getAsLong());
      LockSupport.parkNanos(50_000_000);
    }
    return least;
  }

  /** Dogear's own; the JVM's come and go by their own timers. */
  private static long threads(long pid) {
    long threads = 0;
    for (Path task : PrivateFiles.list(Path.of("/proc/" + pid + "/task"))) {
      try {
        threads += Files.readString(task.resolve("comm")).startsWith("dogear") ? 1 : 0;
      } catch (IOException endedMeanwhile) {
        // Then it does not count.
      }
    }
    return threads;
  }

  private static long resident(long pid) throws IOException {
    return 4096
        * Long.parseLong(Files.readString(Path.of("/proc/" + pid + "/statm")).split(" ", -1)[1]);
  }
}
