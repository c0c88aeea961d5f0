package io.dogear.messaging.collective;

import static io.dogear.messaging.collective.schedule.BufferSlice.NOTHING;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.collective.algorithm.AlgorithmChoice;
import io.dogear.messaging.collective.algorithm.LinearGatherScatter;
import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import io.dogear.messaging.comm.RankGroup;

/**
 * Writes the steps of a collective between two groups. Blocks go straight to their receivers; what
 * is broadcast or reduced crosses once, at rank 0 of a group.
 */
record InterPlanner(
    ScheduleBuilder local,
    ScheduleBuilder remote,
    PlannerArguments arguments,
    AlgorithmChoice algorithms) {
  void append(CollectiveKind kind, int root) {
    if (!kind.hasRoot()) {
      appendSymmetric(kind);
    } else if (root == RankGroup.ROOT) {
      appendAtRoot(kind);
    } else if (root != RankGroup.PROC_NULL) {
      appendAcrossFromRoot(kind, root);
    }
  }

  private void appendAtRoot(CollectiveKind kind) {
    switch (kind) {
      case BROADCAST -> remote.send(0, arguments.shared(true));
      case GATHER, GATHERV -> receiveAll();
      case SCATTER, SCATTERV -> sendAll(arguments.inputs(remote.size()));
      default -> remote.receive(0, arguments.output());
    }
  }

  private void appendAcrossFromRoot(CollectiveKind kind, int root) {
    switch (kind) {
      case BROADCAST -> {
        BufferSlice data = arguments.shared(false);
        receiveAtFirst(root, data);
        algorithms.broadcast(local, data, 0);
      }
      case GATHER, GATHERV -> remote.send(root, arguments.input());
      case SCATTER, SCATTERV -> remote.receive(root, arguments.output());
      default -> reduceTo(root, arguments.input());
    }
  }

  private void appendSymmetric(CollectiveKind kind) {
    if (arguments.send.isInPlace()) {
      throw new MpiErrorException(
          ErrorClass.ARG, "on an intercommunicator this collective needs two buffers");
    }
    switch (kind) {
      case BARRIER -> {
        algorithms.barrier(local);
        if (local.rank() == 0) {
          remote.exchange(0, NOTHING, 0, NOTHING);
        }
        algorithms.broadcast(local, NOTHING, 0);
      }
      case ALLGATHER, ALLGATHERV ->
          exchange(PlannerArguments.repeated(arguments.input(), remote.size()));
      case ALLTOALL, ALLTOALLV -> exchange(arguments.inputs(remote.size()));
      case ALLREDUCE -> {
        BufferSlice output = arguments.output();
        reduceTo(0, arguments.input());
        receiveAtFirst(0, output);
        algorithms.broadcast(local, output, 0);
      }
      case REDUCE_SCATTER -> {
        BufferSlice[] blocks = arguments.receive.slices(local.size());
        BufferSlice input = arguments.vector(blocks);
        BufferSlice result = roomAtFirst(input);
        reduceTo(0, input);
        receiveAtFirst(0, result);
        LinearGatherScatter.scatter(
            local,
            result.split(BufferSlice.offsets(blocks)),
            arguments.share(blocks[local.rank()]),
            0);
      }
      default ->
          throw new MpiErrorException(
              ErrorClass.COMM,
              CallSignature.name(kind.code) + " is not defined on an intercommunicator");
    }
  }

  private void exchange(BufferSlice[] from) {
    sendAll(from);
    receiveAll();
  }

  private void receiveAll() {
    BufferSlice[] to = arguments.outputs(remote.size());
    for (int peer = 0; peer < to.length; peer++) {
      remote.receive(peer, to[peer]);
    }
  }

  private void sendAll(BufferSlice[] from) {
    for (int distance = 0; distance < from.length; distance++) {
      remote.send(remote.around(distance), from[remote.around(distance)]);
    }
  }

  private void reduceTo(int peer, BufferSlice input) {
    BufferSlice result = roomAtFirst(input);
    algorithms.reduce(local, input, result, 0);
    if (local.rank() == 0) {
      remote.send(peer, result);
    }
  }

  private void receiveAtFirst(int peer, BufferSlice target) {
    if (local.rank() == 0) {
      remote.receive(peer, target);
      remote.await();
    }
  }

  private BufferSlice roomAtFirst(BufferSlice like) {
    return local.rank() == 0 ? local.scratch(like) : NOTHING;
  }
}
