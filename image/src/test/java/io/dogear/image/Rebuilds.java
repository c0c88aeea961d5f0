package io.dogear.image;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.datatype.objects.ObjectCodec;
import io.dogear.image.ImageRun.Saved;
import io.dogear.image.loader.Program;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;

/** Builds versions of test programs, and compares a build with an image of an earlier one. */
final class Rebuilds {
  /** Javac's default, with which a class file has no names of variables. */
  static final String WITHOUT_NAMES = "-g:source,lines";

  static final String WITH_NAMES = "-g";

  private Rebuilds() {}

  /** Compiles classes of package {@code p}, given by their names, and gives their class path. */
  static String compile(Path directory, String debug, Map<String, String> sources)
      throws IOException {
    Path classes = Files.createTempDirectory(directory, "build");
    Path folder = Files.createTempDirectory(directory, "sources");
    String probe =
        String.join(
            File.pathSeparator,
            location(Probe.class),
            location(ObjectCodec.class),
            location(mpi.MPI.class));
    List<String> arguments =
        new ArrayList<>(List.of(debug, "-proc:none", "-cp", probe, "-d", classes.toString()));
    for (var source : sources.entrySet()) {
      String text =
          "package p; import static io.dogear.image.Probe.*; import java.util.*;"
              + " import java.util.function.*; import java.math.*;\n"
              + source.getValue();
      arguments.add(Files.writeString(folder.resolve(source.getKey() + ".java"), text).toString());
    }
    StringWriter errors = new StringWriter();
    PrintWriter out = new PrintWriter(errors);
    int code =
        ToolProvider.findFirst("javac")
            .orElseThrow()
            .run(out, out, arguments.toArray(String[]::new));
    assertThat(code).as(errors.toString()).isZero();
    return classes.toString();
  }

  private static String location(Class<?> type) {
    return new File(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()))
        .getPath();
  }

  /** Compares a build with a job of two ranks, both of which have this image. */
  static BuildComparison.Outcome compare(String classPath, String main, Saved image)
      throws IOException {
    try (Program program = Program.onClassPath(classPath, main, List.of(), TestHost.INSTANCE)) {
      return new BuildComparison(program, List.of(image.source(), image.source())).evaluate(null);
    }
  }
}
