package io.dogear.image.loader;

import io.dogear.image.jdk.hotspot.JavaLauncher;
import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringTokenizer;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * One directory or jar of the class path. If the job has a {@link ProgramCopy}, files are read from
 * the copy, and the program is still told the original location.
 */
final class ClassPathEntry {
  final File location;
  final boolean isDirectory;

  /** When the location was last modified, as of the start of the command. */
  final long modified;

  /** A jar with the files that the location had at the start of the command. */
  final @Nullable File copy;

  private @Nullable JarFile archive;
  private boolean opened;
  private @Nullable URL url;

  ClassPathEntry(File location, boolean isDirectory, long modified, @Nullable File copy) {
    this.location = location;
    this.isDirectory = isDirectory;
    this.modified = modified;
    this.copy = copy;
  }

  static ClassPathEntry at(File location) {
    return new ClassPathEntry(location, location.isDirectory(), location.lastModified(), null);
  }

  /** The location, which ends in a slash for a directory even if that has been deleted. */
  synchronized URL url() {
    if (url == null) {
      String text = location.toURI().toString();
      url = ClassPathFile.url(isDirectory && !text.endsWith("/") ? text.concat("/") : text);
    }
    return url;
  }

  /** The jar to read. A directory without a copy has none, nor has a file that is no jar. */
  synchronized @Nullable JarFile archive() throws IOException {
    if (!opened && (copy != null || (!isDirectory && location.canRead()))) {
      try {
        archive =
            new JarFile(
                copy == null ? location : copy,
                false,
                JarFile.OPEN_READ,
                isDirectory ? JarFile.baseVersion() : JarFile.runtimeVersion());
      } catch (ZipException e) {
        // The java command passes over such a file too, so no copy is ever made of one.
        if (copy != null) {
          throw e;
        }
      }
    }
    opened = true;
    return archive;
  }

  @Nullable Manifest manifest() throws IOException {
    JarFile jar = isDirectory ? null : archive();
    return jar == null ? null : jar.getManifest();
  }

  /** The local files that the manifest's {@code Class-Path} names. */
  @SuppressWarnings("deprecation") // The attribute holds URLs that need not be valid URIs.
  List<File> manifestClassPath() throws IOException {
    List<File> files = new ArrayList<>();
    JarFile jar = isDirectory ? null : archive();
    if (jar != null && JavaLauncher.hasClassPath(jar)) {
      String value = jar.getManifest().getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
      StringTokenizer words = new StringTokenizer(value == null ? "" : value);
      while (words.hasMoreTokens()) {
        try {
          URL next = new URL(url(), words.nextToken());
          if (next.getProtocol().equals("file")) {
            files.add(new File(ClassPathFile.decode(next.getPath())));
          }
        } catch (MalformedURLException | IllegalArgumentException _) {
          // The java command finds nothing there either.
        }
      }
    }
    return files;
  }

  /** A file that a directory's copy lacks, such as a large or a new one, is read in place. */
  @Nullable ClassPathFile find(String name) throws IOException {
    JarFile jar = archive();
    JarEntry entry = jar == null ? null : jar.getJarEntry(name);
    if (jar != null && entry != null) {
      return new ClassPathFile.Archived(this, jar, entry);
    }
    return findInPlace(name);
  }

  /** Whether the archive is a copy of a directory, made for this command or an earlier one. */
  boolean isCopyOfDirectory() throws IOException {
    JarFile jar = archive();
    return jar != null && (isDirectory || ProgramCopy.OF_DIRECTORY.equals(jar.getComment()));
  }

  /** The file as a directory has it now. */
  @Nullable ClassPathFile findInPlace(String name) throws IOException {
    if (!isDirectory || name.startsWith("/")) {
      return null;
    }
    File file = new File(location, name);
    boolean found =
        file.exists()
            && (!name.contains("..")
                || file.getCanonicalFile().toPath().startsWith(location.toPath()));
    return found ? new ClassPathFile.Plain(this, name, file) : null;
  }

  /** Adds the fingerprint of each file of the build, unless an earlier entry has its name. */
  void index(String mainClass, Map<String, Long> fingerprints) throws IOException {
    JarFile jar = archive();
    if (jar != null) {
      for (JarEntry entry : jar.versionedStream().toList()) {
        if (!entry.isDirectory()) {
          fingerprints.putIfAbsent(
              entry.getName(), new ClassPathFile.Archived(this, jar, entry).fingerprint());
        }
      }
    } else if (isDirectory) {
      for (String name : BuildFiles.in(location, mainClass, false)) {
        ClassPathFile file = new ClassPathFile.Plain(this, name, new File(location, name));
        fingerprints.putIfAbsent(name, file.fingerprint());
      }
    }
  }

  synchronized void close() throws IOException {
    if (archive != null) {
      archive.close();
    }
  }
}
