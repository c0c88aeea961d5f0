package io.dogear.itests.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.itests.Checkpoints;
import io.dogear.itests.Damage;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import io.dogear.store.Checkpoint;
import io.dogear.store.Epoch;
import io.dogear.store.JobStore;
import io.dogear.store.RankDraft;
import io.dogear.store.RankReceipt;
import io.dogear.store.RankStore;
import io.dogear.store.part.PartReader;
import io.dogear.store.part.PartWriter;
import io.dogear.store.part.SmallParts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Damages copies of one stopped job. It has checkpoints 1 to 3, and 3 shares blocks with 1. */
@Tag("slow")
class DamagedJobTest {
  private static final ServiceThreads THREADS =
      new ServiceThreads(Thread.currentThread().getThreadGroup());

  private static final int SAMPLE = 4;

  @TempDir static Path original;
  @TempDir Path home;
  private Job job;

  @BeforeAll
  static void stopAJob() {
    try (Job job = new Job(original, 2, Tally.class)) {
      job.run("--at", Tally.at(1), "--at", Tally.at(2), "--at", Tally.at(4) + ":stop").expect(75);
      assertThat(job.directory().resolve("checkpoints/3/rank-1.1")).exists();
    }
  }

  @BeforeEach
  void copyIt() throws IOException {
    Tallies.copy(original, home);
    job = new Job(home, 2, Tally.class);
  }

  @AfterEach
  void endIt() {
    job.close();
  }

  static List<Arguments> harms() throws IOException {
    List<Arguments> harms = new ArrayList<>();
    Path directory = original.resolve("job");
    for (Path file : Damage.files(directory)) {
      for (Damage harm : Files.size(file) == 0 ? new Damage[] {Damage.DELETE} : Damage.values()) {
        harms.add(Arguments.of(directory.relativize(file), harm));
      }
    }
    Collections.shuffle(harms, new Random(1));
    return Boolean.getBoolean("dogear.full") ? harms : harms.subList(0, SAMPLE);
  }

  @ParameterizedTest
  @MethodSource("harms")
  void harmToAnyOneFileCostsAtMostOneCheckpoint(Path file, Damage harm) throws IOException {
    harm.applyTo(job.directory().resolve(file));
    if (file.equals(Path.of("files/history")) && harm != Damage.DELETE) {
      // Nothing then says what the job did to its files, so the user must vouch for them.
      assertThat(refusal()).contains("the journal of the job's files is damaged", "files away");
      Files.move(job.directory().resolve("files"), home.resolve("damaged"));
    }

    assertThat(job.run().expect(0).err()).containsPattern("resuming from checkpoint [23]");
    assertThat(job.outputs()).isEqualTo(Tally.expected());
  }

  static List<Arguments> parts() {
    Checkpoint newest = JobStore.open(original.resolve("job")).newest();
    List<Arguments> parts = new ArrayList<>();
    for (int rank = 0; rank < (Boolean.getBoolean("dogear.full") ? 2 : 1); rank++) {
      for (String name : newest.partNames(rank)) {
        try (PartReader in = newest.parts(rank).open(name)) {
          if (in.length() > 0 && in.length() < Tally.TABLE_BYTES) {
            parts.add(Arguments.of(rank, name));
          }
        }
      }
    }
    return parts;
  }

  /** The supervisor reads some parts before the rollback and some after it. Ranks read the rest. */
  @ParameterizedTest
  @MethodSource("parts")
  void aBadBlockInAnyPartCostsAtMostOneCheckpoint(int rank, String part) throws IOException {
    Checkpoint newest = JobStore.open(job.directory()).newest();
    byte[] contents = SmallParts.read(newest.parts(rank), part);
    String wanted = new String(contents, 0, Math.min(contents.length, 64), ISO_8859_1);
    int harmed = 0;
    for (Path file : Damage.files(newest.directory())) {
      byte[] bytes = Files.readAllBytes(file);
      int at = new String(bytes, ISO_8859_1).indexOf(wanted);
      if (at >= 0 && file.getFileName().toString().startsWith("rank-" + rank)) {
        bytes[at] ^= 1;
        // Older checkpoints share the file by a hard link, and are to stay whole.
        Files.delete(file);
        Files.write(file, bytes);
        harmed++;
      }
    }
    assertThat(harmed).isPositive();

    assertThat(job.run().expect(0).err()).containsPattern("resuming from checkpoint [23]");
    assertThat(job.outputs()).isEqualTo(Tally.expected());
  }

  @Test
  void aBadBlockThatOnlyARankFindsIsReportedAndTheCheckpointIsNotTriedAgain() throws IOException {
    Damage.FLIP_A_BIT.applyTo(job.directory().resolve("checkpoints/3/rank-1.1"));
    assertThat(job.command("verify").expect(1).out()).containsPattern("2 +- +ok\n3 +- +damaged");

    assertThat(job.run().expect(0).err())
        .contains("checkpoint 3 can't be restored", "wrong checksum", "resuming from checkpoint 2");
    assertThat(job.outputs()).isEqualTo(Tally.expected());
    assertThat(JobStore.open(job.directory()).find("3").markedBad()).contains("rank-1.1");
  }

  @Test
  void aCheckpointThatPassesItsChecksumsButCrashesTheJvmGivesWayToTheOneBefore() {
    JobStore store = JobStore.create(job.directory());
    Checkpoint good = store.newest();
    Epoch epoch = store.claim(store.epoch());
    long number = epoch.begin();
    List<RankReceipt> receipts =
        List.of(copyWithoutHeap(good, 0, epoch, number), copyWithoutHeap(good, 1, epoch, number));
    epoch.commit(number, null, receipts, good.properties()).verify();

    // HotSpot takes the missing part for a fatal error of its own.
    String crash = "-J-XX:AbortVMOnException=" + DamagedDataException.class.getName();
    assertThat(job.run("-J-XX:+UnlockDiagnosticVMOptions", crash).expect(0).err())
        .containsPattern("checkpoint 4 can't be restored: rank . was killed by signal 6");
    assertThat(Checkpoints.namedIn(job, "resuming")).containsExactly(4, 4, 3);
    assertThat(job.outputs()).isEqualTo(Tally.expected());
  }

  private static RankReceipt copyWithoutHeap(Checkpoint from, int rank, Epoch epoch, long number) {
    RankDraft draft = new RankStore(epoch.workDirectory(), rank, 1, THREADS).draft(number);
    for (String name : from.partNames(rank)) {
      try (PartReader in = from.parts(rank).open(name);
          PartWriter out = draft.create(name)) {
        byte[] bytes = new byte[(int) in.length()];
        in.read(bytes, 0, bytes.length);
        out.write(bytes, 0, bytes.length < Tally.TABLE_BYTES ? bytes.length : 0);
      }
    }
    return draft.seal();
  }

  @Test
  void withEveryManifestGoneOrEveryCheckpointTheJobIsRefusedAndNotStartedFromZero()
      throws IOException {
    Path checkpoints = job.directory().resolve("checkpoints");
    for (int number = 1; number <= 3; number++) {
      Files.delete(checkpoints.resolve(number + "/manifest"));
    }
    assertThat(refusal()).contains("manifest is missing", "--fresh");
    assertThat(Checkpoints.stored(job)).containsExactly(1L, 2L, 3L);

    Files.move(checkpoints, home.resolve("lost"));
    assertThat(refusal()).contains("--fresh");

    job.run("--fresh").expect(0);
    assertThat(job.outputs()).isEqualTo(Tally.expected());
  }

  @Test
  void aDirectoryThatOthersCanWriteIsRefused() throws IOException {
    Files.setPosixFilePermissions(job.directory(), PosixFilePermissions.fromString("rwxrwxrwx"));
    assertThat(refusal()).contains("writable by other users");
  }

  @Test
  void inspectNeedsNoneOfTheProgram() {
    assertThat(job.command("inspect", "2").expect(0).out())
        .contains("Checkpoint 2: 2 ranks", Tally.class.getName());
    assertThat(Harness.productClassPath()).doesNotContain(Job.classPathOf(Tally.class));
  }

  private String refusal() {
    List<String> before = job.outputs();
    Result result = job.run().expect(1);
    assertThat(job.outputs()).isEqualTo(before);
    assertThat(result.err()).doesNotContain("\tat ");
    return result.err();
  }
}
