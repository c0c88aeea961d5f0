package io.dogear.messaging.collective;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * The program's buffers as a planner sees them. It notes each slice that is asked for, so only the
 * arguments that matter on this rank are ever checked.
 */
final class PlannerArguments {
  final BlockArguments send;
  final BlockArguments receive;
  final List<BufferSlice> read = new ArrayList<>();
  final List<BufferSlice> written = new ArrayList<>();
  private final ScheduleBuilder plan;
  private final boolean aliased;

  PlannerArguments(
      ScheduleBuilder plan, BlockArguments send, BlockArguments receive, boolean aliased) {
    this.plan = plan;
    this.send = send;
    this.receive = receive;
    this.aliased = aliased;
  }

  private BufferSlice reads(BufferSlice slice) {
    read.add(slice);
    return slice;
  }

  private BufferSlice writes(BufferSlice slice) {
    written.add(slice);
    return slice;
  }

  /** The data that this rank contributes; in place, that is the start of the receive buffer. */
  BufferSlice input() {
    return input((send.isInPlace() ? receive : send).slices(1)[0]);
  }

  /** Notes an input, and copies it aside if the output shares its buffer unannounced. */
  private BufferSlice input(BufferSlice slice) {
    return aliased ? aside(slice) : reads(slice);
  }

  /** The blocks that this rank sends; in place, copies of the ones that it will receive into. */
  BufferSlice[] inputs(int n) {
    return send.isInPlace()
        ? Arrays.stream(receive.slices(n)).map(this::aside).toArray(BufferSlice[]::new)
        : Arrays.stream(send.slices(n)).map(this::input).toArray(BufferSlice[]::new);
  }

  /** Where this rank's result goes; in place, that is the start of the send buffer. */
  BufferSlice output() {
    return writes((receive.isInPlace() ? send : receive).slices(1)[0]);
  }

  /** The blocks that this rank receives. */
  BufferSlice[] outputs(int n) {
    return Arrays.stream(receive.slices(n)).map(this::writes).toArray(BufferSlice[]::new);
  }

  /** A broadcast's data. */
  BufferSlice shared(boolean isRoot) {
    return isRoot ? reads(receive.slices(1)[0]) : output();
  }

  /** Where this rank's block of a reduce-scatter goes. */
  BufferSlice share(BufferSlice block) {
    return writes(receive.items(block.count()));
  }

  static BufferSlice[] repeated(BufferSlice block, int n) {
    return Collections.nCopies(n, block).toArray(BufferSlice[]::new);
  }

  /** The whole vector of a reduce-scatter with these blocks. */
  BufferSlice vector(BufferSlice[] blocks) {
    long items = Arrays.stream(blocks).mapToLong(BufferSlice::count).sum();
    return input((send.isInPlace() ? receive : send).items(items));
  }

  private BufferSlice aside(BufferSlice slice) {
    BufferSlice copy = plan.scratch(slice);
    plan.copy(reads(slice), copy);
    return copy;
  }
}
