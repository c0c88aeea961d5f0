package io.dogear.recovery.launch.cluster;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Keeps ranks on the hosts that have their local files. A launcher fills hosts in the order of a
 * list, so a spare host takes a lost host's place in that list, and no other rank moves.
 */
final class HostPlacement {
  private HostPlacement() {}

  /**
   * The hosts for the next attempt, in order.
   *
   * @param used the hosts of the last attempt in the order of their ranks, by any of their names
   * @param known all hosts as the launcher names them, including those just lost
   * @param answering those of the known hosts that are still there
   */
  static List<String> next(List<String> used, List<String> known, List<String> answering) {
    Map<String, String> byName = new HashMap<>();
    known.forEach(host -> byName.putIfAbsent(shortName(host), host));
    known.forEach(host -> byName.put(host, host));
    List<String> before =
        used.stream().map(host -> byName.getOrDefault(host, byName.get(shortName(host)))).toList();
    if (before.isEmpty() || before.stream().anyMatch(Objects::isNull)) {
      // The list has addresses or aliases. Ranks then fetch their files from wherever those are.
      return answering;
    }
    Set<String> alive = Set.copyOf(answering);
    Set<String> spares = new LinkedHashSet<>(answering);
    before.forEach(spares::remove);
    Iterator<String> spare = spares.iterator();
    List<String> hosts = new ArrayList<>();
    for (String host : new LinkedHashSet<>(before)) {
      if (alive.contains(host)) {
        hosts.add(host);
      } else if (spare.hasNext()) {
        hosts.add(spare.next());
      }
    }
    return hosts.isEmpty() ? answering : hosts;
  }

  private static String shortName(String host) {
    return host.replaceFirst("\\..*", "");
  }
}
