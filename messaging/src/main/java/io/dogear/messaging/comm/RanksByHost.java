package io.dogear.messaging.comm;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * The ranks of a group, sorted into hosts. The hosts are numbered in the order of their lowest
 * ranks, and each host's members are in the order of their ranks.
 */
public final class RanksByHost {
  private static final int[] ALL_ON_ONE = {};

  /** Where each host's members start in {@link #members}, and then the number of ranks. */
  private final int[] starts;

  // All three are empty for one host, which so takes constant time and memory.
  private final int[] members;
  private final int[] hosts;
  private final int[] indices;

  private RanksByHost(int[] starts, int[] members, int[] hosts, int[] indices) {
    this.starts = starts;
    this.members = members;
    this.hosts = hosts;
    this.indices = indices;
  }

  public static RanksByHost oneHost(int ranks) {
    return new RanksByHost(new int[] {0, ranks}, ALL_ON_ONE, ALL_ON_ONE, ALL_ON_ONE);
  }

  /** Sorts a group by a label for each world rank. Without labels, all ranks share one host. */
  static RanksByHost of(RankGroup group, int[] labels) {
    int size = group.size();
    if (labels.length == 0) {
      return oneHost(size);
    }
    Map<Integer, Integer> numbers = new HashMap<>();
    int[] hosts = new int[size];
    int[] indices = new int[size];
    int[] starts = new int[size + 1];
    for (int rank = 0; rank < size; rank++) {
      Integer known = numbers.putIfAbsent(labels[group.worldRank(rank)], numbers.size());
      hosts[rank] = known == null ? numbers.size() - 1 : known;
      indices[rank] = starts[hosts[rank] + 1]++;
    }
    if (numbers.size() <= 1) {
      return oneHost(size);
    }
    for (int host = 0; host < numbers.size(); host++) {
      starts[host + 1] += starts[host];
    }
    int[] members = new int[size];
    for (int rank = 0; rank < size; rank++) {
      members[starts[hosts[rank]] + indices[rank]] = rank;
    }
    return new RanksByHost(Arrays.copyOf(starts, numbers.size() + 1), members, hosts, indices);
  }

  /** The number of hosts. */
  public int count() {
    return starts.length - 1;
  }

  /** The number of ranks on a host. */
  public int size(int host) {
    return starts[host + 1] - starts[host];
  }

  /** The number of ranks on the fullest host. */
  public int largestSize() {
    int largest = 0;
    for (int host = 0; host < count(); host++) {
      largest = Math.max(largest, size(host));
    }
    return largest;
  }

  /** The number of ranks on the hosts with lower numbers. */
  public int ranksBefore(int host) {
    return starts[host];
  }

  public int hostOf(int rank) {
    return count() == 1 ? 0 : hosts[rank];
  }

  /** A rank's place among its host's members. */
  public int indexOf(int rank) {
    return count() == 1 ? rank : indices[rank];
  }

  /** A host's member at this place. The places go round, so any of 0 or more will do. */
  public int member(int host, int index) {
    return count() == 1 ? index % size(0) : members[starts[host] + index % size(host)];
  }
}
