package io.dogear.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.store.disk.SimulatedFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cuts the power, or fails the disk, at every operation of a job's life. */
class CrashTest {
  private static final int COIN_TOSSES = Boolean.getBoolean("dogear.full") ? 20 : 1;

  private final SimulatedFiles disk = new SimulatedFiles();
  private long committed;
  private long issued;
  private int crashes;

  @Test
  void afterACrashAtAnyOperationTheLastCommitOrALaterOneIsWhole() {
    liveThroughCrashes();
    assertThat(crashes).isGreaterThan(500);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/", ".*/manifest", ".*/rank-1.3", "/epochs/.*/.*/3", "/checkpoints"})
  void aForgottenFsyncOfACheckpointIsCaught(String path) {
    disk.unsynced = path;
    assertThatThrownBy(this::liveThroughCrashes)
        .isInstanceOfAny(DamagedDataException.class, AssertionError.class);
  }

  @Test
  void aForgottenFsyncOfTheLedgerIsCaught() {
    disk.unsynced = "/ledger";
    assertThatThrownBy(this::liveThroughCrashes).hasMessageContaining("a number is never reused");
  }

  private void liveThroughCrashes() {
    Random coin = new Random(1);
    disk.after =
        (_, _) -> {
          recover(disk.crash(() -> false));
          recover(disk.crash(() -> true));
          for (int i = 0; i < COIN_TOSSES; i++) {
            recover(disk.crash(coin::nextBoolean));
          }
        };
    JobStore store = StoredJobs.storeOn(disk);
    for (int attempt = 0; attempt < 2; attempt++) {
      Epoch epoch = store.claim(store.epoch());
      for (int i = 0; i < 3; i++) {
        committed = StoredJobs.take(store, epoch, committed == 0 ? "first" : null).number();
        epoch.prune(2);
      }
      issued = epoch.begin();
      StoredJobs.save(store, epoch, issued, 0, StoredJobs.state(issued, 0));
    }
    store.remove(store.find("first"));
  }

  private void recover(SimulatedFiles crashed) throws IOException {
    crashes++;
    JobStore store = StoredJobs.storeOn(crashed);
    Epoch epoch = store.claim(store.epoch());
    List<CheckpointEntry> resumable = store.resumable();
    if (committed > 0) {
      assertThat(resumable).isNotEmpty();
      assertThat(resumable.getFirst().number()).isGreaterThanOrEqualTo(committed);
    }
    for (CheckpointEntry entry : resumable) {
      StoredJobs.assertWhole(entry.open());
    }
    assertThat(crashed.list(epoch.workDirectory())).isEmpty();
    assertThat(crashed.list(store.checkpoints)).hasSameSizeAs(resumable);
    assertThat(epoch.begin()).as("a number is never reused").isGreaterThan(issued);
  }

  /**
   * An operation may also take effect and then report a failure, as on NFS when a reply is lost.
   */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCheckpointThatFailsAtAnyOperationIsNotCommittedAndHarmsNoOther(boolean tookEffect) {
    JobStore earlier = StoredJobs.storeOn(disk);
    Epoch first = earlier.claim(0);
    StoredJobs.take(earlier, first, null);
    StoredJobs.take(earlier, first, null);
    int failures = 0;
    AtomicInteger left = new AtomicInteger();
    for (int failing = 1; left.get() <= 0; failing++) {
      SimulatedFiles copy = disk.crash(() -> true);
      JobStore store = StoredJobs.storeOn(copy);
      Epoch epoch = store.claim(1);
      left.set(failing);
      SimulatedFiles.Hook fault =
          (_, _) -> {
            if (left.decrementAndGet() == 0) {
              throw new IOException("No space left on device");
            }
          };
      copy.before = tookEffect ? copy.before : fault;
      copy.after = tookEffect ? fault : copy.after;
      List<Long> expected = new ArrayList<>(List.of(2L, 1L));
      try {
        expected.addFirst(StoredJobs.take(store, epoch, null).number());
      } catch (UncheckedIOException e) {
        assertThat(e).hasMessageContaining("No space left");
        failures++;
      }
      copy.before = copy.after = (_, _) -> {};

      assertThat(StoredJobs.numbers(store.list()).reversed()).isEqualTo(expected);
      StoredJobs.take(store, epoch, null);
      store.resumable().forEach(entry -> StoredJobs.assertWhole(entry.open()));
    }
    assertThat(failures).isGreaterThan(15);
  }

  @Test
  void aSmallCheckpointFsyncsOnceForEachRankAndFourTimesMore() {
    JobStore store = StoredJobs.storeOn(disk);
    Epoch epoch = store.claim(0);
    List<String> operations = new ArrayList<>();
    disk.after = (operation, _) -> operations.add(operation);
    StoredJobs.take(store, epoch, null);
    assertThat(operations).filteredOn("fsync"::equals).hasSize(StoredJobs.RANKS + 4);
  }
}
