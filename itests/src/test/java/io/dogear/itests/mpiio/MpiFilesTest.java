package io.dogear.itests.mpiio;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.examples.MatrixFile;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.JsonMap;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Programs that use MPI-IO, in real jobs that are killed and resumed. */
class MpiFilesTest {
  private static final boolean FULL = Boolean.getBoolean("dogear.full");
  private static final long SEED = Long.getLong("dogear.seed", 1);

  @TempDir Path home;

  @Test
  void everyMethodGivesItsResultOrItsErrorAlsoIfSavedInTheConstructor() throws IOException {
    try (Job job = new Job(home, 3, FileTour.class, "errors")) {
      job.script().checkpointAt(1, 2).stop();
      job.resume();
      assertThat(job.events("resuming")).hasSize(1);
      assertThat(job.output(2)).isEqualTo("rank 2 is done\n");
    }
    IntStream written = IntStream.range(0, 32).map(i -> i / 3 * 10 + i % 3);
    assertThat(ints("pointers.dat"))
        .isEqualTo(IntStream.concat(IntStream.of(0), written).toArray());
  }

  @Test
  @Tag("slow")
  void theTourSurvivesKillsInItsCalls() {
    try (Job job = new Job(home, 3, FileTour.class)) {
      job.check().kills(FULL ? 15 : 3).seed(SEED).comparing("pointers.dat", "shared.dat").verify();
    }
  }

  @Test
  @Tag("slow")
  void theSharedPointerWorksWhileItsRankComputesAndSurvivesKills() throws IOException {
    try (Job job = new Job(home, 3, SharedLog.class)) {
      job.run("--at", "1:12:kill=2", "--at", "2:35:kill=0").expect(0);
      assertThat(job.events("resuming")).hasSize(2);
    }
    int[] log = ints(SharedLog.FILE);
    int[] next = new int[3];
    for (int i = 0; i < log.length; i += 2) {
      assertThat(log[i + 1]).as("the record at int " + i).isEqualTo(next[log[i]]++);
    }
    assertThat(next).containsExactly(0, SharedLog.RECORDS, SharedLog.RECORDS);
  }

  @Test
  @Tag("slow")
  void millionsOfInterleavedPiecesEndAsInAnUnbrokenRun() throws Exception {
    int ranks = 2;
    int each = 500_000;
    int passes = FULL ? 6 : 2;
    Random random = new Random(SEED);
    int[] expected = random.ints((ranks + 1L) * each).toArray();
    ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES * expected.length);
    bytes.asIntBuffer().put(expected);
    Files.write(home.resolve(InterleavedSums.FILE), bytes.array());
    for (int i = 0; i < expected.length; i++) {
      for (int pass = 0; pass < passes && i % (ranks + 1) < ranks; pass++) {
        expected[i] = 31 * expected[i] + pass + i % (ranks + 1) + 1;
      }
    }

    try (Job job = new Job(home, ranks, InterleavedSums.class, "" + each, "" + passes)) {
      // Call 5 is the first write, and call 7 is the first collective write.
      Run run = job.start("--at", "0:5:kill=1", "--at", "1:7:kill=0", "--every", "500ms");
      run.await("restarting");
      run.await("restarting");
      for (int kills = 0;
          kills < (FULL ? 4 : 1) && goesOn(run.await("running", "finished"));
          kills++) {
        Thread.sleep(random.nextInt(1500));
        run.killRank(random.nextInt(ranks));
      }
      run.awaitExit().expect(0);
      assertThat(job.events("resuming")).hasSizeGreaterThanOrEqualTo(2);
    }
    assertThat(IntBuffer.wrap(ints(InterleavedSums.FILE)).mismatch(IntBuffer.wrap(expected)))
        .as("the first wrong int")
        .isEqualTo(-1);
  }

  private static boolean goesOn(JsonMap event) {
    return !event.getString("event").equals("finished");
  }

  @Test
  @Tag("slow")
  void aDeclaredJobGoesOnAtItsPointers() throws IOException {
    try (Job job = new Job(home, 2, DeclaredFrames.class)) {
      job.run().expect(0);
      requireAllFrames();
      job.run("--from", "half").expect(0);
      requireAllFrames();
    }
    try (Job resized = new Job(home, 3, DeclaredFrames.class)) {
      assertThat(resized.run("--from", "half").expect(1).err())
          .contains("the individual pointer of frames.dat is not known", "Call seek");
    }
    try (Job seeking = new Job(home, 3, DeclaredFrames.class, "seeks")) {
      seeking.run("--from", "half").expect(0);
      requireAllFrames();
    }
  }

  @Test
  @Tag("slow")
  void aDeclaredJobThatOpensItsFileLateDoesNotStartTheFileAgain() {
    try (Job job = new Job(home, 1, LateOpener.class)) {
      job.run().expect(0);
      assertThat(job.run("--from", "half").expect(1).err())
          .contains("the individual pointer of late.dat is not known");
    }
    try (Job job = new Job(home, 1, LateOpener.class, "empties", "seeks")) {
      assertThat(job.run("--from", "half").expect(1).err())
          .contains("this would cut off what the job had written");
    }
    assertThat(home.resolve(LateOpener.FILE)).hasContent("01");
    try (Job job = new Job(home, 1, LateOpener.class, "seeks")) {
      job.run("--from", "half").expect(0);
    }
    assertThat(home.resolve(LateOpener.FILE)).hasContent("0123");
  }

  private void requireAllFrames() throws IOException {
    IntStream frames = IntStream.range(0, DeclaredFrames.STEPS * DeclaredFrames.FRAME);
    assertThat(ints("frames.dat"))
        .isEqualTo(IntStream.concat(IntStream.of(DeclaredFrames.STEPS), frames).toArray());
    assertThat(home.resolve("log.dat")).hasContent("012345");
  }

  @Test
  @Tag("slow")
  void theExampleWritesItsMatrixInUnevenAndEmptyBlocks() throws IOException {
    Files.write(home.resolve("matrix.dat"), new byte[1000]);
    try (Job job = new Job(home, 4, MatrixFile.class, "matrix.dat", "1", "5")) {
      job.run("--at", "0:5:kill=3").expect(0);
      assertThat(job.events("resuming")).hasSize(1);
      assertThat(job.output(0)).isEqualTo("matrix.dat has 20 bytes\n");
    }
    assertThat(ints("matrix.dat")).containsExactly(0, 1, 2, 3, 4);
    try (Job job = new Job(home, 3, MatrixFile.class)) {
      job.run("--fresh").expect(0);
    }
    assertThat(ints("matrix.dat"))
        .isEqualTo(IntStream.range(0, 35).map(i -> i / 5 * 100 + i % 5).toArray());
  }

  @Test
  @Tag("slow")
  void aSourceFileInTheMpiJavaDialectMayMeanJavasFile() throws IOException {
    Files.writeString(
        home.resolve("Old.java"),
        """
        import java.io.*;
        import mpi.*;

        public class Old {
          public static void main(String[] args) {
            MPI.Init(args);
            System.out.println(new File("Old.java").exists() + " " + MPI.COMM_WORLD.Rank());
            MPI.Finalize();
          }
        }
        """);
    try (Job job = new Job(home, 1, List.of("Old.java"))) {
      job.run().expect(0);
      assertThat(job.output(0)).isEqualTo("true 0\n");
    }
  }

  @Test
  @Tag("slow")
  void aSourceFileThatMeansMpisFileIsToldWhatToImport() throws IOException {
    Files.writeString(
        home.resolve("Both.java"),
        """
        import java.io.*;
        import mpi.*;

        class Both {
          File file = new File(MPI.COMM_WORLD, "out.dat", MPI.MODE_RDONLY);
        }
        """);
    try (Job job = new Job(home, 1, List.of("Both.java"))) {
      assertThat(job.run().expect(2).err()).contains("add \"import mpi.File;\"");
    }
  }

  private int[] ints(String name) throws IOException {
    IntBuffer contents = ByteBuffer.wrap(Files.readAllBytes(home.resolve(name))).asIntBuffer();
    int[] values = new int[contents.remaining()];
    contents.get(values);
    return values;
  }
}
