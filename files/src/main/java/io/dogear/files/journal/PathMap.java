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
    // '0' is the character after '/'.
    Map<String, V> moved = new HashMap<>(entries.subMap(from + "/", from + "0"));
    V itself = get(from);
    if (itself != null) {
      moved.put(from.toString(), itself);
    }
    moved.keySet().forEach(entries::remove);
    remove(to);
    Map<Path, V> below = new HashMap<>();
    moved.forEach((path, value) -> below.put(from.relativize(Path.of(path)), value));
    below.forEach((path, value) -> put(to.resolve(path), value));
    return below;
  }
}
