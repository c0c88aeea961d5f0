package io.dogear.recovery.launch.cluster;

import java.util.List;
import java.util.stream.IntStream;

/**
 * A host of a batch job, with its <em>slots</em>: the number of ranks that it has room for.
 *
 * @param component the part of a heterogeneous Slurm job that the host belongs to, and otherwise 0
 */
public record HostSlots(String name, int slots, int component) {
  public HostSlots(String name, int slots) {
    this(name, slots, 0);
  }

  /** The slots of all these hosts. */
  public static int total(List<HostSlots> hosts) {
    return hosts.stream().mapToInt(HostSlots::slots).sum();
  }

  /**
   * Deals ranks out to the hosts in turn. A full host is passed over until all hosts are full, and
   * then each host takes as many ranks again.
   *
   * @return the hosts that get a rank, each with its number of ranks as its slots
   */
  static List<HostSlots> deal(int ranks, List<HostSlots> hosts) {
    int[] dealt = new int[hosts.size()];
    int room = total(hosts);
    for (int host = 0, done = 0; done < ranks; host = (host + 1) % dealt.length) {
      if (dealt[host] < hosts.get(host).slots * (1 + done / room)) {
        dealt[host]++;
        done++;
      }
    }
    return IntStream.range(0, dealt.length)
        .filter(host -> dealt[host] > 0)
        .mapToObj(host -> hosts.get(host).withSlots(dealt[host]))
        .toList();
  }

  HostSlots withSlots(int newSlots) {
    return new HostSlots(name, newSlots, component);
  }
}
