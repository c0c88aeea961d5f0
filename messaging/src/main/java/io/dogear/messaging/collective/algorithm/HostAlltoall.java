package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import io.dogear.messaging.comm.RanksByHost;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * An all-to-all of small equal blocks, with one message from each host to each other host. On each
 * host, one rank is the agent for another host. It collects all blocks for that host, swaps them
 * with the agent there, and hands out what it gets.
 */
final class HostAlltoall {
  private final ScheduleBuilder plan;
  private final RanksByHost hosts;
  private final int home;
  private final BufferSlice block;

  private HostAlltoall(ScheduleBuilder plan, BufferSlice block) {
    this.plan = plan;
    this.block = block;
    hosts = plan.hosts();
    home = hosts.hostOf(plan.rank());
  }

  static void append(ScheduleBuilder plan, BufferSlice[] from, BufferSlice[] to) {
    HostAlltoall steps = new HostAlltoall(plan, to[0]);
    ScheduleBuilder local = steps.neighbours();
    PairwiseAlltoall.append(local, steps.ofNeighbours(from), steps.ofNeighbours(to));
    List<BufferSlice> outgoing = steps.collect(local, from);
    steps.handOut(local, steps.swap(outgoing), to);
  }

  private ScheduleBuilder neighbours() {
    return plan.among(hosts.size(home), i -> hosts.member(home, i));
  }

  private BufferSlice[] ofNeighbours(BufferSlice[] blocks) {
    BufferSlice[] some = new BufferSlice[hosts.size(home)];
    Arrays.setAll(some, i -> blocks[hosts.member(home, i)]);
    return some;
  }

  /** The place on this host of the agent for another one. */
  private int agentFor(int host) {
    return host % hosts.size(home);
  }

  /** The other hosts, or only those that this rank is the agent for. */
  private List<Integer> others(boolean served) {
    List<Integer> others = new ArrayList<>();
    for (int host = 0; host < hosts.count(); host++) {
      if (host != home && (!served || agentFor(host) == hosts.indexOf(plan.rank()))) {
        others.add(host);
      }
    }
    return others;
  }

  /** Returns a matrix for each served host, with a row for each sender on this host. */
  private List<BufferSlice> collect(ScheduleBuilder local, BufferSlice[] from) {
    List<BufferSlice> matrices = new ArrayList<>();
    for (int host : others(false)) {
      int width = hosts.size(host);
      boolean serves = agentFor(host) == local.rank();
      BufferSlice room = room(serves ? local.size() * width : width);
      BufferSlice row = serves ? blocks(room, local.rank() * width, width) : room;
      for (int i = 0; i < width; i++) {
        plan.copy(from[hosts.member(host, i)], blocks(row, i, 1));
      }
      if (serves) {
        matrices.add(room);
      } else {
        local.send(agentFor(host), row);
      }
    }
    for (BufferSlice matrix : matrices) {
      BufferSlice[] rows = matrix.split(matrix.cuts(local.size(), 1));
      for (int distance = 1; distance < local.size(); distance++) {
        local.receive(local.around(distance), rows[local.around(distance)]);
      }
    }
    plan.await();
    return matrices;
  }

  /** Returns a matrix from each served host, with a row for each sender there. */
  private List<BufferSlice> swap(List<BufferSlice> outgoing) {
    List<Integer> served = others(true);
    List<BufferSlice> incoming = new ArrayList<>();
    for (int i = 0; i < served.size(); i++) {
      plan.send(hosts.member(served.get(i), home), outgoing.get(i));
      incoming.add(plan.scratch(outgoing.get(i)));
    }
    for (int i = 0; i < served.size(); i++) {
      plan.receive(hosts.member(served.get(i), home), incoming.get(i));
    }
    plan.await();
    return incoming;
  }

  private void handOut(ScheduleBuilder local, List<BufferSlice> incoming, BufferSlice[] to) {
    BufferSlice[] columns = new BufferSlice[hosts.count()];
    List<Integer> served = others(true);
    for (int i = 0; i < served.size(); i++) {
      int height = hosts.size(served.get(i));
      for (int receiver = 0; receiver < local.size(); receiver++) {
        BufferSlice column = room(height);
        for (int row = 0; row < height; row++) {
          BufferSlice cell = blocks(incoming.get(i), row * local.size() + receiver, 1);
          plan.copy(cell, blocks(column, row, 1));
        }
        if (receiver == local.rank()) {
          columns[served.get(i)] = column;
        } else {
          local.send(receiver, column);
        }
      }
    }
    for (int host : others(false)) {
      if (agentFor(host) != local.rank()) {
        columns[host] = room(hosts.size(host));
        local.receive(agentFor(host), columns[host]);
      }
    }
    plan.await();
    for (int host : others(false)) {
      for (int row = 0; row < hosts.size(host); row++) {
        plan.copy(blocks(columns[host], row, 1), to[hosts.member(host, row)]);
      }
    }
  }

  private BufferSlice room(int blocks) {
    return plan.scratch(blocks * block.bytes(), block);
  }

  private BufferSlice blocks(BufferSlice packed, int first, int count) {
    return packed.slice(first * block.bytes(), (first + count) * block.bytes());
  }
}
