package io.dogear.store;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dogear.base.encoding.Framing;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.store.disk.RetryingFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Damages real files. */
class DamageTest {
  @TempDir Path directory;
  private JobStore store;
  private Epoch epoch;

  @BeforeEach
  void claim() {
    store = JobStore.create(directory);
    epoch = store.claim(0);
  }

  @Test
  void damageToAnyOneFileLeavesOneOfTheTwoNewestWholeAndIsNeverReadAsData() throws IOException {
    for (int i = 0; i < 4; i++) {
      StoredJobs.take(store, epoch, null);
      epoch.prune(2);
    }
    List<Path> files = StoredJobs.files(directory);
    assertThat(files).as("two checkpoints, each with links, and the ledger").hasSizeGreaterThan(10);
    for (Path file : files) {
      byte[] original = Files.readAllBytes(file);
      List<Long> spared =
          List.of(4L, 3L).stream().filter(n -> !file.getParent().endsWith("" + n)).toList();
      if (original.length > 0) {
        Files.write(file, flipped(original, original.length / 2));
        assertThat(wholeCheckpoints()).as("%s with a flipped bit", file).isEqualTo(spared);
        Files.write(file, Arrays.copyOf(original, original.length - 1));
        assertThat(wholeCheckpoints()).as("%s cut short", file).isEqualTo(spared);
        Files.write(file, new byte[0]);
        assertThat(wholeCheckpoints()).as("%s emptied", file).isEqualTo(spared);
      }
      Path aside = Files.move(file, directory.resolve("aside"));
      assertThat(wholeCheckpoints()).as("%s deleted", file).isEqualTo(spared);
      Files.write(Files.move(aside, file), original);
    }
  }

  private List<Long> wholeCheckpoints() {
    List<Long> whole = new ArrayList<>();
    assertThat(store.resumable()).hasSize(2);
    for (CheckpointEntry entry : store.resumable()) {
      Throwable reading = catchThrowable(() -> StoredJobs.assertWhole(entry.open()));
      assertThat(reading == null || reading instanceof DamagedDataException)
          .as("%s", reading)
          .isTrue();
      try {
        entry.open().checkRestorable();
        entry.open().verify();
        assertThat(reading).isNull();
        whole.add(entry.number());
      } catch (DamagedDataException e) {
        assertThat(e).hasMessageContaining(entry.directory().toString());
      }
    }
    return whole;
  }

  @Test
  void everyByteOfACheckpointIsUnderAChecksum() throws IOException {
    Path checkpoint = StoredJobs.takeOf(store, epoch, StoredJobs.random(1, 300)).directory();
    for (Path file : StoredJobs.files(checkpoint)) {
      byte[] original = Files.readAllBytes(file);
      for (int at = 0; at < original.length; at++) {
        Files.write(file, flipped(original, at), WRITE);
        assertThatThrownBy(() -> Checkpoint.open(checkpoint).verify())
            .as("byte %d of %s", at, file)
            .isInstanceOf(DamagedDataException.class);
      }
      Files.write(file, original);
    }
  }

  @Test
  void anotherRanksFileIsNotTakenForOnesOwn() throws IOException {
    Checkpoint checkpoint = StoredJobs.take(store, epoch, null);
    Path own = checkpoint.directory().resolve("rank-0.1");
    Files.write(own, Files.readAllBytes(own.resolveSibling("rank-1.1")));
    assertThatThrownBy(() -> checkpoint.parts(0)).isInstanceOf(DamagedDataException.class);
  }

  @Test
  void aJobWhoseManifestsOrWholeCheckpointsWereDeletedDoesNotLookFresh() throws IOException {
    Files.delete(StoredJobs.take(store, epoch, null).directory().resolve("manifest"));
    assertThatThrownBy(store.resumable().getFirst()::open).hasMessageEndingWith("is missing");

    RetryingFiles.INSTANCE.deleteTree(store.checkpoints);
    JobStore reopened = JobStore.create(directory);
    assertThat(StoredJobs.numbers(reopened.resumable())).containsExactly(1L);
    assertThatThrownBy(reopened.resumable().getFirst()::open)
        .isInstanceOf(DamagedDataException.class);
  }

  @Test
  void aNewerFormatIsRefusedAndNotTakenForDamage() throws IOException {
    Path manifest = StoredJobs.take(store, epoch, null).directory().resolve("manifest");
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(manifest)).order(LITTLE_ENDIAN);
    int covered = bytes.capacity() - Integer.BYTES;
    bytes.putInt(8, 2).putInt(covered, Framing.checksum(bytes.slice(0, covered)));
    Files.write(manifest, bytes.array());

    assertThatThrownBy(store.find("1")::open)
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContainingAll("format 2", "newer release");
  }

  private static byte[] flipped(byte[] original, int at) {
    byte[] copy = original.clone();
    copy[at] ^= (byte) (1 << (at % 8));
    return copy;
  }
}
