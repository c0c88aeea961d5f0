package io.dogear.compatibility.cases;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.compatibility.CaseProgram;
import io.dogear.compatibility.Library;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;

/**
 * The program is compiled here, since javac's warning about an incubating module can't be hidden.
 */
@Library(
    name = "JDK: Vector API",
    use = "Species, masks, and a vector that a compiled loop accumulates")
public final class JdkVectorsCase implements CaseProgram {
  private static final String MODULE = "--add-modules=jdk.incubator.vector";

  @Override
  public List<String> prepare(Path home, String classPath) throws Exception {
    String source = Path.of(JdkVectorsCase.class.getResource("VectorSum.java").toURI()).toString();
    String classes = home.resolve("classes").toString();
    String dogear = System.getProperty("java.class.path");
    ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
    assertThat(
            javac.run(
                System.out, System.err, MODULE, "-proc:none", "-cp", dogear, "-d", classes, source))
        .isZero();
    return List.of("-J" + MODULE, "-J-XX:TieredStopAtLevel=4", "-cp", classes, "VectorSum");
  }
}
