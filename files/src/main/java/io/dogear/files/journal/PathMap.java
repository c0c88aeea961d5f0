package io.dogear.files.journal;

import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A map whose keys follow the renaming of a file or of a directory above it. */
final class PathMap<V> {
  private static final Path ITSELF = Path.of("");

  private final NavigableMap<String, V> entries = new TreeMap<>();

  @Nullable V get(Path path) {
    return entries.get(path.toString());
  }

  void put(Path path, V value) {
    entries.put(path.toString(), value);
  }

  void remove(Path path) {
    entries.remove(path.toString());
  }

  Collection<V> values() {
    return entries.values();
  }

  /** Renames, and returns the values that have moved by their paths below the new name. */
  Map<Path, V> move(Path from, Path to) {
    String directory = from + "/";
    // '0' is the character after '/'.
    Map<String, V> tree = entries.subMap(directory, from + "0");
    Map<Path, V> below = new HashMap<>();
    tree.forEach((path, value) -> below.put(Path.of(path.substring(directory.length())), value));
    tree.clear();
    V itself = entries.remove(from.toString());
    if (itself != null) {
      below.put(ITSELF, itself);
    }
    remove(to);
    below.forEach((path, value) -> put(to.resolve(path), value));
    return below;
  }
}
