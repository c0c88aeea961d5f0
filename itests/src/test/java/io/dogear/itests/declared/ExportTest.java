package io.dogear.itests.declared;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.cli.Dogear;
import io.dogear.cli.export.ExportCommand;
import io.dogear.examples.UnevenBlocks;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.launch.RankJvm;
import io.jhdf.HdfFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** The tests with the tag "cluster" need the real {@code h5dump}. */
class ExportTest {
  @TempDir static Path blocks;
  @TempDir static Path types;
  @TempDir Path out;

  @BeforeAll
  static void leaveCheckpoints() {
    try (Job uneven = new Job(blocks, 4, UnevenBlocks.class);
        Job all = new Job(types, 1, AllTypes.class, "40")) {
      uneven.run().expect(0);
      all.run().expect(0);
    }
  }

  /** Runs the command in this JVM. */
  private Path export(Path home, String array, String... options) throws IOException {
    Path file = out.resolve(array + " 1.h5");
    ExportCommand command = new ExportCommand();
    new CommandLine(command)
        .setOut(new PrintWriter(new StringWriter()))
        .parseArgs(
            Stream.concat(
                    Stream.of(home.resolve("job").toString(), array, file.toString()),
                    Stream.of(options))
                .toArray(String[]::new));
    command.call();
    return file;
  }

  @Test
  void aNewFileFollowsTheUmaskAndAReplacedFileKeepsItsPermissions() throws IOException {
    Path file = export(blocks, "intarray");
    assertThat(Files.getPosixFilePermissions(file))
        .isEqualTo(Files.getPosixFilePermissions(Files.createFile(out.resolve("any"))));

    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
    export(blocks, "intarray", "--force");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-r-----");
  }

  private static Object read(Path file, String dataset) {
    try (HdfFile hdf = new HdfFile(file)) {
      return hdf.getDatasetByPath(dataset).getData();
    }
  }

  @Test
  void unevenBlocksComeOutInTheirPlaces() throws IOException {
    int[] top = {1, 1, 2, 2, 2};
    int[] bottom = {3, 3, 4, 4, 4};
    assertThat(read(export(blocks, "intarray", "--from", "filled"), "intarray"))
        .isEqualTo(new int[][] {top, top, top, top, bottom, bottom, bottom, bottom});
  }

  @Test
  void eachRanksOwnBlockAsTheChunkShapeIsAnError() {
    try (Job job = new Job(out, 4, UnevenBlocks.class, "own-chunks")) {
      assertThat(job.run().expect(1).err())
          .contains(
              "chunk shape must be the same on all ranks, but is 4x2 on ranks 0, 2; 4x3 on ranks 1, 3");
    }
  }

  @Test
  void anArrayLargerThanTheHeapIsStreamed() throws Exception {
    Path file = exportWithHeap(types, "24m");
    try (HdfFile hdf = new HdfFile(file)) {
      assertThat(
              hdf.getDatasetByPath("large").getData(new long[] {39, 1_010_000}, new int[] {1, 3}))
          .isEqualTo(new byte[][] {{0, 1, 2}});
    }
  }

  private Path exportWithHeap(Path home, String heap) throws Exception {
    Path file = out.resolve("large.h5");
    List<String> command = new ArrayList<>(RankJvm.java(Harness.productClassPath()));
    command.addAll(List.of("-Xmx" + heap, Dogear.class.getName(), "export"));
    command.addAll(List.of(home.resolve("job").toString(), "large", file.toString()));
    assertThat(output(command)).startsWith("Wrote 'large'");
    return file;
  }

  @Test
  void whatCannotBeExportedIsRefusedAndLeavesNoFile() throws IOException {
    assertThatThrownBy(() -> export(types, "holed"))
        .hasMessageContaining("no rank saved the element [2]");
    assertThatThrownBy(() -> export(blocks, "typo")).hasMessageContaining("only [intarray]");
    assertThat(out).isEmptyDirectory();
    Files.writeString(export(types, "double"), "mine");
    assertThatThrownBy(() -> export(types, "double")).hasMessageContaining("--force");
    assertThat(read(export(types, "double", "--force"), "double"))
        .isEqualTo(new double[] {0.25, -8});
  }

  @Test
  @Tag("cluster")
  void h5dumpShowsTheUnevenBlocksAndEveryElementType() throws Exception {
    assertThat(h5dump(export(blocks, "intarray")))
        .contains("DATASET \"intarray\"", "H5T_STD_I32LE", "( 8, 5 )")
        .contains(
            "{ " + "1, 1, 2, 2, 2, ".repeat(4) + "3, 3, 4, 4, 4, ".repeat(3) + "3, 3, 4, 4, 4 }");
    assertThat(h5dump(export(types, "boolean"))).contains("H5T_STD_U8LE", "{ 1, 0 }");
    assertThat(h5dump(export(types, "char"))).contains("H5T_STD_U16LE", "{ 97, 65535 }");
    assertThat(h5dump(export(types, "short"))).contains("H5T_STD_I16LE", "{ -2, 3 }");
    assertThat(h5dump(export(types, "long")))
        .contains("H5T_STD_I64LE", "{ -9223372036854775808, 5 }");
    assertThat(h5dump(export(types, "float"))).contains("H5T_IEEE_F32LE", "{ 0.5, -1 }");
    assertThat(h5dump(export(types, "double"))).contains("H5T_IEEE_F64LE", "{ 0.25, -8 }");
    assertThat(h5dump(export(types, "empty"))).contains("( 0, 3 )");
  }

  @Test
  @Tag("cluster")
  void h5dumpReadsTheEndOfAnArrayOfMoreThanTwoToTheThirtyOneElements() throws Exception {
    try (Job job = new Job(out, 1, AllTypes.class, "2100")) {
      job.run().expect(0);
    }
    assertThat(h5dump(exportWithHeap(out, "64m"), "-d", "large", "-s", "2099,1010000", "-c", "1,3"))
        .contains("H5T_STD_I8LE", "( 2100, 1048576 )", "{ 0, 1, 2 }");
  }

  private static String h5dump(Path file, String... options) throws Exception {
    List<String> command = new ArrayList<>(List.of("h5dump", "--noindex"));
    command.addAll(List.of(options));
    command.add(file.toString());
    return output(command).replaceAll("\\s+", " ");
  }

  private static String output(List<String> command) throws Exception {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String text = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(text).isZero();
    return text;
  }
}
