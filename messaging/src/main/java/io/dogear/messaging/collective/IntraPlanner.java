package io.dogear.messaging.collective;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.collective.algorithm.AlgorithmChoice;
import io.dogear.messaging.collective.algorithm.LinearGatherScatter;
import io.dogear.messaging.collective.algorithm.NeighborExchange;
import io.dogear.messaging.collective.algorithm.PairwiseAlltoall;
import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.CollectiveSchedule;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import io.dogear.messaging.comm.Topology;
import org.jspecify.annotations.Nullable;

/** Writes the steps of a collective within one group. */
record IntraPlanner(
    CollectiveSchedule schedule,
    ScheduleBuilder plan,
    PlannerArguments arguments,
    AlgorithmChoice algorithms) {
  private static final BufferSlice[] NO_BLOCKS = {};

  void append(CollectiveKind kind, int root, @Nullable Topology topology) {
    switch (kind) {
      case BARRIER -> algorithms.barrier(plan);
      case BROADCAST -> broadcast(root);
      case GATHER, GATHERV -> gather(kind == CollectiveKind.GATHER, root);
      case SCATTER, SCATTERV -> scatter(kind == CollectiveKind.SCATTER, root);
      case ALLGATHER, ALLGATHERV -> allgather();
      case ALLTOALL, ALLTOALLV -> alltoall(kind == CollectiveKind.ALLTOALL);
      case REDUCE ->
          algorithms.reduce(plan, agreed(arguments.input()), result(plan.rank() == root), root);
      case ALLREDUCE -> algorithms.allreduce(plan, agreed(arguments.input()), result(true));
      case REDUCE_SCATTER -> reduceScatter();
      case SCAN -> algorithms.scan(plan, agreed(arguments.input()), result(true), true);
      case EXSCAN ->
          algorithms.scan(plan, agreed(arguments.input()), result(plan.rank() > 0), false);
      case NEIGHBOR_ALLGATHER, NEIGHBOR_ALLTOALL -> neighbors(kind, topology);
    }
  }

  private void gather(boolean equal, int root) {
    boolean isRoot = plan.rank() == root;
    BufferSlice[] blocks = isRoot ? arguments.outputs(plan.size()) : NO_BLOCKS;
    BufferSlice own = isRoot && arguments.send.isInPlace() ? blocks[root] : arguments.input();
    if (equal) {
      algorithms.gather(plan, agreed(own), blocks, root);
    } else {
      LinearGatherScatter.gather(plan, own, blocks, root);
    }
  }

  private void scatter(boolean equal, int root) {
    boolean isRoot = plan.rank() == root;
    BufferSlice[] blocks = isRoot ? arguments.inputs(plan.size()) : NO_BLOCKS;
    BufferSlice own = isRoot && arguments.receive.isInPlace() ? blocks[root] : arguments.output();
    if (equal) {
      algorithms.scatter(plan, blocks, agreed(own), root);
    } else {
      LinearGatherScatter.scatter(plan, blocks, own, root);
    }
  }

  private void broadcast(int root) {
    BufferSlice data = arguments.shared(plan.rank() == root);
    algorithms.broadcast(plan, algorithms.splitsBroadcast(plan, data) ? agreed(data) : data, root);
  }

  private void allgather() {
    BufferSlice[] blocks = agreed(arguments.outputs(plan.size()));
    BufferSlice own = arguments.send.isInPlace() ? blocks[plan.rank()] : arguments.input();
    algorithms.allgather(plan, own, blocks);
  }

  private void alltoall(boolean equal) {
    BufferSlice[] from = arguments.inputs(plan.size());
    BufferSlice[] to = arguments.outputs(plan.size());
    if (equal) {
      algorithms.alltoall(plan, from, agreed(to));
    } else {
      PairwiseAlltoall.append(plan, from, to);
    }
  }

  private void reduceScatter() {
    BufferSlice[] blocks = agreed(arguments.receive.slices(plan.size()));
    BufferSlice output = arguments.share(blocks[plan.rank()]);
    algorithms.reduceScatter(plan, arguments.vector(blocks), BufferSlice.offsets(blocks), output);
  }

  private void neighbors(CollectiveKind kind, @Nullable Topology topology) {
    if (topology == null) {
      throw new MpiErrorException(
          ErrorClass.TOPOLOGY, "a neighbourhood collective needs a communicator with a topology");
    }
    int outDegree = topology.destinations(plan.rank()).length;
    BufferSlice[] from =
        kind == CollectiveKind.NEIGHBOR_ALLTOALL || outDegree == 0
            ? arguments.inputs(outDegree)
            : PlannerArguments.repeated(arguments.input(), outDegree);
    BufferSlice[] to = arguments.outputs(topology.sources(plan.rank()).length);
    NeighborExchange.append(plan, topology, from, to);
  }

  private BufferSlice result(boolean significant) {
    return significant ? arguments.output() : BufferSlice.NOTHING;
  }

  private BufferSlice agreed(BufferSlice slice) {
    schedule.agree(slice.bytes());
    return slice;
  }

  private BufferSlice[] agreed(BufferSlice[] slices) {
    for (BufferSlice slice : slices) {
      schedule.agree(slice.bytes());
    }
    return slices;
  }
}
