package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

@Library(
    name = "JDK: jars and their resources",
    use =
        "A `JarFile` with an entry half read, a `jar:` URL with an open stream, a jar file system and `jrt:`",
    jars = "commons-math3")
public final class JdkJarsCase implements SteppedUse {

  private static final String RESOURCE =
      "/assets/org/apache/commons/math3/random/new-joe-kuo-6.1000";

  private final URL url = getClass().getResource(RESOURCE);
  private final InputStream resource;
  private final JarFile jar;
  private final Enumeration<JarEntry> entries;
  private final InputStream entry;
  private final FileSystem files;
  private final InputStream file;
  private final Path inRuntime =
      FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base");

  public JdkJarsCase() throws Exception {
    resource = url.openStream();
    Path path = Path.of(((JarURLConnection) url.openConnection()).getJarFileURL().toURI());
    jar = new JarFile(path.toFile());
    entries = jar.entries();
    entry = jar.getInputStream(jar.getEntry(RESOURCE.substring(1)));
    files = FileSystems.newFileSystem(path);
    file = Files.newInputStream(files.getPath(RESOURCE));
  }

  @Override
  public Object step(int step) throws Exception {
    List<Object> results =
        new ArrayList<>(List.of(entries.nextElement(), Files.isDirectory(inRuntime)));
    for (InputStream stream : List.of(resource, entry, file)) {
      results.add(Arrays.hashCode(stream.readNBytes(5000)));
    }
    try (InputStream again = url.openStream()) {
      results.add(again.readAllBytes().length);
    }
    return results;
  }

  @Override
  public Object finish() throws Exception {
    String version =
        jar.getManifest().getMainAttributes().getValue(Attributes.Name.IMPLEMENTATION_VERSION);
    jar.close();
    files.close();
    resource.close();
    return version;
  }
}
