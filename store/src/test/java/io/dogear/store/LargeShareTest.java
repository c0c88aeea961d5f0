package io.dogear.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.jdk.Memory;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.disk.LocalFiles;
import io.dogear.store.disk.RetryingFiles;
import io.dogear.store.disk.SimulatedFiles;
import io.dogear.store.part.PartBytes;
import io.dogear.store.part.PartReader;
import io.dogear.store.part.PartWriter;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shares that are copied, written and read by several threads, with more or less memory. */
class LargeShareTest {
  private static final ServiceThreads THREADS =
      new ServiceThreads(Thread.currentThread().getThreadGroup());

  private static final int MIB = 1 << 20;
  private static final byte[] STATE = StoredJobs.random(1, 3 * ParallelPartReader.BATCH_BYTES + 99);

  @TempDir Path directory;
  private Epoch epoch;

  @BeforeEach
  void claim() {
    epoch = JobStore.create(directory).claim(0);
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "1, 100", "4, 0", "4, 7", "4, 100"})
  void piecesOfAnySizeComeBackWhateverTheCoresAndTheBudget(int cores, int budgetMib) {
    RankStore rank = rank(() -> (long) budgetMib * MIB, cores);
    byte[] state = STATE.clone();
    // The third checkpoint reuses blocks, so that its part lies in two files.
    for (int generation = 0; generation < 3; generation++) {
      Random random = new Random(cores);
      long number = epoch.begin();
      RankDraft draft = rank.draft(number);
      byte[] saved = state.clone();
      try (PartWriter part = draft.create(StoredJobs.PART)) {
        for (int at = 0, bytes; at < saved.length; at += bytes) {
          bytes = pieceBytes(random, at);
          if (random.nextInt(4) == 0) {
            part.write(saved, at, bytes);
          } else {
            part.writeLater(range(saved, at), bytes);
          }
          if (random.nextInt(3) == 0) {
            part.boundary();
          }
        }
      }
      // The program runs on.
      Arrays.fill(saved, (byte) 0);
      Checkpoint checkpoint = commit(number, draft);

      assertThat(Arrays.mismatch(readInPieces(checkpoint, cores, random), state)).isEqualTo(-1);
      for (int change = 0; change < 50; change++) {
        state[random.nextInt(state.length)]++;
      }
    }
  }

  private static byte[] readInPieces(Checkpoint checkpoint, int cores, Random random) {
    byte[] read = new byte[STATE.length];
    try (PartReader part = open(checkpoint, cores)) {
      for (int at = 0, bytes; at < read.length; at += bytes) {
        bytes = pieceBytes(random, at);
        if (random.nextInt(4) == 0) {
          part.read(read, at, bytes);
        } else {
          part.readLater(range(read, at), bytes);
        }
      }
      part.awaitReads();
      assertThatThrownBy(() -> part.readLater(range(read, 0), 1))
          .isInstanceOf(DamagedDataException.class);
      return read.clone();
    }
  }

  @Test
  void damageThatAnotherThreadFindsFailsTheReader() throws IOException {
    long number = epoch.begin();
    Checkpoint checkpoint = commit(number, copyAside(rank(() -> 0, 2), number, range(STATE, 0)));
    Path file = checkpoint.directory().resolve(RankIndex.fileName(0, number));
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      out.seek(MIB);
      out.write(~STATE[MIB]);
    }
    try (PartReader part = open(checkpoint, 2)) {
      assertThatThrownBy(
              () -> {
                part.readLater(range(new byte[STATE.length], 0), STATE.length);
                part.awaitReads();
              })
          .isInstanceOf(DamagedDataException.class)
          .hasMessageContaining("wrong checksum");
    }
  }

  @Test
  void aCopyThatFailsOnAnyThreadFailsTheShareAndNotTheNext() {
    RankStore rank = rank(() -> Long.MAX_VALUE, 4);
    OutOfMemoryError shortage = new OutOfMemoryError("planted");
    PartBytes failing =
        new Watched(
            (offset, _) -> {
              if (offset == MIB) {
                throw shortage;
              }
            });
    assertThatThrownBy(() -> copyAside(rank, epoch.begin(), failing).seal())
        .isInstanceOf(UncheckedIOException.class)
        .hasRootCause(shortage);

    long number = epoch.begin();
    StoredJobs.assertHolds(commit(number, copyAside(rank, number, range(STATE, 0))), 0, STATE);
  }

  @Test
  void aWriteThatFailsWhileTheRankStandsStillFailsTheShare() {
    SimulatedFiles disk = new SimulatedFiles();
    JobStore store = StoredJobs.storeOn(disk);
    Epoch simulated = store.claim(0);
    long number = simulated.begin();
    disk.before =
        (_, _) -> {
          if (Thread.currentThread().getName().equals("dogear-disk")) {
            throw new IOException("No space left on device");
          }
        };
    assertThatThrownBy(() -> StoredJobs.save(store, simulated, number, 0, STATE))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("No space left on device");
  }

  @Test
  void aRankCanTryACheckpointAgainAfterItHasBegunToWrite() {
    RankStore rank = rank(() -> 0, 1);
    long number = epoch.begin();
    copyAside(rank, number, range(new byte[STATE.length], 0)).discard();
    StoredJobs.assertHolds(commit(number, copyAside(rank, number, range(STATE, 0))), 0, STATE);
  }

  @Test
  void aShareUsesNoMoreChunksThanItsBudget() {
    Set<Long> chunks = ConcurrentHashMap.newKeySet();
    long number = epoch.begin();
    PartBytes source = new Watched((_, address) -> chunks.add(address / MIB));
    // The budget is this share, and half of the two chunks that are taken before the first look.
    RankDraft draft = copyAside(rank(() -> 4 * MIB, 4), number, source);
    StoredJobs.assertHolds(commit(number, draft), 0, STATE);
    assertThat(chunks).hasSizeBetween(1, 5);
  }

  @Test
  void aShareGivesChunksBackWhenMemoryRunsShortMeanwhile() {
    AtomicLong share = new AtomicLong(12 * MIB);
    Set<Long> lastChunks = new HashSet<>();
    PartBytes source =
        new Watched(
            (offset, address) -> {
              if (offset == 11 * MIB) {
                share.set(-6 * MIB);
                LocalFiles.INSTANCE.sleepUntil(System.nanoTime() + StagingBudget.LOOK_NANOS);
              } else if (offset >= 16 * MIB) {
                lastChunks.add(address / MIB);
              }
            });
    long number = epoch.begin();
    RankDraft draft = copyAside(rank(share::get, 1), number, source);
    StoredJobs.assertHolds(commit(number, draft), 0, STATE);
    assertThat(lastChunks).hasSizeBetween(1, 2);
  }

  @Test
  void ranksThatCopyAtTheSameMomentLeaveHalfOfTheFreeMemory() {
    long free = 64 * MIB;
    List<StagingMemory> ranks =
        List.of(new StagingMemory(), new StagingMemory(), new StagingMemory(), new StagingMemory());
    LongSupplier taken = () -> ranks.stream().mapToLong(StagingMemory::takenBytes).sum();
    SimulatedFiles clock = new SimulatedFiles();
    List<StagingBudget> budgets =
        ranks.stream()
            .map(own -> new StagingBudget(own, () -> (free - taken.getAsLong()) / 2 / 4, clock))
            .toList();
    ranks.forEach(StagingMemory::enter);
    for (int step = 0; step < 64; step++) {
      List<Boolean> allowed = budgets.stream().map(StagingBudget::allowsMore).toList();
      for (int rank = 0; rank < ranks.size(); rank++) {
        if (allowed.get(rank)) {
          long _ = ranks.get(rank).take();
        }
      }
      clock.sleepUntil(clock.monotonicNanos() + StagingBudget.LOOK_NANOS);
    }
    assertThat(taken.getAsLong()).isEqualTo(free / 2);
    ranks.forEach(StagingMemory::leave);
  }

  private RankStore rank(LongSupplier share, int cores) {
    return new RankStore(RetryingFiles.INSTANCE, epoch.workDirectory(), 0, share, THREADS, cores);
  }

  private static RankDraft copyAside(RankStore rank, long number, PartBytes source) {
    RankDraft draft = rank.draft(number);
    try (PartWriter part = draft.create(StoredJobs.PART)) {
      part.writeLater(source, STATE.length);
    } catch (RuntimeException e) {
      draft.discard();
      throw e;
    }
    return draft;
  }

  private Checkpoint commit(long number, RankDraft draft) {
    return epoch.commit(number, null, List.of(draft.seal()), Map.of());
  }

  private static PartReader open(Checkpoint checkpoint, int cores) {
    return new ParallelParts(checkpoint.parts(0), THREADS, cores).open(StoredJobs.PART);
  }

  private static int pieceBytes(Random random, int at) {
    return Math.min(STATE.length - at, random.nextInt(1 << random.nextInt(24)));
  }

  private static PartBytes range(byte[] array, int offset) {
    return new PartBytes.Contiguous(array, Memory.BYTES + offset);
  }

  private interface CopyWatcher {
    void copying(long offset, long address);
  }

  /** The state, as a source that tells of each copy. */
  private record Watched(CopyWatcher watcher) implements PartBytes {
    @Override
    public void pack(long offset, Object base, long address, long bytes) {
      watcher.copying(offset, address);
      range(STATE, 0).pack(offset, base, address, bytes);
    }

    @Override
    public void unpack(long offset, Object base, long address, long bytes) {
      throw new UnsupportedOperationException();
    }
  }
}
