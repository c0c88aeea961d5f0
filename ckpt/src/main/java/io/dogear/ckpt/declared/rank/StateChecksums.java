package io.dogear.ckpt.declared.rank;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Tells which named things have changed since they were sealed. */
final class StateChecksums {
  private record Seal(long then, Supplier<OptionalLong> now) {
    boolean isBroken() {
      return now.get().orElse(then) != then;
    }
  }

  private final Map<String, Seal> seals = new TreeMap<>();

  /** Seals something, unless its checksum is empty because it can't be read. */
  void put(String name, Supplier<OptionalLong> checksum) {
    checksum.get().ifPresent(then -> seals.put(name, new Seal(then, checksum)));
  }

  void remove(String name) {
    seals.remove(name);
  }

  /** Reads everything again. */
  List<String> broken() {
    return seals.entrySet().stream()
        .filter(each -> each.getValue().isBroken())
        .map(Map.Entry::getKey)
        .toList();
  }
}
