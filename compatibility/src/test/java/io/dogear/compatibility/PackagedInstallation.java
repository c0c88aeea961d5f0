package io.dogear.compatibility;

import static java.util.stream.Collectors.joining;

import io.dogear.cli.process.Installation;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Has jobs run on this build's jars, so that Dogear itself sees none of the cases' libraries. */
public final class PackagedInstallation implements Installation.Finder {
  @Override
  public Installation find() {
    try (Stream<Path> jars = Files.list(LibraryCase.ROOT.resolve("cli/target/lib"))) {
      String classPath = jars.map(Path::toString).sorted().collect(joining(File.pathSeparator));
      // Short jobs only lose by C2.
      return new Installation(classPath, null, List.of(), List.of("-J-XX:TieredStopAtLevel=1"));
    } catch (IOException e) {
      throw new UncheckedIOException("Dogear is not packaged; run mvn -Plibraries verify", e);
    }
  }
}
