package io.dogear.messaging.collective;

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

  /** Checks every place in the program's buffers that a recipe uses. */
  void check(CachedSchedule recipe) {
    BufferRegion checker = new BufferRegion();
    for (BufferSlice place : recipe.read) {
      bindSource(checker, place);
    }
    for (BufferSlice place : recipe.written) {
      bindTarget(checker, place);
    }
  }

  /** Provides the buffers that are not the program's. */
  void prepare(CachedSchedule recipe) {
    if (recipe.scratchBytes > 0) {
      scratch = scratch(recipe.scratchBytes);
    }
    if (recipe.slots > 0) {
      slots = new Object[Math.toIntExact(recipe.slots)];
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

  void bindSource(BufferRegion region, BufferSlice place) {
    if (needsBinding(region, place)) {
      region.bindSource(buffer(place), origin(place), place.count(), place.type());
    }
  }

  void bindTarget(BufferRegion region, BufferSlice place) {
    if (needsBinding(region, place)) {
      region.bindTarget(buffer(place), origin(place), place.count(), place.type());
    }
  }

  long plainAddress(BufferSlice place) {
    return ContiguousAccess.address(buffer(place), origin(place), place.count(), place.type());
  }

  @Nullable Object buffer(BufferSlice place) {
    BufferRole area = place.area();
    if (area == BufferRole.SEND) {
      return send.buffer();
    }
    return area == BufferRole.RECEIVE
        ? receive.buffer()
        : area == BufferRole.SCRATCH ? scratch : slots;
  }

  long origin(BufferSlice place) {
    BufferRole area = place.area();
    return place.offsetBytes()
        + (area == BufferRole.SEND
            ? send.originBytes()
            : area == BufferRole.RECEIVE ? receive.originBytes() : 0);
  }

  /** Regions are empty between uses, which is already right for a barrier's messages. */
  private static boolean needsBinding(BufferRegion empty, BufferSlice place) {
    return place.count() > 0 || !empty.type().equals(place.type());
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
    send.set(in.readReference(), in.readLong(), 0, BufferSlice.NOTHING.type());
    receive.set(in.readReference(), in.readLong(), 0, BufferSlice.NOTHING.type());
    scratch = in.readReference();
    slots = in.readReference();
  }
}
