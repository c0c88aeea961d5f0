package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import io.dogear.messaging.comm.AlgorithmVersion;
import java.util.function.BiConsumer;

/**
 * Chooses among the algorithms as the {@linkplain AlgorithmVersion#FIRST first version} does, by
 * the number of ranks and the size of the data. A later version overrides some choices. All ranks
 * must choose alike, so a choice depends only on what the ranks agree on.
 */
public sealed class AlgorithmChoice permits HostAwareChoice {
  static final long KIB = 1024;
  static final long SEGMENT_BYTES = 2 * KIB * KIB;

  final Tuning tuning;

  AlgorithmChoice(Tuning tuning) {
    this.tuning = tuning;
  }

  public static AlgorithmChoice of(AlgorithmVersion version, Tuning tuning) {
    return version == AlgorithmVersion.FIRST
        ? new AlgorithmChoice(tuning)
        : new HostAwareChoice(tuning);
  }

  public void barrier(ScheduleBuilder plan) {
    DisseminationBarrier.append(plan);
  }

  /** Whether a broadcast travels in pieces, so that its messages do not show its size. */
  public boolean splitsBroadcast(ScheduleBuilder plan, BufferSlice data) {
    boolean large = plan.size() >= 8 && data.bytes() >= Math.max(512, 4L * plan.size()) * KIB;
    return tuning.savesBytes(large) && !data.type().holdsObjects();
  }

  public void broadcast(ScheduleBuilder plan, BufferSlice data, int root) {
    if (splitsBroadcast(plan, data)) {
      ScatterRingBroadcast.append(plan, data, root);
    } else {
      TreeBroadcast.append(plan, SpanningTree.of(plan, root, 2), data);
    }
  }

  /** Appends a gather of equal blocks. */
  public void gather(ScheduleBuilder plan, BufferSlice own, BufferSlice[] blocks, int root) {
    if (isDirect(plan, own)) {
      LinearGatherScatter.gather(plan, own, blocks, root);
    } else {
      TreeGather.append(plan, SpanningTree.of(plan, root, 2), own, blocks);
    }
  }

  /** Appends a scatter of equal blocks. */
  public void scatter(ScheduleBuilder plan, BufferSlice[] blocks, BufferSlice own, int root) {
    if (isDirect(plan, own)) {
      LinearGatherScatter.scatter(plan, blocks, own, root);
    } else {
      TreeScatter.append(plan, SpanningTree.of(plan, root, 2), blocks, own, at -> at * own.bytes());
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
    return tuning.savesBytes(
        plan.size() <= 16 || block.bytes() > 256 || block.type().holdsObjects());
  }

  public void allgather(ScheduleBuilder plan, BufferSlice own, BufferSlice[] blocks) {
    long bytes = BufferSlice.offsets(blocks)[blocks.length];
    if (tuning.savesBytes(
        plan.size() <= 3 || bytes > 4 * KIB * plan.size() || own.type().holdsObjects())) {
      RingAllgather.append(plan, own, blocks);
    } else {
      BruckAllgather.append(plan, own, blocks);
    }
  }

  public void reduce(ScheduleBuilder plan, BufferSlice input, BufferSlice output, int root) {
    boolean halves =
        plan.isDivisible() && tuning.savesBytes(plan.size() >= 4 && input.bytes() >= 64 * KIB);
    inSegments(
        plan,
        SEGMENT_BYTES,
        input,
        output,
        halves
            ? (in, out) -> HalvingReduce.append(plan, in, out, root)
            : (in, out) -> TreeReduce.append(plan, in, out, root));
  }

  public void allreduce(ScheduleBuilder plan, BufferSlice input, BufferSlice output) {
    if (plan.isDivisible() && tuning.savesBytes(input.bytes() >= 8 * KIB)) {
      inSegments(
          plan, SEGMENT_BYTES, input, output, (in, out) -> HalvingAllreduce.append(plan, in, out));
    } else {
      DoublingAllreduce.append(plan, input, output);
    }
  }

  /** Appends a reduce-scatter, in which rank r gets the result from {@code offsets[r]} on. */
  public void reduceScatter(
      ScheduleBuilder plan, BufferSlice input, long[] offsets, BufferSlice output) {
    if (plan.isDivisible() && tuning != Tuning.FEWEST_ROUNDS) {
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
        SEGMENT_BYTES,
        input,
        output,
        inclusive
            ? (in, out) -> DoublingScan.inclusive(plan, in, out)
            : (in, out) -> DoublingScan.exclusive(plan, in, out));
  }

  /** Takes a long vector part by part, which bounds the scratch memory. */
  final void inSegments(
      ScheduleBuilder plan,
      long segmentBytes,
      BufferSlice input,
      BufferSlice output,
      BiConsumer<BufferSlice, BufferSlice> algorithm) {
    long limitBytes = tuning == Tuning.FEWEST_BYTES ? 200 : segmentBytes;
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
