package io.dogear.store;

import static java.nio.file.attribute.PosixFilePermissions.fromString;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.store.disk.RetryingFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobStoreTest {
  @TempDir Path temp;
  private Path directory;
  private JobStore store;
  private Epoch epoch;

  @BeforeEach
  void claim() {
    directory = temp.resolve("my jobs/heat");
    store = JobStore.create(directory);
    epoch = store.claim(0);
  }

  @Test
  void numbersOfAbandonedAndRemovedCheckpointsAreNotUsedAgain() {
    take((String) null);
    epoch.abandon(epoch.begin());
    store.remove(store.find("1"));
    assertThat(store.resumable()).isEmpty();
    epoch.startOver();
    assertThat(store.claim(1).begin()).isEqualTo(3);
  }

  @Test
  void pruningKeepsTheNamedAndCountsOnlyTheGood() throws IOException {
    take("start", null, null, null, null, null);
    Files.write(store.find("1").directory().resolve("manifest"), new byte[1]);
    Files.write(store.find("6").directory().resolve("manifest"), new byte[1]);
    epoch.markBad(5, "rank 1 crashed");

    assertThat(epoch.prune(2)).containsExactly(2L);
    assertThat(store.find("5").markedBad()).isEqualTo("rank 1 crashed");
    assertThat(store.newest().number()).isEqualTo(4);
    take(null, null);
    assertThat(epoch.prune(2)).containsExactly(3L, 4L, 5L, 6L);
    assertThat(StoredJobs.numbers(store.list())).containsExactly(1L, 7L, 8L);
  }

  @Test
  void aFinishedJobHasNothingToResumeAndItsNextRunKeepsOnlyTheNamed() {
    take("kept", null);
    epoch.finish();
    assertThat(store.resumable()).isEmpty();
    assertThat(store.list()).hasSize(2);

    epoch.startOver();
    take((String) null);
    assertThat(StoredJobs.numbers(store.list())).containsExactly(1L, 3L);
    assertThat(StoredJobs.numbers(store.resumable())).containsExactly(3L);
  }

  @Test
  void goingBackToACheckpointDestroysNoLaterOneAndResumesNoneOfThem() {
    take("early", null, null);
    epoch.startFrom(CheckpointLocator.locate(store, "early"));
    assertThat(StoredJobs.numbers(store.resumable())).containsExactly(1L);

    take(null, null, null);
    assertThat(epoch.prune(2)).containsExactly(4L);
    assertThat(StoredJobs.numbers(store.resumable())).containsExactly(6L, 5L, 1L);
  }

  @Test
  void theCheckpointThatARunStartedFromIsMissedOnlyUntilItHasOneOfItsOwn() {
    take("early");
    epoch.startFrom(CheckpointLocator.locate(store, "early"));
    store.remove(store.find("early"));
    assertThat(StoredJobs.numbers(store.resumable())).containsExactly(1L);

    take((String) null);
    assertThat(StoredJobs.numbers(store.resumable())).containsExactly(2L);
  }

  @Test
  void aCheckpointFromElsewhereIsNotConfusedWithOneOfTheSameNumber() {
    take((String) null);
    JobStore other = JobStore.create(temp.resolve("other"));
    epoch.startFrom(StoredJobs.take(other, other.claim(0), "theirs"));
    assertThat(store.resumable()).isEmpty();
  }

  @Test
  void aCopyOfAnIncrementalCheckpointOutlivesItsJob() throws IOException {
    take(null, null, "result");
    Checkpoint original = store.find("result").open();
    assertThat(original.writtenBytes()).isLessThan(original.bytes() / 2);
    Path copy = temp.resolve("copy");
    original.copyTo(copy);
    RetryingFiles.INSTANCE.deleteTree(directory);

    Checkpoint found =
        CheckpointLocator.locate(JobStore.create(temp.resolve("other")), copy.toString());
    found.checkRestorable();
    StoredJobs.assertWhole(found);
    assertThat(found.properties()).isEqualTo(Map.of("program", "Heat"));
    assertThatThrownBy(() -> found.copyTo(copy)).hasMessageContaining("exists already");
    found.verify();
  }

  @Test
  void aDamagedCheckpointIsNotCopied() throws IOException {
    take("result");
    Path file = store.find("result").directory().resolve("rank-1.1");
    byte[] bytes = Files.readAllBytes(file);
    bytes[0]++;
    Files.write(file, bytes);
    assertThatThrownBy(() -> store.newest().copyTo(temp.resolve("copy")))
        .isInstanceOf(DamagedDataException.class)
        .hasMessageContaining(file.toString());
    assertThat(temp.resolve("copy")).doesNotExist();
  }

  @Test
  void aCheckpointIsFoundInEachWayThatUsersReferToIt() {
    take("twice", "twice", null);
    JobStore other = JobStore.create(temp.resolve("other"));
    assertThat(CheckpointLocator.locate(store, "twice").number()).isEqualTo(2);
    assertThat(CheckpointLocator.locate(store, "1").name()).isEqualTo("twice");
    assertThat(CheckpointLocator.locate(other, directory.toString()).number()).isEqualTo(3);
    assertThat(CheckpointLocator.locate(other, directory + ":twice").number()).isEqualTo(2);
    assertThat(CheckpointLocator.locate(other, directory + "/1").number()).isEqualTo(1);
    assertThatThrownBy(() -> CheckpointLocator.locate(store, "thrice"))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageEndingWith("It has 1 (twice), 2 (twice), 3.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "12", "../up", "a/b", "two words", "line\n"})
  void aNameThatCouldBeMisreadIsRefused(String name) {
    assertThatThrownBy(() -> take(name)).isInstanceOf(RestartRefusedException.class);
    assertThat(store.list()).isEmpty();
  }

  @Test
  void aCommitNeedsEveryRank() {
    long number = epoch.begin();
    List<RankReceipt> receipts = List.of(StoredJobs.save(store, epoch, number, 1, new byte[1]));
    assertThatThrownBy(() -> epoch.commit(number, null, receipts, Map.of()))
        .hasMessageContaining("rank 0");
  }

  @Test
  void everythingIsPrivate() throws IOException {
    take(null, null, "named");
    epoch.markBad(1, "crashed");
    try (Stream<Path> paths = Files.walk(directory)) {
      for (Path path : paths.toList()) {
        assertThat(permissions(path)).as("%s", path).endsWith("------");
      }
    }
  }

  @Test
  void anEmptyDirectoryOfTheUsersOwnIsMadePrivate() throws IOException {
    Path made = Files.createDirectory(temp.resolve("made"));
    Files.setPosixFilePermissions(made, fromString("rwxrwxr-x"));
    JobStore.create(made);
    assertThat(permissions(made)).isEqualTo("rwx------");
  }

  @Test
  void aDirectoryThatIsMadePrivateStillHandsDownItsGroup() throws IOException {
    Path made = Files.createDirectory(temp.resolve("made"));
    Files.setAttribute(made, "unix:mode", 02770);
    JobStore.create(made);
    for (Path directory : List.of(made, made.resolve("checkpoints"))) {
      assertThat((int) Files.getAttribute(directory, "unix:mode") & 07777).isEqualTo(02700);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "checkpoints", "checkpoints/1", "checkpoints/1/rank-1.1"})
  void whatOthersCouldHaveWrittenIsRefusedButCanBeInspected(String path) throws IOException {
    take((String) null);
    Files.setPosixFilePermissions(directory.resolve(path), fromString("rwxrwx---"));

    assertThatThrownBy(() -> JobStore.create(directory).newest().checkRestorable())
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageStartingWith(directory.resolve(path) + " is writable by other users");
    JobStore.open(directory).newest().verify();
  }

  @Test
  void aDirectoryThatWasWhollyOpenedToTheUsersPrivateGroupIsClosedAgain() throws IOException {
    assumeTrue(
        Files.getAttribute(temp, "unix:gid").equals(0), "root's group is known to be private");
    take((String) null);
    try (Stream<Path> paths = Files.walk(directory)) {
      for (Path path : paths.toList()) {
        Files.setPosixFilePermissions(path, fromString("rwxrwx---"));
      }
    }

    JobStore.create(directory).newest().checkRestorable();

    assertThat(permissions(directory)).isEqualTo("rwx------");
  }

  @Test
  void anotherUsersDirectoryIsRefused() throws IOException {
    assumeTrue(Files.getAttribute(temp, "unix:uid").equals(0), "only root can give files away");
    Files.setAttribute(directory, "unix:uid", 4242);
    assertThatThrownBy(() -> JobStore.create(directory)).hasMessageContaining("another user");
  }

  @Test
  void lookingAtADirectoryThatIsNoJobsChangesNothing() {
    assertThatThrownBy(() -> JobStore.open(temp.resolve("typo")))
        .isInstanceOf(RestartRefusedException.class);
    assertThatThrownBy(() -> JobStore.open(temp)).hasMessageContaining("not a job directory");
    assertThat(temp.toFile().list()).containsExactly("my jobs");
  }

  private void take(String... names) {
    for (String name : names) {
      StoredJobs.take(store, epoch, name);
    }
  }

  private static String permissions(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }
}
