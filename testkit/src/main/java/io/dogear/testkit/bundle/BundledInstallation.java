package io.dogear.testkit.bundle;

import io.dogear.cli.process.Installation;
import io.dogear.recovery.check.Job;
import io.dogear.store.disk.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * The whole of Dogear, with the library versions that it was built with, which this kit's jar
 * carries. It is unpacked once for each test JVM, and removed as that ends.
 */
public final class BundledInstallation implements Installation.Finder {
  private static final String JARS = "/META-INF/dogear/lib";

  @Override
  public Installation find() {
    Path kit = Path.of(Job.classPathOf(BundledInstallation.class));
    if (Files.isDirectory(kit)) {
      throw new IllegalStateException("the test kit works only from its jar, not from " + kit);
    }
    Path directory = PrivateFiles.scratchName();
    StringJoiner classPath = new StringJoiner(File.pathSeparator);
    try (FileSystem jar = FileSystems.newFileSystem(kit);
        Stream<Path> libraries = Files.list(jar.getPath(JARS))) {
      PrivateFiles.makeNewDirectory(directory);
      Runtime.getRuntime().addShutdownHook(new Thread(() -> PrivateFiles.remove(directory)));
      for (Path library : libraries.sorted().toList()) {
        Path copy = directory.resolve(library.getFileName().toString());
        classPath.add(Files.copy(library, copy).toString());
      }
    } catch (IOException e) {
      throw new UncheckedIOException("can't unpack Dogear from " + kit + " to " + directory, e);
    }
    return new Installation(classPath.toString(), null);
  }
}
