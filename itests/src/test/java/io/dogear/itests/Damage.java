package io.dogear.itests;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** The ways to spoil a stored file. */
public enum Damage {
  FLIP_A_BIT,
  TRUNCATE,
  DELETE;

  /** Does it in the middle of a file. */
  public void applyTo(Path file) throws IOException {
    applyAt(file, Files.size(file) / 2);
  }

  /**
   * Flips bits all over the ranks' files, since a restart does not read the parts that are only for
   * reports. Leaves the manifest whole.
   */
  public static void flipEveryFile(Path checkpoint) throws IOException {
    for (Path file : files(checkpoint)) {
      long size = file.endsWith("manifest") ? 0 : Files.size(file);
      for (long position = 0; position < size; position += 1 + size / 64) {
        FLIP_A_BIT.applyAt(file, position);
      }
    }
  }

  /** Does one of them, anywhere in one file. */
  public static void atRandom(Path checkpoint, Random random) throws IOException {
    List<Path> files = files(checkpoint);
    Path file = files.get(random.nextInt(files.size()));
    long position = (long) (random.nextDouble() * Files.size(file));
    values()[random.nextInt(values().length)].applyAt(file, position);
  }

  /** All files below a directory, in order. */
  public static List<Path> files(Path directory) throws IOException {
    try (Stream<Path> tree = Files.walk(directory)) {
      return tree.filter(Files::isRegularFile).sorted().toList();
    }
  }

  private void applyAt(Path file, long position) throws IOException {
    if (this == DELETE) {
      Files.delete(file);
      return;
    }
    try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
      if (this == TRUNCATE) {
        open.setLength(position);
      } else {
        open.seek(position);
        int before = open.read();
        open.seek(position);
        open.write(before ^ 4);
      }
    }
  }
}
