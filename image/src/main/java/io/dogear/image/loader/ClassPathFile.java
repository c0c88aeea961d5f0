package io.dogear.image.loader;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLDecoder;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;

/** A class file or a resource that was found on the class path. */
sealed interface ClassPathFile {
  /** The fingerprint of a file that is not there, and of a directory. */
  long ABSENT = -1;

  ClassPathEntry origin();

  long size();

  boolean isDirectory();

  InputStream open() throws IOException;

  /** The size in the high half and the CRC-32 in the low half, as a jar's directory has them. */
  long fingerprint() throws IOException;

  /** The original location, unless a rebuild has left other contents there. */
  URL url() throws IOException;

  default byte[] bytes() throws IOException {
    try (InputStream in = open()) {
      return in.readAllBytes();
    }
  }

  /** An entry of a jar, or of the copy of a directory. */
  record Archived(ClassPathEntry origin, JarFile jar, JarEntry entry) implements ClassPathFile {
    @Override
    public long size() {
      return entry.getSize();
    }

    @Override
    public boolean isDirectory() {
      return entry.isDirectory();
    }

    @Override
    public InputStream open() throws IOException {
      return jar.getInputStream(entry);
    }

    @Override
    public long fingerprint() {
      return entry.isDirectory() ? ABSENT : entry.getSize() << 32 | entry.getCrc();
    }

    /** Whether the directory that this was copied from still has the same contents. */
    boolean isCurrent() throws IOException {
      return original().size() == size() && original().fingerprint() == fingerprint();
    }

    private Plain original() {
      return new Plain(origin, entry.getName(), new File(origin.location, entry.getName()));
    }

    @Override
    public URL url() throws IOException {
      File archive = new File(jar.getName());
      if (origin.isDirectory) {
        if (isCurrent()) {
          return original().url();
        }
      } else if (origin.location.lastModified() == origin.modified
          && origin.location.length() == archive.length()) {
        archive = origin.location;
      }
      return ClassPathFile.url("jar:" + archive.toURI() + "!/" + encode(entry.getRealName()));
    }
  }

  /** A file in a directory. */
  record Plain(ClassPathEntry origin, String name, File file) implements ClassPathFile {
    @Override
    public long size() {
      return file.length();
    }

    @Override
    public boolean isDirectory() {
      return file.isDirectory();
    }

    @Override
    public InputStream open() throws IOException {
      return new FileInputStream(file);
    }

    @Override
    public long fingerprint() throws IOException {
      if (!file.isFile() || !file.canRead()) {
        return ABSENT;
      }
      try (CheckedInputStream in = new CheckedInputStream(open(), new CRC32())) {
        return in.transferTo(OutputStream.nullOutputStream()) << 32 | in.getChecksum().getValue();
      }
    }

    @Override
    public URL url() {
      return ClassPathFile.url(URI.create(origin.url() + encode(name)).normalize().toString());
    }
  }

  static URL url(String text) {
    try {
      return URI.create(text).toURL();
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException(text, e);
    }
  }

  static String decode(String path) {
    return URLDecoder.decode(path.replace("+", "%2B"), UTF_8);
  }

  private static String encode(String name) {
    try {
      return new URI(null, null, "./".concat(name), null).getRawPath().substring(2);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(name, e);
    }
  }
}
