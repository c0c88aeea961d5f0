package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import io.dogear.messaging.comm.RanksByHost;

/**
 * An allgather with no scratch memory, in which a block goes to each other host once. There one
 * rank takes it and passes it to the host's other ranks. One host needs one round, and several need
 * two.
 */
final class DirectAllgather {
  private DirectAllgather() {}

  static void append(ScheduleBuilder plan, BufferSlice own, BufferSlice[] blocks) {
    RanksByHost hosts = plan.hosts();
    int self = plan.rank();
    int home = hosts.hostOf(self);
    plan.copy(own, blocks[self]);
    for (int distance = 1; distance < hosts.count(); distance++) {
      plan.send(agent(hosts, self, (home + distance) % hosts.count()), own);
    }
    for (int rank = 0; rank < plan.size(); rank++) {
      if (rank != self && agent(hosts, rank, home) == self) {
        plan.receive(rank, blocks[rank]);
      }
    }
    if (hosts.count() > 1) {
      plan.await();
    }
    for (int rank = 0; rank < plan.size(); rank++) {
      if (agent(hosts, rank, home) == self) {
        for (int distance = 1; distance < hosts.size(home); distance++) {
          int peer = hosts.member(home, hosts.indexOf(self) + distance);
          plan.send(peer, rank == self ? own : blocks[rank]);
        }
      }
    }
    for (int rank = 0; rank < plan.size(); rank++) {
      if (agent(hosts, rank, home) != self) {
        plan.receive(agent(hosts, rank, home), blocks[rank]);
      }
    }
    plan.await();
  }

  /** The rank that hands a rank's block out on a host. */
  private static int agent(RanksByHost hosts, int rank, int host) {
    int origin = hosts.hostOf(rank);
    return origin == host
        ? rank
        : hosts.member(host, hosts.ranksBefore(origin) + hosts.indexOf(rank));
  }
}
