package io.dogear.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.encoding.Framing;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.part.PartWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IncrementalTest {
  private static final ServiceThreads THREADS =
      new ServiceThreads(Thread.currentThread().getThreadGroup());

  private static final int BYTES = 8 << 20;

  @TempDir Path directory;
  private JobStore store;
  private Epoch epoch;
  private byte[] state = StoredJobs.random(1, BYTES);

  @BeforeEach
  void claim() {
    store = JobStore.create(directory);
    epoch = store.claim(0);
  }

  @Test
  void aFullCheckpointAddsUnderOnePerCentToItsData() {
    assertThat(take().writtenBytes()).isBetween((long) BYTES, BYTES + BYTES / 100L);
  }

  @Test
  void whenOnePerCentChangesEachTimeUnderThreeAreWritten() {
    Random random = new Random(2);
    for (int i = 0; i < 6; i++) {
      change(random.nextInt(BYTES - BYTES / 100), BYTES / 100);
      long written = take().writtenBytes();
      assertThat(written).isLessThan(i < 2 ? 2L * BYTES : 3L * BYTES / 100);
    }
  }

  @Test
  void theTwoNewestShareNoFileAndSpaceAndFilesStayBounded() throws IOException {
    state = StoredJobs.random(1, 3 << 20);
    Checkpoint previous = take();
    int mostFiles = 0;
    for (int i = 0; i < 24; i++) {
      change(i * 100_000, 80_000);
      Checkpoint next = take();
      assertThat(inodes(next)).doesNotContainAnyElementsOf(inodes(previous));
      assertThat(StoredJobs.space(directory)).isLessThan(4L * state.length + 100_000);
      mostFiles = Math.max(mostFiles, inodes(next).size());
      previous = next;
    }
    assertThat(mostFiles)
        .as("links, the new file, the manifest")
        .isEqualTo(BaseBlocks.MAX_LINKS + 2);
  }

  @Test
  void afterTheNewestIsMarkedBadTheNextSharesNothingWithTheOneResumedFrom() throws IOException {
    take();
    Checkpoint resumed = take();
    epoch.markBad(take().number(), "its restore crashed");
    assertThat(inodes(take())).doesNotContainAnyElementsOf(inodes(resumed));
  }

  @Test
  void whenTheStateShrinksPruningGivesTheSpaceBack() throws IOException {
    take();
    take();
    state = Arrays.copyOf(state, BYTES / 10);
    take();
    take();
    assertThat(StoredJobs.space(directory)).isLessThan(21L * BYTES / 100);
  }

  @Test
  void damageToTheBaseIsNotHandedOn() throws IOException {
    Path base = take().directory().resolve("rank-0.1");
    take();
    byte[] bytes = Files.readAllBytes(base);
    bytes[BYTES / 2] ^= 1;
    Files.write(base, bytes);
    assertThat(take().writtenBytes()).isLessThan(BYTES / 100);
  }

  @Test
  void aBlockWithTheSameChecksumAndOtherBytesIsNotReused() {
    Map<Integer, Long> seen = new HashMap<>();
    Random random = new Random(3);
    ByteBuffer start = ByteBuffer.wrap(state, 0, Long.BYTES);
    Long first = null;
    while (first == null) {
      start.putLong(0, random.nextLong());
      first = seen.put(Framing.checksum(start.rewind()), start.getLong(0));
    }
    take();
    take();
    assertThat(start.getLong(0)).isNotEqualTo(first);
    start.putLong(0, first);
    assertThat(take().writtenBytes()).isLessThan(BYTES / 100);
  }

  @Test
  void aBaseThatIsRemovedDuringACheckpointDoesNotHarmIt() {
    take();
    take();
    long number = epoch.begin();
    RankDraft draft =
        new RankStore(store.disk, epoch.workDirectory(), 0, () -> 0, THREADS, 2).draft(number);
    try (PartWriter part = draft.create(StoredJobs.PART)) {
      part.write(state, 0, BYTES);
    }
    store.remove(store.find("1"));
    StoredJobs.assertHolds(epoch.commit(number, null, List.of(draft.seal()), Map.of()), 0, state);
  }

  @Test
  void whatFollowsABoundaryIsSharedThoughItHasMoved() {
    RankStore rank = new RankStore(epoch.workDirectory(), 0, 1, THREADS);
    long written = 0;
    for (int headerBytes = 1; headerBytes <= 3; headerBytes++) {
      long number = epoch.begin();
      RankDraft draft = rank.draft(number);
      try (PartWriter part = draft.create(StoredJobs.PART)) {
        part.write(state, 0, headerBytes * 3001);
        part.boundary();
        part.write(state, 0, BYTES);
      }
      written = epoch.commit(number, null, List.of(draft.seal()), Map.of()).writtenBytes();
    }
    assertThat(written).isLessThan(BYTES / 100);
  }

  private void change(int offset, int bytes) {
    System.arraycopy(StoredJobs.random(offset + 2, bytes), 0, state, offset, bytes);
  }

  /** Also checks that it holds the state once its base has been pruned. */
  private Checkpoint take() {
    Checkpoint checkpoint = StoredJobs.takeOf(store, epoch, state);
    epoch.prune(2);
    StoredJobs.assertHolds(checkpoint, 0, state);
    return checkpoint;
  }

  private static List<Object> inodes(Checkpoint checkpoint) throws IOException {
    return StoredJobs.files(checkpoint.directory()).stream().map(StoredJobs::inode).toList();
  }
}
