package io.dogear.messaging.collective;

import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.collective.algorithm.AlgorithmChoice;
import io.dogear.messaging.collective.algorithm.Tuning;
import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.CollectiveSchedule;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import io.dogear.messaging.collective.schedule.ScheduleStep;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.comm.RanksByHost;
import io.dogear.messaging.reduce.BuiltinOperator;
import io.dogear.messaging.reduce.ReduceBuffers;
import io.dogear.messaging.reduce.ReduceKernel;
import io.dogear.messaging.reduce.ReduceOperator;
import org.jspecify.annotations.Nullable;

/**
 * The schedule for one shape of call, ready to run again. The schedule holds nothing of the
 * program's: no buffer, and no user operator.
 */
final class CachedSchedule {
  final ScheduleStep[] steps;
  final BufferSlice[] read;
  final BufferSlice[] written;
  final long scratchBytes;
  final long slots;
  final int signature;
  final boolean movesObjects;

  /** The type that is reduced. */
  final TypeMap type;

  /** Null unless a predefined operator is applied. */
  final @Nullable ReduceBuffers reduceBuffers;

  private final Communicator comm;
  private final RanksByHost hosts;
  private final CollectiveKind kind;
  private final int root;
  private final @Nullable BuiltinOperator builtin;
  private final boolean aliased;
  private final BlockArguments send;
  private final BlockArguments receive;

  CachedSchedule(
      Communicator comm,
      RanksByHost hosts,
      CollectiveKind kind,
      int root,
      @Nullable ReduceOperator op,
      CollectiveBuffers buffers,
      Tuning tuning) {
    this.comm = comm;
    this.hosts = hosts;
    this.kind = kind;
    this.root = root;
    builtin = op instanceof BuiltinOperator predefined ? predefined : null;
    aliased = buffers.isAliased();
    send = buffers.send.shape();
    receive = buffers.receive.shape();

    CollectiveSchedule schedule = new CollectiveSchedule();
    if (kind.hasRoot()) {
      schedule.agree(rootInWorld());
    }
    boolean reduces =
        op != null && !(comm.isInter() && kind.hasRoot() && root == RankGroup.PROC_NULL);
    type =
        reduces
            ? (receive.isSet() || send.isInPlace() ? receive : send).type()
            : BufferSlice.NOTHING.type();
    ReduceKernel kernel = reduces && builtin != null ? ReduceKernel.of(builtin, type) : null;
    if (kernel != null) {
      schedule.agree(kernel.hash());
    }
    long itemBytes = kernel == null ? 0 : type.size();
    boolean streams = kernel != null && kernel.streams();
    ScheduleBuilder local =
        new ScheduleBuilder(schedule, comm.group(), hosts, comm.rank(), itemBytes, streams);
    PlannerArguments arguments = new PlannerArguments(local, send, receive, aliased);
    AlgorithmChoice algorithms = AlgorithmChoice.of(comm.algorithms(), tuning);
    if (comm.isInter()) {
      ScheduleBuilder remote =
          new ScheduleBuilder(
              schedule,
              comm.peers(),
              RanksByHost.oneHost(comm.peers().size()),
              comm.rank(),
              0,
              false);
      new InterPlanner(local, remote, arguments, algorithms).append(kind, root);
      if (reduces) {
        schedule.agree(
            (arguments.read.isEmpty() ? arguments.written : arguments.read).getFirst().bytes());
      }
    } else {
      new IntraPlanner(schedule, local, arguments, algorithms).append(kind, root, comm.topology());
    }
    local.await();

    steps = schedule.steps();
    read = arguments.read.toArray(BufferSlice[]::new);
    written = arguments.written.toArray(BufferSlice[]::new);
    scratchBytes = schedule.scratchBytes();
    slots = schedule.slots();
    movesObjects = holdsObjects(read) || holdsObjects(written);
    signature = CallSignature.of(kind.code, schedule.agreed());
    reduceBuffers =
        kernel == null ? null : new ReduceBuffers(kernel, read.length == 0 ? 0 : read[0].bytes());
  }

  private static boolean holdsObjects(BufferSlice[] slices) {
    for (BufferSlice slice : slices) {
      if (slice.type().holdsObjects()) {
        return true;
      }
    }
    return false;
  }

  boolean serves(
      Communicator comm,
      RanksByHost hosts,
      CollectiveKind kind,
      int root,
      @Nullable ReduceOperator op,
      CollectiveBuffers buffers) {
    return this.kind == kind
        && this.comm == comm
        && this.hosts == hosts
        && this.root == root
        && builtin == (op instanceof BuiltinOperator ? op : null)
        && aliased == buffers.isAliased()
        && buffers.send.hasShape(send)
        && buffers.receive.hasShape(receive);
  }

  private int rootInWorld() {
    if (comm.isInter() && (root == RankGroup.ROOT || root == RankGroup.PROC_NULL)) {
      return comm.worldRank();
    } else if (root < 0 || root >= comm.peers().size()) {
      throw new MpiErrorException(
          ErrorClass.ROOT,
          "the root is " + root + ", but there are " + comm.peers().size() + " ranks");
    }
    return comm.peers().worldRank(root);
  }
}
