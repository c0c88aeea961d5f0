package io.dogear.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.disk.SimulatedFiles;
import io.dogear.store.part.PartReader;
import io.dogear.store.part.PartWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Plays the supervisor and the ranks of a job whose state is one array a rank. */
final class StoredJobs {
  private static final ServiceThreads THREADS =
      new ServiceThreads(Thread.currentThread().getThreadGroup());

  static final String PART = "state";
  static final int RANKS = 2;

  private StoredJobs() {}

  static byte[] random(long seed, int bytes) {
    byte[] data = new byte[bytes];
    new Random(seed).nextBytes(data);
    return data;
  }

  /** Mostly the same in every checkpoint, and enough for its file to be shared. */
  static byte[] state(long number, int rank) {
    byte[] state = random(rank, 80_000);
    state[5000] = (byte) number;
    return state;
  }

  /** Takes a checkpoint of each rank's {@link #state}. */
  static Checkpoint take(JobStore store, Epoch epoch, String name) {
    long number = epoch.begin();
    try {
      List<RankReceipt> receipts = new ArrayList<>();
      for (int rank = 0; rank < RANKS; rank++) {
        receipts.addFirst(save(store, epoch, number, rank, state(number, rank)));
      }
      return epoch.commit(number, name, receipts, Map.of("program", "Heat"));
    } catch (RuntimeException e) {
      epoch.abandon(number);
      throw e;
    }
  }

  /** Takes a checkpoint of one rank that holds these bytes. */
  static Checkpoint takeOf(JobStore store, Epoch epoch, byte[] state) {
    long number = epoch.begin();
    return epoch.commit(number, null, List.of(save(store, epoch, number, 0, state)), Map.of());
  }

  static RankReceipt save(JobStore store, Epoch epoch, long number, int rank, byte[] state) {
    RankDraft draft =
        new RankStore(store.disk, epoch.workDirectory(), rank, () -> 0, THREADS, 2).draft(number);
    try {
      try (PartWriter part = draft.create(PART)) {
        part.write(state, 0, state.length);
      }
      return draft.seal();
    } finally {
      draft.discard();
    }
  }

  static byte[] read(Checkpoint checkpoint, int rank) {
    try (PartReader part = checkpoint.parts(rank).open(PART)) {
      byte[] state = new byte[(int) part.length()];
      part.read(state, 0, state.length);
      return state;
    }
  }

  static void assertHolds(Checkpoint checkpoint, int rank, byte[] state) {
    assertThat(Arrays.mismatch(read(checkpoint, rank), state)).as("first wrong byte").isEqualTo(-1);
  }

  /** Checks a checkpoint that {@link #take} took. */
  static void assertWhole(Checkpoint checkpoint) {
    assertThat(checkpoint.ranks()).isEqualTo(RANKS);
    for (int rank = 0; rank < RANKS; rank++) {
      assertHolds(checkpoint, rank, state(checkpoint.number(), rank));
    }
  }

  static List<Long> numbers(List<CheckpointEntry> entries) {
    return entries.stream().map(CheckpointEntry::number).toList();
  }

  static JobStore storeOn(SimulatedFiles disk) {
    try {
      return JobStore.create(disk, SimulatedFiles.ROOT);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<Path> files(Path directory) throws IOException {
    try (Stream<Path> paths = Files.walk(directory)) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    }
  }

  static Object inode(Path file) {
    try {
      return Files.getAttribute(file, "unix:ino");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What the files take on disk, with hard links counted once. */
  static long space(Path directory) throws IOException {
    Map<Object, Long> sizes = new HashMap<>();
    for (Path file : files(directory)) {
      sizes.put(inode(file), Files.size(file));
    }
    return sizes.values().stream().mapToLong(Long::longValue).sum();
  }
}
