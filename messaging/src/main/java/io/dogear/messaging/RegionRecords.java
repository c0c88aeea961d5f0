package io.dogear.messaging;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;

/** How a record holds a region of one of the program's buffers. */
public final class RegionRecords {
  private static final int UNBOUND = 0;
  private static final int SOURCE = 1;
  private static final int TARGET = 2;

  private RegionRecords() {}

  /**
   * Writes what a region is bound to, if anything.
   *
   * @throws MpiErrorException if it could not be bound so again, and a restart would therefore fail
   */
  public static void writeRegion(RecordWriter out, BufferRegion region, String role) {
    if (region.buffer() == null && region.count() == 0) {
      out.writeInt(UNBOUND);
      return;
    }
    try {
      // The thread that saves a rank need not be the one that the buffer is confined to.
      BufferRegion.forAnyThread()
          .bindSource(region.buffer(), region.originBytes(), region.count(), region.type());
    } catch (DatatypeException e) {
      throw new MpiErrorException(
          ErrorClass.BUFFER,
          "a request has lost its %s: %s; wait for the request first"
              .formatted(role, e.getMessage()));
    }
    out.writeInt(region.isTarget() ? TARGET : SOURCE);
    out.writeReference(region.buffer(), role);
    out.writeLong(region.originBytes());
    out.writeLong(region.count());
    out.writeReference(region.type(), "datatype");
  }

  /** Binds a region as {@link #writeRegion} found it. */
  public static void readRegion(RecordReader in, BufferRegion region) {
    int use = in.readInt();
    if (use == UNBOUND) {
      region.clear();
      return;
    }
    Object buffer = in.readReference();
    long originBytes = in.readLong();
    long count = in.readLong();
    TypeMap type = in.read(TypeMap.class);
    try {
      if (use == TARGET) {
        region.bindTarget(buffer, originBytes, count, type);
      } else {
        region.bindSource(buffer, originBytes, count, type);
      }
    } catch (DatatypeException e) {
      throw in.malformed("a buffer does not fit its datatype: " + e.getMessage());
    }
  }
}
