package io.dogear.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.store.disk.RetryingFiles;
import io.dogear.store.disk.SimulatedFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Faults such as EIO and ESTALE, which say nothing about what is stored. */
class PassingFaultsTest {
  private final SimulatedFiles disk = new SimulatedFiles();
  private final JobStore store = StoredJobs.storeOn(disk);
  private final Epoch epoch = store.claim(0);

  /** Fails only the operation with this number, counted from 1. */
  private static SimulatedFiles.Hook failing(int number, AtomicInteger seen) {
    return (_, _) -> {
      if (seen.incrementAndGet() == number) {
        throw new IOException("Input/output error");
      }
    };
  }

  private void restore() {
    Checkpoint newest = store.newestResumable();
    assertThat(newest.number()).isEqualTo(2);
    newest.checkRestorable();
    StoredJobs.assertWhole(newest);
  }

  @Test
  void noFailedReadOfARestoreIsTakenForDamageOrLeadsToAnOlderCheckpoint() {
    StoredJobs.take(store, epoch, null);
    StoredJobs.take(store, epoch, null);
    AtomicInteger reads = new AtomicInteger();
    disk.reading = failing(0, reads);
    restore();
    assertThat(reads).hasValueGreaterThan(10);

    for (int read = 1; read <= reads.get(); read++) {
      disk.reading = failing(read, new AtomicInteger());
      assertThat(catchThrowable(this::restore))
          .as("read %d", read)
          .isInstanceOf(UncheckedIOException.class)
          .hasMessageContaining("Input/output error");
    }
  }

  @Test
  void anUnreadableOlderCheckpointDoesNotStopANewOne() {
    Path first = StoredJobs.take(store, epoch, null).directory();
    disk.reading =
        (_, path) -> {
          if (path.startsWith(first)) {
            throw new IOException("Input/output error");
          }
        };
    StoredJobs.assertWhole(StoredJobs.take(store, epoch, null));
  }

  @Test
  void aClaimThatAFaultCutShortIsNotTakenForAnotherSupervisors() {
    Epoch held = epoch;
    for (int operation = 1; ; operation++) {
      AtomicInteger seen = new AtomicInteger();
      disk.before = failing(operation, seen);
      try {
        held = held.next();
      } catch (UncheckedIOException e) {
        held = held.next();
      }
      assertThat(held.isCurrent()).isTrue();
      if (seen.get() < operation) {
        assertThat(operation).isGreaterThan(4);
        return;
      }
    }
  }

  @Test
  void aCommitThatIsWithdrawnWhileItIsStuckLeavesNoCheckpoint() {
    StoredJobs.take(store, epoch, null);
    assertThat(epoch.withdraw(1)).isFalse();
    disk.before =
        (operation, path) -> {
          if (operation.equals("fsync") && path.equals(store.checkpoints)) {
            boolean _ = epoch.withdraw(2);
          }
        };
    assertThatThrownBy(() -> StoredJobs.take(store, epoch, null)).hasMessageContaining("withdrawn");
    assertThat(StoredJobs.numbers(store.resumable())).containsExactly(1L);
  }

  @Test
  void aDirectoryInPlaceOfAManifestIsStillDamage(@TempDir Path directory) throws IOException {
    JobStore real = JobStore.create(directory);
    Path manifest = StoredJobs.take(real, real.claim(0), null).directory().resolve(Manifest.FILE);
    Files.delete(manifest);
    Files.createFile(Files.createDirectory(manifest).resolve("entry"));
    assertThatThrownBy(real.find("1")::open).isInstanceOf(DamagedDataException.class);
  }

  @Test
  void aSupervisorWhoseDirectoryWasDeletedSaysSoAndLeavesANewJobThereAlone(@TempDir Path home)
      throws IOException {
    Path directory = home.resolve("job");
    Epoch old = JobStore.create(directory).claim(0);
    RetryingFiles.INSTANCE.deleteTree(directory);
    assertThatThrownBy(old::begin).hasMessageContaining(directory + " was deleted");

    Epoch fresh = JobStore.create(directory).claim(0);
    assertThatThrownBy(old::next).hasMessageContaining(directory + " was deleted");
    assertThat(fresh.isCurrent()).isTrue();
  }
}
