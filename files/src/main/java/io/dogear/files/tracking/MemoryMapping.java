package io.dogear.files.tracking;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A range of this process's memory, as the kernel lists it. */
public record MemoryMapping(long start, long end, boolean writable, long offset, String file) {
  public static List<MemoryMapping> all() {
    try {
      byte[] table = Files.readAllBytes(Path.of("/proc/self/maps"));
      return new String(table, UTF_8).lines().map(MemoryMapping::parse).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads "start-end permissions offset device inode file". */
  private static MemoryMapping parse(String line) {
    String[] words = line.split("[- ]", 3);
    String[] rest = words[2].split(" +", 5);
    return new MemoryMapping(
        Long.parseUnsignedLong(words[0], 16),
        Long.parseUnsignedLong(words[1], 16),
        rest[0].contains("w"),
        Long.parseUnsignedLong(rest[1], 16),
        rest.length > 4 ? rest[4] : "");
  }
}
