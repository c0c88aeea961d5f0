package io.dogear.messaging.collective.schedule;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import java.util.Arrays;

/** So many items of a type, this far from the origin of one of a collective's buffers. */
public record BufferSlice(BufferRole role, long offsetBytes, long count, TypeMap type) {
  public static final BufferSlice NOTHING =
      new BufferSlice(BufferRole.SCRATCH, 0, 0, TypeMap.of(Primitive.PACKED));

  /** The packed size, or the number of objects. */
  public long bytes() {
    return count * type.size();
  }

  /** The part between two packed offsets, neither of which lies inside an item. */
  public BufferSlice slice(long fromBytes, long toBytes) {
    long itemBytes = Math.max(1, type.size());
    return new BufferSlice(
        role,
        offsetBytes + fromBytes / itemBytes * type.extent(),
        (toBytes - fromBytes) / itemBytes,
        type);
  }

  /** The parts between these packed offsets. */
  public BufferSlice[] split(long[] offsets) {
    BufferSlice[] parts = new BufferSlice[offsets.length - 1];
    Arrays.setAll(parts, i -> slice(offsets[i], offsets[i + 1]));
    return parts;
  }

  /** The packed offsets that cut this slice into nearly equal pieces, from 0 to its size. */
  public long[] cuts(int pieces, long unitBytes) {
    long units = bytes() / unitBytes;
    long[] cuts = new long[pieces + 1];
    Arrays.setAll(cuts, i -> i == pieces ? bytes() : units * i / pieces * unitBytes);
    return cuts;
  }

  /** The packed offsets of these slices if they lay back to back, from 0 to their total size. */
  public static long[] offsets(BufferSlice[] slices) {
    long[] offsets = new long[slices.length + 1];
    for (int i = 0; i < slices.length; i++) {
      offsets[i + 1] = offsets[i] + slices[i].bytes();
    }
    return offsets;
  }

  public void save(RecordWriter out) {
    out.writeInt(role.code);
    out.writeLong(offsetBytes);
    out.writeLong(count);
    out.writeReference(type, "datatype");
  }

  public static BufferSlice load(RecordReader in) {
    return new BufferSlice(
        BufferRole.load(in), in.readLong(), in.readLong(), in.read(TypeMap.class));
  }
}
