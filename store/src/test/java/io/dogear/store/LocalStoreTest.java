package io.dogear.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.store.disk.PrivateFiles;
import io.dogear.store.local.LocalLayout;
import io.dogear.store.part.SmallParts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalStoreTest {
  private static final int SEEDS = Boolean.getBoolean("dogear.full") ? 300 : 8;

  @TempDir Path home;

  private static void assertHolds(Checkpoint checkpoint, List<byte[]> states) {
    for (int rank = 0; rank < states.size(); rank++) {
      byte[] read = SmallParts.read(checkpoint.parts(rank), LocalHosts.BULK);
      assertThat(Arrays.mismatch(read, states.get(rank)))
          .as("first wrong byte of rank " + rank)
          .isEqualTo(-1);
    }
  }

  private static List<byte[]> states(int ranks, int bytes) {
    return IntStream.range(0, ranks)
        .mapToObj(rank -> StoredJobs.random(100 + rank, bytes))
        .toList();
  }

  @Test
  void oneHostOfEachSetCanBeLostAgainAndAgainWhateverTheSizesAndThePlacement() throws IOException {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed * 7919L);
      LocalHosts cluster = new LocalHosts(home.resolve("seed-" + seed), 2 + random.nextInt(4));
      List<String> hosts = new ArrayList<>();
      for (int host = 2 + random.nextInt(5); host > 0; host--) {
        hosts.addAll(Collections.nCopies(1 + random.nextInt(2), "h" + host));
      }
      List<byte[]> states =
          hosts.stream()
              .map(
                  _ ->
                      StoredJobs.random(
                          random.nextLong(), random.nextInt(1 << (8 + random.nextInt(14)))))
              .toList();
      cluster.start(hosts, null);
      Checkpoint checkpoint = cluster.take(states);
      LocalLayout layout = checkpoint.layout();
      for (int round = 0; round < 2; round++) {
        for (int set = 0; set < layout.setCount(); set++) {
          int portion = layout.setOf(set).get(random.nextInt(layout.setOf(set).size()));
          for (String host : Set.copyOf(hosts)) {
            PrivateFiles.remove(
                cluster
                    .diskOf(host)
                    .resolve("root")
                    .resolve(layout.name())
                    .resolve("disk-" + portion));
          }
          hosts.add("spare-" + round + "-" + set);
        }
        Collections.shuffle(hosts, random);
        List<LocalStore.Member> members = cluster.start(hosts, checkpoint);
        assertThat(members.getFirst().loss()).as("seed " + seed).isNull();
        assertHolds(members.getLast().reach(checkpoint), states);
        for (LocalStore.Member member : members) {
          boolean _ = member.survey().isKeeper() && member.repair();
        }
      }
      Checkpoint copied = cluster.copy(checkpoint);
      cluster.epoch.local().release(copied);
      assertHolds(Checkpoint.open(copied.directory()), states);
      PrivateFiles.remove(home.resolve("seed-" + seed));
    }
  }

  @Test
  void parityIsAThirdOfTheDataOfFourHostsAndTwoLossesInTheSetAreNamed() throws IOException {
    LocalHosts cluster = new LocalHosts(home, 4);
    cluster.start(List.of("a", "b", "c", "d"), null);
    Checkpoint checkpoint =
        cluster.take(
            Stream.of(90_000, 100_000, 110_000, 120_000)
                .map(n -> StoredJobs.random(n, n))
                .toList());
    long parity = 0;
    for (Path file : StoredJobs.files(home)) {
      parity += file.endsWith("parity") ? Files.size(file) : 0;
    }
    assertThat(parity).isEqualTo(Math.ceilDiv(checkpoint.writtenBytes(), 3));
    assertThat(cluster.start(List.of("a", "d"), checkpoint).getFirst().loss()).contains("b, c");
  }

  @Test
  void theJobDirectoryHasTheSmallPartsButNotTheBulk() throws IOException {
    LocalHosts cluster = new LocalHosts(home, 4);
    cluster.start(List.of("a", "a", "b"), null);
    Checkpoint checkpoint = Checkpoint.open(cluster.take(states(3, 200_000)).directory());

    checkpoint.checkRestorable();
    checkpoint.verify();
    assertThat(SmallParts.read(checkpoint.parts(1), LocalHosts.SMALL))
        .isEqualTo(StoredJobs.random(1, 5000));
    assertThat(StoredJobs.space(checkpoint.directory())).isLessThan(20_000);
    assertThatThrownBy(() -> checkpoint.parts(1).open(LocalHosts.BULK))
        .isInstanceOf(LocalOnlyException.class);
    assertThatThrownBy(cluster.store::newest).isInstanceOf(LocalOnlyException.class);

    for (String name : List.of("summary-0", "local")) {
      Path file = checkpoint.directory().resolve(name);
      byte[] whole = Files.readAllBytes(file);
      for (int at = 0; at < whole.length; at += at < 200 ? 7 : 997) {
        flip(file, at);
        assertThatThrownBy(() -> Checkpoint.open(checkpoint.directory()).verify())
            .as(name + " at " + at)
            .isInstanceOf(DamagedDataException.class);
        flip(file, at);
      }
    }
  }

  private static void flip(Path file, int at) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[at] ^= 0x10;
    Files.write(file, bytes);
  }

  private static Path find(Path directory, String name) throws IOException {
    return StoredJobs.files(directory).stream()
        .filter(file -> file.endsWith(name))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void damageOnADiskIsReadAroundByParityAndThenByTheCopyAndIsNeverCopied() throws IOException {
    LocalHosts cluster = new LocalHosts(home, 4);
    List<String> hosts = List.of("a", "b");
    List<byte[]> states = states(2, 100_000);
    cluster.start(hosts, null);
    Checkpoint checkpoint = cluster.take(states);
    flip(find(cluster.diskOf("a"), "rank-0.1"), 50_000);
    Path parity = find(cluster.diskOf("b"), "parity");
    LocalStore.Member member = cluster.start(hosts, checkpoint).getFirst();

    flip(parity, 50_000);
    assertThatThrownBy(() -> assertHolds(member.reach(checkpoint), states))
        .isInstanceOf(DamagedDataException.class)
        .hasMessageContainingAll("rank-0.1 on a", "rebuilt from parity", "no copy");
    assertThatThrownBy(() -> cluster.copy(checkpoint)).isInstanceOf(DamagedDataException.class);
    flip(parity, 50_000);
    assertHolds(member.reach(checkpoint), states);
    Checkpoint copied = cluster.copy(checkpoint);
    copied.verify();
    flip(parity, 50_000);
    assertHolds(member.reach(copied), states);
  }

  @Test
  void copiesShareUnchangedFilesButTheTwoNewestShareNone() throws IOException {
    LocalHosts cluster = new LocalHosts(home, 4);
    List<byte[]> states = states(2, 300_000);
    cluster.start(List.of("a", "b"), null);
    Checkpoint first = cluster.copy(cluster.take(states));
    cluster.copy(cluster.take(states));
    Checkpoint third = cluster.copy(cluster.take(states));
    cluster.take(states);
    Checkpoint fifth = cluster.copy(cluster.take(states));

    assertThat(third.writtenBytes()).isLessThan(5000);
    Object original = StoredJobs.inode(find(first.directory(), "rank-0.1"));
    assertThat(StoredJobs.inode(find(third.directory(), "rank-0.1"))).isEqualTo(original);
    assertThat(StoredJobs.inode(find(fifth.directory(), "rank-0.1"))).isNotEqualTo(original);
    assertHolds(cluster.start(List.of("b"), fifth).getFirst().reach(fifth), states);
  }

  @Test
  void checkpointsThatAreNotCopiedDoNotCountAsKept() throws IOException {
    LocalHosts cluster = new LocalHosts(home, 4);
    cluster.start(List.of("a"), null);
    cluster.copy(cluster.take(states(1, 10)));
    cluster.take(states(1, 10));
    Checkpoint third = cluster.take(states(1, 10));

    assertThat(cluster.epoch.prune(1)).isEmpty();
    cluster.copy(third);
    assertThat(cluster.epoch.prune(1)).containsExactly(1L, 2L);
  }

  @Test
  void aRootThatOthersMayWriteIsNotUsed() throws IOException {
    Path root = Files.createDirectory(home.resolve("root"));
    Files.setAttribute(root, "unix:mode", 0777);
    assertThat(new LocalStore(root, true, null).problem()).contains("not a private directory");
    Path link =
        Files.createSymbolicLink(
            home.resolve("link"), Files.createDirectory(home.resolve("other")));
    assertThat(new LocalStore(link, true, null).problem()).contains("not a private directory");
    assertThat(home.resolve("other")).isEmptyDirectory();
  }
}
