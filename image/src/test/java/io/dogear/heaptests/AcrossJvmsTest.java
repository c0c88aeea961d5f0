package io.dogear.heaptests;

import static org.assertj.core.api.SoftAssertions.assertSoftly;

import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class AcrossJvmsTest {
  private static final String G1 = "-XX:+UseG1GC";
  private static final String PARALLEL = "-XX:+UseParallelGC";
  private static final String ZGC = "-XX:+UseZGC";
  private static final String COMPACT = " -XX:+UseCompactObjectHeaders";

  static Stream<Arguments> jvms() {
    Stream<Arguments> sample =
        Stream.of(Arguments.of(G1, ZGC + COMPACT), Arguments.of(PARALLEL + COMPACT, G1));
    Stream<Arguments> rest =
        Stream.of(
            Arguments.of(ZGC, PARALLEL),
            Arguments.of(G1 + COMPACT, "-XX:+UseSerialGC -Xint"),
            Arguments.of(G1 + " -Xshare:off", G1 + " -Xcomp -XX:TieredStopAtLevel=1"));
    return Boolean.getBoolean("dogear.full") ? Stream.concat(sample, rest) : sample;
  }

  @ParameterizedTest
  @MethodSource("jvms")
  void everyCaseGoesOnInAnotherJvmAsItDoesInItsOwn(
      String saving, String restoring, @TempDir Path directory) throws Exception {
    Path heaps = directory.resolve("heaps");
    Jvms.run(directory, saving, CaseRunner.class, "save", heaps, directory.resolve("unbroken"));
    Jvms.run(
        directory, restoring, CaseRunner.class, "restore", heaps, directory.resolve("resumed"));
    Map<String, String> unbroken = CaseRunner.load(directory.resolve("unbroken"));
    Map<String, String> resumed = CaseRunner.load(directory.resolve("resumed"));
    assertSoftly(
        softly -> {
          softly.assertThat(unbroken).hasSameSizeAs(CaseRunner.cases());
          unbroken.forEach(
              (name, result) -> {
                if (result.startsWith(CaseRunner.FAILED)) {
                  softly.fail(name + ": " + result);
                } else {
                  softly.assertThat(resumed.get(name)).as(name).isEqualTo(result);
                }
              });
        });
  }
}
