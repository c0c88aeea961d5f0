package io.dogear.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.store.disk.SimulatedFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FencingTest {
  @Test
  void aSupersededSupervisorAndItsRanksCanChangeNothing(@TempDir Path directory) {
    JobStore store = JobStore.create(directory);
    Epoch old = store.claim(0);
    StoredJobs.take(store, old, null);
    StoredJobs.take(store, old, null);
    long number = old.begin();
    RankReceipt receipt = StoredJobs.save(store, old, number, 0, new byte[1]);

    Epoch successor = JobStore.create(directory).claim(1);

    List<Runnable> changes =
        List.of(
            () -> old.commit(number, null, List.of(receipt), Map.of()),
            old::begin,
            () -> old.prune(1),
            () -> old.markBad(2, "late"),
            old::finish,
            old::startOver);
    changes.forEach(
        change -> assertThatThrownBy(change::run).isInstanceOf(SupersededException.class));
    assertThatThrownBy(() -> StoredJobs.save(store, old, number, 1, new byte[1]))
        .isInstanceOf(UncheckedIOException.class);
    assertThat(old.isCurrent()).isFalse();
    assertThat(old.workDirectory()).doesNotExist();
    assertThat(StoredJobs.numbers(store.resumable())).containsExactly(2L, 1L);
    assertThat(store.find("2").markedBad()).isNull();
    assertThat(successor.begin()).isEqualTo(number + 1);
  }

  @Test
  void anEpochCannotBeClaimedTwiceEvenAfterItWasClearedAway(@TempDir Path directory) {
    JobStore store = JobStore.create(directory);
    Epoch first = store.claim(0);
    assertThatThrownBy(() -> store.claim(0)).isInstanceOf(SupersededException.class);
    Epoch second = store.claim(1);
    assertThatThrownBy(() -> store.claim(0)).isInstanceOf(SupersededException.class);

    assertThatThrownBy(first::begin).isInstanceOf(SupersededException.class);
    assertThat(second.isCurrent()).isTrue();
    store.claim(2);
    assertThat(directory.resolve("epochs").toFile().list()).containsExactly("3");
  }

  @Test
  void aClaimThatAFullDiskCutShortCanBeTriedAgain() throws IOException {
    SimulatedFiles disk = new SimulatedFiles();
    JobStore store = JobStore.create(disk, SimulatedFiles.ROOT);
    store.claim(0);
    disk.before =
        (operation, path) -> {
          if (operation.equals("mkdir") && path.getParent().endsWith("2")) {
            throw new IOException("No space left on device");
          }
        };
    assertThatThrownBy(() -> store.claim(1)).hasMessageContaining("No space left");

    disk.before = (_, _) -> {};
    assertThat(store.claim(1).number()).isEqualTo(2);
  }

  @Test
  void whereverASupervisorIsWhenItIsSupersededTheCheckpointsStayAsItsSuccessorFoundThem() {
    int interruptions =
        atEveryOperation(
            scene -> {
              List<Long> found = new ArrayList<>();
              scene.interrupt(
                  () -> {
                    scene.store.claim(1);
                    found.addAll(StoredJobs.numbers(scene.store.resumable()));
                  });
              scene.work(scene.first);
              if (scene.wasInterrupted()) {
                assertThat(StoredJobs.numbers(scene.store.resumable())).isEqualTo(found);
              }
            });
    assertThat(interruptions).isGreaterThan(30);
  }

  @Test
  void aSupervisorThatWakesDuringItsSuccessorsClaimIsFencedByTheEndOfIt() {
    int interruptions =
        atEveryOperation(
            scene -> {
              scene.first.begin();
              scene.interrupt(
                  () -> {
                    scene.work(scene.first);
                    scene.canBegin(scene.first);
                  });
              Epoch successor = scene.store.claim(1);
              scene.stopInterrupting();
              assertThat(scene.canBegin(scene.first)).isFalse();
              assertThat(scene.canBegin(successor)).isTrue();
            });
    assertThat(interruptions).isGreaterThan(5);
  }

  @Test
  void ofTwoClaimsThatOverlapExactlyOneHolds() {
    int interruptions =
        atEveryOperation(
            scene -> {
              List<Epoch> claims = new ArrayList<>(List.of(scene.first));
              scene.interrupt(() -> claims.add(scene.store.claim(scene.store.epoch())));
              try {
                claims.add(scene.store.claim(1));
              } catch (SupersededException e) {
                assertThat(claims).hasSize(2);
              }
              scene.stopInterrupting();
              assertThat(claims).filteredOn(scene::canBegin).hasSize(1);
            });
    assertThat(interruptions).isGreaterThan(4);
  }

  /** Plays a scene with its interruption before the first operation, then the second, and so on. */
  private static int atEveryOperation(Consumer<Scene> play) {
    for (int operation = 0; ; operation++) {
      Scene scene = new Scene(operation);
      play.accept(scene);
      assertThat(scene.store.resumable()).isNotEmpty();
      scene.store.resumable().forEach(entry -> StoredJobs.assertWhole(entry.open()));
      if (!scene.wasInterrupted()) {
        return operation;
      }
    }
  }

  private static final class Scene {
    final SimulatedFiles disk = new SimulatedFiles();
    final JobStore store = StoredJobs.storeOn(disk);
    final Epoch first = store.claim(0);
    private int operationsLeft;

    Scene(int operationsLeft) {
      this.operationsLeft = operationsLeft;
      StoredJobs.take(store, first, null);
      StoredJobs.take(store, first, null);
    }

    void interrupt(Runnable other) {
      disk.before =
          (_, _) -> {
            if (operationsLeft-- == 0) {
              other.run();
            }
          };
    }

    void stopInterrupting() {
      disk.before = (_, _) -> {};
    }

    boolean wasInterrupted() {
      return operationsLeft < 0;
    }

    void work(Epoch epoch) {
      try {
        StoredJobs.take(store, epoch, null);
        epoch.prune(1);
      } catch (SupersededException | UncheckedIOException e) {
        assertThat(epoch.isCurrent()).isFalse();
      }
    }

    boolean canBegin(Epoch epoch) {
      try {
        epoch.begin();
        return true;
      } catch (SupersededException e) {
        return false;
      }
    }
  }
}
