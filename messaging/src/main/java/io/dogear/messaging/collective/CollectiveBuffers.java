package io.dogear.messaging.collective;

import static io.dogear.messaging.collective.schedule.BufferSlice.NOTHING;
import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.datatype.buffer.ContiguousAccess;
import io.dogear.messaging.collective.schedule.BufferRole;
import io.dogear.messaging.collective.schedule.BufferSlice;
import org.jspecify.annotations.Nullable;

/** The memory behind each {@link BufferRole} while a collective runs. */
final class CollectiveBuffers {
  /** Scratch arrays of up to 2 to this power are kept: one of each power, so 16 MiB in all. */
  private static final int KEPT_POWER = 23;

  private static final int ROW_BYTES = 1 << 24;

  final BlockArguments send = new BlockArguments(BufferRole.SEND);
  final BlockArguments receive = new BlockArguments(BufferRole.RECEIVE);

  private final byte[] @Nullable [] kept = new byte[KEPT_POWER + 1][];
  private @Nullable Object scratch;
  private @Nullable Object slots;

  @SuppressWarnings("ReferenceEquality") // NIO buffers are equal by their contents.
  boolean isAliased() {
    return send.buffer() != null && send.buffer() == receive.buffer();
  }

  /** One of the program's buffers, for a user operator's to be modelled on. */
  Object model() {
    return requireNonNull(send.buffer() != null ? send.buffer() : receive.buffer());
  }

  /** Checks every slice in the program's buffers that a schedule uses. */
  void check(CachedSchedule schedule) {
    BufferRegion checker = new BufferRegion();
    for (BufferSlice slice : schedule.read) {
      bindSource(checker, slice);
    }
    for (BufferSlice slice : schedule.written) {
      bindTarget(checker, slice);
    }
  }

  /** Provides the buffers that are not the program's. */
  void prepare(CachedSchedule schedule) {
    if (schedule.scratchBytes > 0) {
      scratch = scratch(schedule.scratchBytes);
    }
    if (schedule.slots > 0) {
      slots = new Object[Math.toIntExact(schedule.slots)];
    }
  }

  /** An array of about the size, so that a checkpoint holds little more than is in use. */
  private Object scratch(long bytes) {
    int power = Long.SIZE - Long.numberOfLeadingZeros(bytes - 1);
    if (power > KEPT_POWER) {
      return new byte[Math.toIntExact(Math.ceilDiv(bytes, ROW_BYTES))][ROW_BYTES];
    }
    byte[] array = kept[power];
    if (array == null) {
      array = new byte[1 << power];
      kept[power] = array;
    }
    return array;
  }

  void bindSource(BufferRegion region, BufferSlice slice) {
    if (needsBinding(region, slice)) {
      region.bindSource(buffer(slice), origin(slice), slice.count(), slice.type());
    }
  }

  void bindTarget(BufferRegion region, BufferSlice slice) {
    if (needsBinding(region, slice)) {
      region.bindTarget(buffer(slice), origin(slice), slice.count(), slice.type());
    }
  }

  long plainAddress(BufferSlice slice) {
    return ContiguousAccess.address(buffer(slice), origin(slice), slice.count(), slice.type());
  }

  /** The base that goes with a {@link #plainAddress}. */
  @Nullable Object base(BufferSlice slice) {
    return ContiguousAccess.base(buffer(slice));
  }

  @Nullable Object buffer(BufferSlice slice) {
    BufferRole role = slice.role();
    if (role == BufferRole.SEND) {
      return send.buffer();
    }
    return role == BufferRole.RECEIVE
        ? receive.buffer()
        : role == BufferRole.SCRATCH ? scratch : slots;
  }

  long origin(BufferSlice slice) {
    BufferRole role = slice.role();
    return slice.offsetBytes()
        + (role == BufferRole.SEND
            ? send.originBytes()
            : role == BufferRole.RECEIVE ? receive.originBytes() : 0);
  }

  /** Regions are empty between uses, which is already right for a barrier's messages. */
  private static boolean needsBinding(BufferRegion empty, BufferSlice slice) {
    return slice.count() > 0 || !empty.type().equals(slice.type());
  }

  static void unbind(BufferRegion region) {
    if (region.count() > 0) {
      region.clear();
    }
  }

  void release() {
    send.clear();
    receive.clear();
    if (scratch != null || slots != null) {
      scratch = null;
      slots = null;
    }
  }

  void save(RecordWriter out) {
    out.writeReference(send.buffer(), "send buffer");
    out.writeLong(send.originBytes());
    out.writeReference(receive.buffer(), "receive buffer");
    out.writeLong(receive.originBytes());
    out.writeReference(scratch, "data in transit");
    out.writeReference(slots, "objects in transit");
  }

  void load(RecordReader in) {
    send.set(in.readReference(), in.readLong(), 0, NOTHING.type());
    receive.set(in.readReference(), in.readLong(), 0, NOTHING.type());
    scratch = in.readReference();
    slots = in.readReference();
  }
}
