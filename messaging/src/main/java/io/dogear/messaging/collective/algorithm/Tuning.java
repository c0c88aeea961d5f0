package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import java.util.function.BiConsumer;

/**
 * Chooses among the algorithms. All ranks must choose alike, so a choice depends only on what the
 * ranks agree on, and never on the transport or the placement.
 */
public enum Tuning {
  /** By the size of the data and the number of ranks. */
  BY_SIZE,
  /** For tests: the algorithms with the fewest rounds. */
  FEWEST_ROUNDS,
  /** For tests: the algorithms that move the fewest bytes, on tiny segments. */
  FEWEST_BYTES;

  private static final long KIB = 1024;

  private boolean savesBytes(boolean bySize) {
    return this == BY_SIZE ? bySize : this == FEWEST_BYTES;
  }

  /** Whether a broadcast travels in pieces, so that its messages do not show its size. */
  public boolean splitsBroadcast(ScheduleBuilder plan, BufferSlice data) {
    boolean large = plan.size() >= 8 && data.bytes() >= Math.max(512, 4L * plan.size()) * KIB;
    return savesBytes(large) && !data.type().holdsObjects();
  }

  public void broadcast(ScheduleBuilder plan, BufferSlice data, int root) {
    if (splitsBroadcast(plan, data)) {
      ScatterRingBroadcast.append(plan, data, root);
    } else {
      BinomialBroadcast.append(plan, data, root);
    }
  }

  /** Appends a gather of equal blocks. */
  public void gather(ScheduleBuilder plan, BufferSlice own, BufferSlice[] blocks, int root) {
    if (isDirect(plan, own)) {
      LinearGatherScatter.gather(plan, own, blocks, root);
    } else {
      BinomialGather.append(plan, own, blocks, root);
    }
  }

  /** Appends a scatter of equal blocks. */
  public void scatter(ScheduleBuilder plan, BufferSlice[] blocks, BufferSlice own, int root) {
    if (isDirect(plan, own)) {
      LinearGatherScatter.scatter(plan, blocks, own, root);
    } else {
      BinomialScatter.append(plan, blocks, own, root);
    }
  }

  /** Appends an all-to-all of equal blocks. */
  public void alltoall(ScheduleBuilder plan, BufferSlice[] from, BufferSlice[] to) {
    if (isDirect(plan, to[0])) {
      PairwiseAlltoall.append(plan, from, to);
    } else {
      BruckAlltoall.append(plan, from, to);
    }
  }

  /** Objects are never forwarded needlessly, as they may be large and each hop decodes them. */
  private boolean isDirect(ScheduleBuilder plan, BufferSlice block) {
    return savesBytes(plan.size() <= 16 || block.bytes() > 256 || block.type().holdsObjects());
  }

  public void allgather(ScheduleBuilder plan, BufferSlice own, BufferSlice[] blocks) {
    long bytes = BufferSlice.offsets(blocks)[blocks.length];
    if (savesBytes(
        plan.size() <= 3 || bytes > 4 * KIB * plan.size() || own.type().holdsObjects())) {
      RingAllgather.append(plan, own, blocks);
    } else {
      BruckAllgather.append(plan, own, blocks);
    }
  }

  public void reduce(ScheduleBuilder plan, BufferSlice input, BufferSlice output, int root) {
    boolean halves =
        plan.isDivisible() && savesBytes(plan.size() >= 4 && input.bytes() >= 64 * KIB);
    inSegments(
        plan,
        input,
        output,
        halves
            ? (in, out) -> HalvingReduce.append(plan, in, out, root)
            : (in, out) -> TreeReduce.append(plan, in, out, root));
  }

  public void allreduce(ScheduleBuilder plan, BufferSlice input, BufferSlice output) {
    if (plan.isDivisible() && savesBytes(input.bytes() >= 8 * KIB)) {
      inSegments(plan, input, output, (in, out) -> HalvingAllreduce.append(plan, in, out));
    } else {
      DoublingAllreduce.append(plan, input, output);
    }
  }

  /** Appends a reduce-scatter, in which rank r gets the result from {@code offsets[r]} on. */
  public void reduceScatter(
      ScheduleBuilder plan, BufferSlice input, long[] offsets, BufferSlice output) {
    if (plan.isDivisible() && this != FEWEST_ROUNDS) {
      HalvingReduceScatter.append(plan, input, offsets, output);
    } else {
      BufferSlice whole = plan.rank() == 0 ? plan.scratch(input) : BufferSlice.NOTHING;
      TreeReduce.append(plan, input, whole, 0);
      LinearGatherScatter.scatter(plan, whole.split(offsets), output, 0);
    }
  }

  public void scan(ScheduleBuilder plan, BufferSlice input, BufferSlice output, boolean inclusive) {
    inSegments(
        plan,
        input,
        output,
        inclusive
            ? (in, out) -> DoublingScan.inclusive(plan, in, out)
            : (in, out) -> DoublingScan.exclusive(plan, in, out));
  }

  /** Takes a long vector part by part, which bounds the scratch memory. */
  private void inSegments(
      ScheduleBuilder plan,
      BufferSlice input,
      BufferSlice output,
      BiConsumer<BufferSlice, BufferSlice> algorithm) {
    long limitBytes = this == FEWEST_BYTES ? 200 : 2 * KIB * KIB;
    long stepBytes =
        plan.isDivisible()
            ? Math.max(1, limitBytes / plan.itemBytes()) * plan.itemBytes()
            : input.bytes();
    long done = 0;
    do {
      long from = done;
      long to = Math.min(input.bytes(), from + stepBytes);
      plan.segment(() -> algorithm.accept(input.slice(from, to), output.slice(from, to)));
      done = to;
    } while (done < input.bytes());
  }
}
