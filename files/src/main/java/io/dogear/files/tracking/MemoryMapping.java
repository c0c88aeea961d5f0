package io.dogear.files.tracking;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A range of this process's memory, as the kernel lists it.
 *
 * @param shared whether stores go to the file
 * @param file the path that the file has now, or had last
 */
public record MemoryMapping(
    long start,
    long end,
    boolean writable,
    boolean shared,
    long offset,
    long inode,
    String file,
    boolean deleted) {
  private static final String DELETED = " (deleted)";

  /** All of this process's mappings, by their starts. */
  public static NavigableMap<Long, MemoryMapping> all() {
    try {
      byte[] table = Files.readAllBytes(Path.of("/proc/self/maps"));
      NavigableMap<Long, MemoryMapping> all = new TreeMap<>();
      new String(table, UTF_8)
          .lines()
          .map(MemoryMapping::parse)
          .forEach(mapping -> all.put(mapping.start, mapping));
      return all;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The mapping that holds an address, or null. */
  public static @Nullable MemoryMapping at(long address, NavigableMap<Long, MemoryMapping> all) {
    Map.Entry<Long, MemoryMapping> below = all.floorEntry(address);
    return below != null && address < below.getValue().end ? below.getValue() : null;
  }

  /** Whether another mapping shows some of the same bytes of the same file. */
  public boolean overlaps(MemoryMapping other) {
    return other.start != start
        && other.inode == inode
        && other.file.equals(file)
        && other.offset < offset + end - start
        && offset < other.offset + other.end - other.start;
  }

  /** Reads "start-end permissions offset device inode file". */
  private static MemoryMapping parse(String line) {
    String[] words = line.split("[- ]", 3);
    String[] rest = words[2].split(" +", 5);
    String file = rest.length > 4 ? rest[4].replace("\\012", "\n") : "";
    boolean deleted = file.endsWith(DELETED);
    return new MemoryMapping(
        Long.parseUnsignedLong(words[0], 16),
        Long.parseUnsignedLong(words[1], 16),
        rest[0].contains("w"),
        rest[0].contains("s"),
        Long.parseUnsignedLong(rest[1], 16),
        Long.parseUnsignedLong(rest[3]),
        deleted ? file.substring(0, file.length() - DELETED.length()) : file,
        deleted);
  }
}
