package io.dogear.image.loader;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * A copy of a program's class path, which all ranks of one command load from, so that a rebuild
 * can't reach them. Each entry becomes one jar. See docs/formats/image.md.
 */
public final class ProgramCopy {
  /** The comment of a jar that was packed from a directory. */
  static final String OF_DIRECTORY = "Dogear's copy of a directory";

  private static final String CONTENTS = "contents";
  private static final long MAX_BYTES = 1L << 30;

  /** An entry without a time would make the JDK load its time zones. */
  private static final LocalDateTime NO_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

  private ProgramCopy() {}

  /**
   * Fills an empty directory, for {@link Program#inCopy} to read.
   *
   * <p>Of a class-path directory that holds the working directory or the copy, only the classes are
   * copied: its other files may be the job's inputs and outputs.
   */
  public static void write(Program program, Path directory) throws IOException {
    ClassPath classPath = program.classPath();
    Path working = new File("").getCanonicalFile().toPath();
    Path real = directory.toFile().getCanonicalFile().toPath();
    long room = Math.min(MAX_BYTES, directory.toFile().getUsableSpace() / 2);
    Encoder out = new Encoder().putString(classPath.text()).putInt(classPath.entries().size());
    int number = 0;
    for (ClassPathEntry entry : classPath.entries()) {
      // With a fixed width, a wildcard gives the copies in the class path's order.
      String name = Integer.toString(100_000 + number++).substring(1).concat(".jar");
      Path source = entry.location.toPath();
      if (entry.isDirectory) {
        boolean withResources = !working.startsWith(source) && !real.startsWith(source);
        List<String> files = BuildFiles.in(entry.location, program.mainClassName(), withResources);
        for (String file : files) {
          room -= new File(entry.location, file).length();
        }
        if (room < 0) {
          throw new IOException("too little space is free there");
        }
        pack(source, files, directory.resolve(name));
      } else if (entry.archive() != null && entry.location.length() <= room) {
        room -= entry.location.length();
        Files.copy(source, directory.resolve(name));
      } else {
        name = "";
      }
      out.putString(entry.location.getPath()).putInt(entry.isDirectory ? 1 : 0);
      out.putLong(entry.modified).putString(name);
    }
    Files.write(directory.resolve(CONTENTS), out.toBytes());
  }

  private static void pack(Path root, List<String> names, Path jar) throws IOException {
    try (ZipOutputStream out =
        new ZipOutputStream(
            new BufferedOutputStream(new FileOutputStream(jar.toFile()), 1 << 16))) {
      out.setComment(OF_DIRECTORY);
      for (String name : names) {
        byte[] bytes = read(new File(root.toFile(), name));
        CRC32 crc = new CRC32();
        crc.update(bytes);
        ZipEntry entry = new ZipEntry(name);
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(bytes.length);
        entry.setCrc(crc.getValue());
        entry.setTimeLocal(NO_TIME);
        out.putNextEntry(entry);
        out.write(bytes);
      }
    }
  }

  static ClassPath read(Path directory) {
    Decoder in;
    try {
      in = new Decoder(read(directory.resolve(CONTENTS).toFile()), "the copy of the program");
    } catch (IOException e) {
      throw new UncheckedIOException("can't read the copy of the program: " + e.getMessage(), e);
    }
    String text = in.getString();
    List<ClassPathEntry> entries = new ArrayList<>();
    for (int left = in.getCount(Long.BYTES); left > 0; left--) {
      File location = new File(in.getString());
      boolean isDirectory = in.getInt() != 0;
      long modified = in.getLong();
      String name = in.getString();
      File copy = name.isEmpty() ? null : directory.resolve(name).toFile();
      entries.add(new ClassPathEntry(location, isDirectory, modified, copy));
    }
    return new ClassPath(text, entries);
  }

  /** The value for {@code -cp} that runs a copy, followed by whatever was not copied in full. */
  public static String classPathOf(Path directory) {
    StringBuilder text = new StringBuilder(directory.resolve("*").toString());
    for (ClassPathEntry entry : read(directory).entries()) {
      if (entry.isDirectory || entry.copy == null) {
        text.append(File.pathSeparator).append(entry.location);
      }
    }
    return text.toString();
  }

  private static byte[] read(File file) throws IOException {
    try (InputStream in = new FileInputStream(file)) {
      return in.readAllBytes();
    }
  }
}
