package io.dogear.ckpt.declared.rank;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Tells which variables and arrays have changed since their checksums were taken. */
final class StateChecksums {
  private record Watched(long then, Supplier<OptionalLong> now) {
    boolean hasChanged() {
      return now.get().orElse(then) != then;
    }
  }

  private final Map<String, Watched> watched = new TreeMap<>();

  /** Takes the checksum of a value. An empty checksum means that the value can't be read. */
  void put(String name, Supplier<OptionalLong> checksum) {
    checksum.get().ifPresent(then -> watched.put(name, new Watched(then, checksum)));
  }

  void remove(String name) {
    watched.remove(name);
  }

  /** Takes every checksum again, and names the values that have changed. */
  List<String> changed() {
    return watched.entrySet().stream()
        .filter(each -> each.getValue().hasChanged())
        .map(Map.Entry::getKey)
        .toList();
  }
}
