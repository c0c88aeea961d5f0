package io.dogear.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.disk.RetryingFiles;
import io.dogear.store.disk.SimulatedFiles;
import io.dogear.store.part.MemoryParts;
import io.dogear.store.part.PartReader;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Parts go through staging memory and real files, and are compared with parts kept in arrays. */
class PartsTest {
  private static final ServiceThreads THREADS =
      new ServiceThreads(Thread.currentThread().getThreadGroup());

  private static final byte[] POOL = StoredJobs.random(0, 4 << 20);

  @TempDir Path directory;
  private Epoch epoch;

  static IntStream seeds() {
    return IntStream.range(0, Boolean.getBoolean("dogear.full") ? 100 : 6);
  }

  @BeforeEach
  void claim() {
    epoch = JobStore.create(directory).claim(0);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anyInterleavingOfWritesReadsBackAtAnyOffset(int seed) {
    RankStore rank = rank(seed % 2 == 0 ? 0 : Long.MAX_VALUE);
    for (int generation = 0; generation < 5; generation++) {
      MemoryParts model = new MemoryParts();
      write(model, seed, generation);
      long number = epoch.begin();
      RankDraft draft = rank.draft(number);
      write(draft, seed, generation);
      Checkpoint checkpoint = commit(number, draft);

      checkpoint.verify();
      assertThat(checkpoint.partNames(0)).hasSameElementsAs(model.contents().keySet());
      Random random = new Random(seed);
      model.contents().forEach((name, bytes) -> compare(checkpoint, name, bytes, random));
    }
  }

  /** The same writes in each generation, except that a few differ in length and content. */
  private static void write(PartSink sink, int seed, int generation) {
    Random random = new Random(seed);
    List<PartWriter> open = new ArrayList<>();
    for (int step = 0; step < 150; step++) {
      int action = random.nextInt(12);
      if (open.isEmpty() || action == 0) {
        open.add(sink.create("part " + step));
      } else if (action == 1) {
        open.remove(random.nextInt(open.size())).close();
      } else if (action < 5) {
        open.get(random.nextInt(open.size())).boundary();
      } else {
        int bytes = random.nextInt(1 << random.nextInt(22)) + (action == 5 ? generation : 0);
        int offset = random.nextInt(1 << 20) + (action == 6 ? generation : 0);
        open.get(random.nextInt(open.size())).write(POOL, offset, bytes);
      }
    }
    open.forEach(PartWriter::close);
  }

  private static void compare(Checkpoint checkpoint, String name, byte[] expected, Random random) {
    try (PartReader part = checkpoint.parts(0).open(name)) {
      assertThat(part.length()).isEqualTo(expected.length);
      for (int i = 0; i < 20; i++) {
        int start = i == 0 ? 0 : random.nextInt(expected.length + 1);
        int end = i == 0 ? expected.length : start + random.nextInt(expected.length - start + 1);
        byte[] actual = new byte[end - start];
        part.seek(start);
        part.read(actual, 0, actual.length);
        assertThat(Arrays.mismatch(actual, 0, actual.length, expected, start, end)).isEqualTo(-1);
        assertThat(part.position()).isEqualTo(end);
      }
      part.seek(expected.length);
      assertThatThrownBy(() -> part.read(new byte[1], 0, 1))
          .isInstanceOf(DamagedDataException.class);
    }
  }

  @Test
  void withinItsBudgetADraftTouchesNoDiskUntilItIsSealedAndPastItWritesThrough()
      throws IOException {
    RankDraft draft = rank(8 << 20).draft(epoch.begin());
    try (PartWriter part = draft.create(StoredJobs.PART)) {
      part.write(POOL, 0, POOL.length);
      part.write(POOL, 0, POOL.length);
      assertThat(StoredJobs.space(epoch.workDirectory())).isZero();
      for (int i = 0; i < 3; i++) {
        part.write(POOL, 0, POOL.length);
      }
      assertThat(StoredJobs.space(epoch.workDirectory())).isGreaterThanOrEqualTo(POOL.length);
    }
    draft.discard();
  }

  @Test
  void memoryThatWasLentToTheKernelHoldsTheNextCheckpoint() {
    RankStore rank = rank(Long.MAX_VALUE);
    byte[] state = new byte[(int) StagingMemory.SMALL_BYTES + 1];
    for (byte value = 1; value <= 2; value++) {
      Arrays.fill(state, value);
      CompletableFuture<Void> preparing = CompletableFuture.runAsync(rank::prepare);
      long number = epoch.begin();
      RankDraft draft = rank.draft(number);
      try (PartWriter part = draft.create(StoredJobs.PART)) {
        part.write(state, 0, state.length);
      }
      preparing.join();
      StoredJobs.assertHolds(commit(number, draft), 0, state);
    }
  }

  @Test
  void theProgramsInterruptFlagNeitherFailsACheckpointNorIsLost() {
    long number = epoch.begin();
    RankDraft draft = rank(0).draft(number);
    Thread.currentThread().interrupt();
    try (PartWriter part = draft.create(StoredJobs.PART)) {
      part.write(POOL, 0, POOL.length);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    StoredJobs.assertHolds(commit(number, draft), 0, POOL);
  }

  @Test
  void aDraftThatIsDiscardedWhileItIsWrittenFailsItsWriter() throws InterruptedException {
    RankDraft draft = rank(0).draft(epoch.begin());
    CountDownLatch writing = new CountDownLatch(1);
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              try (PartWriter part = draft.create(StoredJobs.PART)) {
                while (true) {
                  part.write(POOL, 0, 100_000);
                  writing.countDown();
                }
              }
            });
    writing.await();
    draft.discard();

    assertThatThrownBy(writer::join).hasCauseInstanceOf(UncheckedIOException.class);
    assertThatThrownBy(draft::seal).isInstanceOf(UncheckedIOException.class);
  }

  @Test
  void aDraftWithAnOpenPartCannotBeSealed() {
    RankDraft draft = rank(0).draft(epoch.begin());
    draft.create(StoredJobs.PART).write(POOL, 0, 1);
    assertThatThrownBy(draft::seal).hasMessageContaining("still open");
  }

  @Test
  void aFailedFsyncInTheBackgroundFailsTheSeal() {
    SimulatedFiles disk = new SimulatedFiles();
    JobStore store = StoredJobs.storeOn(disk);
    Epoch simulated = store.claim(0);
    long number = simulated.begin();
    disk.before =
        (_, _) -> {
          if (Thread.currentThread().getName().equals("dogear-fsync")) {
            throw new IOException("Input/output error");
          }
        };
    assertThatThrownBy(() -> StoredJobs.save(store, simulated, number, 0, new byte[17 << 20]))
        .hasMessageContaining("Input/output error");
  }

  private RankStore rank(long budget) {
    return new RankStore(
        RetryingFiles.INSTANCE, epoch.workDirectory(), 0, () -> budget, THREADS, 2);
  }

  private Checkpoint commit(long number, RankDraft draft) {
    RankReceipt receipt = RankReceipt.fromBytes(draft.seal().toBytes());
    return epoch.commit(number, null, List.of(receipt), Map.of());
  }
}
