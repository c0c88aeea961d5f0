package io.dogear.itests.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.image.loader.Program;
import io.dogear.image.loader.ProgramCopy;
import io.dogear.recovery.check.InFlightMessage;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import io.dogear.recovery.control.ProgramInvocation;
import io.dogear.store.JobStore;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;

/**
 * Stopped jobs that every later build must resume. Each keeps its program as a jar, since a
 * checkpoint fits only the very classes that it was taken with, and compilers differ.
 *
 * <p>With {@code -Ddogear.fixture=NAME} this first writes the fixture of that name, from {@link
 * Sampler}. A fixture that has been released is never written again. The command that stopped each
 * of the other programs is in docs/formats/store.md.
 */
class FormatFixturesTest {
  private static final Path FIXTURES =
      Path.of(System.getProperty("dogear.root"), "itests/src/test/fixtures");
  private static final String JAR = "program.jar";
  private static final String EXPECTED = "expected.txt";
  private static final Pattern MACHINE_PATH =
      Pattern.compile("/(tmp|home|root|usr|opt|var|target|junit)\\b[!-~]*");

  /** What a fixture runs, the checkpoint that it holds, and the layouts of messages in flight. */
  private record Contents(Class<?> main, int checkpoint, List<String> layouts) {}

  private static final Contents SAMPLER =
      new Contents(Sampler.class, 3, List.of("B...FFFF", "IIII"));
  private static final Map<String, Contents> OTHERS =
      Map.of(
          "format-1-declared", new Contents(DeclaredSampler.class, 1, List.of("IIII")),
          "format-1-pools", new Contents(PoolSampler.class, 1, List.of("P")),
          "format-1-collective",
              new Contents(CollectiveSampler.class, 1, List.of("DDDDDDDD", "IIII")));

  @TempDir Path home;

  @BeforeAll
  static void writeAFixtureIfAsked(@TempDir Path temp) throws IOException {
    String name = System.getProperty("dogear.fixture");
    if (name != null) {
      write(FIXTURES.resolve(name), temp);
    }
  }

  static Stream<String> fixtures() {
    return Stream.of(FIXTURES.toFile().list()).sorted();
  }

  @ParameterizedTest
  @MethodSource("fixtures")
  void aFixtureIsInspectedAndResumed(String name) throws IOException {
    Tallies.copy(FIXTURES.resolve(name), home);
    // A checkout has whatever permissions its umask gave it.
    Tallies.execute(new ProcessBuilder("chmod", "-R", "go=", home.toString())).expect(0);
    Contents contents = OTHERS.getOrDefault(name, SAMPLER);
    try (Job job = job(home, contents.main())) {
      assertThat(job.messages())
          .extracting(InFlightMessage::layout)
          .containsAll(contents.layouts());

      Result result = job.startOnConsole().awaitExit().expect(0);

      assertThat(result.err()).contains("resuming from checkpoint " + contents.checkpoint());
      assertThat(result.out()).isEqualTo(Files.readString(home.resolve(EXPECTED)));
    }
  }

  @Tag("slow")
  @Test
  void aReleasedCheckpointResumesWithoutDebugInformationIfItsJobHasKeptTheOldBuild()
      throws IOException {
    Tallies.copy(FIXTURES.resolve("format-1"), home);
    try (Program old =
        new ProgramInvocation(home.resolve(JAR).toString(), Sampler.class.getName(), List.of())
            .locate()) {
      ProgramCopy.write(old, Files.createDirectories(home.resolve("job/program-copies/0")));
    }
    try (FileSystem jar = FileSystems.newFileSystem(home.resolve(JAR))) {
      for (Path file : files(jar.getPath("/"))) {
        ClassWriter stripped = new ClassWriter(0);
        new ClassReader(Files.readAllBytes(file)).accept(stripped, ClassReader.SKIP_DEBUG);
        Files.write(file, stripped.toByteArray());
      }
    }
    Tallies.execute(new ProcessBuilder("chmod", "-R", "go=", home.toString())).expect(0);
    try (Job job = job(home, Sampler.class)) {
      Result result = job.startOnConsole().awaitExit().expect(0);

      assertThat(result.err()).contains("resuming from checkpoint 3");
      assertThat(result.out()).isEqualTo(Files.readString(home.resolve(EXPECTED)));
    }
  }

  @Tag("slow")
  @Test
  void aJobThatBeganOnTheFirstReleaseKeepsItsGridsThroughLaterCheckpoints() throws IOException {
    Tallies.copy(FIXTURES.resolve("format-1-declared"), home);
    Tallies.execute(new ProcessBuilder("chmod", "-R", "go=", home.toString())).expect(0);
    try (Job job = new Job(home, 2, GridSampler.class)) {
      Result first = job.startOnConsole("--from", "1", "--at", "0:12:stop").awaitExit().expect(75);
      Result second = job.startOnConsole().awaitExit().expect(0);
      Result fresh = job.startOnConsole("--fresh").awaitExit().expect(0);

      assertThat(first.out()).contains("grid [9, 8]");
      assertThat(second.err()).contains("resuming from checkpoint 2");
      assertThat(second.out()).contains("grid [9, 8]");
      assertThat(fresh.out()).contains("grid [12, 6]");
    }
  }

  @Test
  void noFixtureHoldsAPathOfTheMachineThatWroteIt() throws IOException {
    for (Path file : files(FIXTURES)) {
      // Without its zeros, text of two or four bytes a character reads as text too.
      String text = Files.readString(file, ISO_8859_1).replace("\0", "");
      assertThat(MACHINE_PATH.matcher(text).results().map(MatchResult::group))
          .as("%s", file)
          .isEmpty();
    }
  }

  private static Job job(Path home, Class<?> main) {
    return new Job(home, 2, List.of("-cp", JAR, main.getName()));
  }

  private static void write(Path fixture, Path temp) throws IOException {
    pack(temp.resolve(JAR));
    try (Job job = job(temp, Sampler.class)) {
      Result unbroken = job.in(temp.resolve("unbroken")).startOnConsole().awaitExit().expect(0);
      Files.writeString(temp.resolve(EXPECTED), unbroken.out());
      String earlier = "1:" + Sampler.FIRST_CUT + "-" + (Sampler.LAST_CUT - 1);
      job.in(temp.resolve("job"))
          .startOnConsole("--at", earlier, "--at", "1:" + Sampler.LAST_CUT + ":stop")
          .awaitExit()
          .expect(75);
      // The third checkpoint is the first that can reuse blocks.
      Path third = JobStore.open(job.directory()).find("3").directory();
      assertThat(third.resolve("rank-0.1")).exists();

      for (Path stale : files(Files.createDirectories(fixture))) {
        Files.delete(stale);
      }
      for (String kept : List.of(JAR, EXPECTED, "job/ledger", "job/checkpoints/3")) {
        Files.createDirectories(fixture.resolve(kept).getParent());
        Tallies.copy(temp.resolve(kept), fixture.resolve(kept));
      }
    }
  }

  private static void pack(Path jar) throws IOException {
    Path classes = Path.of(Job.classPathOf(Sampler.class));
    String prefix = Sampler.class.getName().replace('.', File.separatorChar);
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      for (Path file : files(classes)) {
        String name = classes.relativize(file).toString();
        if (name.startsWith(prefix)) {
          out.putNextEntry(new ZipEntry(name));
          Files.copy(file, out);
        }
      }
    }
  }

  private static List<Path> files(Path directory) throws IOException {
    try (Stream<Path> paths = Files.walk(directory)) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
