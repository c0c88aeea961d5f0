package io.dogear.messaging.file;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.datatype.buffer.External32;
import io.dogear.datatype.plan.Packer;
import io.dogear.messaging.RegionRecords;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The data of one read or write: a region of the program's buffer, and its range of a view. */
final class FileData implements Stateful {
  private final BufferRegion region = new BufferRegion();
  private View view = View.BYTES;
  private boolean writes;
  private long start;
  private @Nullable External32 converter;

  FileData() {}

  FileData(View view, boolean writes) {
    this.view = view;
    this.writes = writes;
  }

  /** The program's side, for the caller to bind. */
  BufferRegion region() {
    return region;
  }

  View view() {
    return view;
  }

  boolean writes() {
    return writes;
  }

  long bytes() {
    return region.packedBytes();
  }

  /** Sets the position of the first byte. */
  void place(long position) {
    view.requireReachable(position + bytes());
    start = position;
  }

  long start() {
    return start;
  }

  long end() {
    return start + bytes();
  }

  Footprint footprint() {
    return Footprint.of(view, start, end());
  }

  /** Copies the bytes from a position on to memory, as the file is to hold them. */
  void pack(long position, @Nullable Object base, long address, long bytes) {
    if (view.portable()) {
      converter().pack(region, position - start, base, address, bytes);
    } else {
      region.pack(position - start, base, address, bytes);
    }
  }

  /** The reverse of {@link #pack}. */
  void unpack(long position, @Nullable Object base, long address, long bytes) {
    if (view.portable()) {
      converter().unpack(region, position - start, base, address, bytes);
    } else {
      region.unpack(position - start, base, address, bytes);
    }
  }

  /**
   * As {@link #unpack}, for the bytes between two positions in a copy of a part of the file.
   *
   * @param copy the address that offset 0 of the file would have in the copy
   * @param spare the address of room for those bytes
   */
  void pick(long from, long to, long copy, long spare) {
    Packer picker = new Packer();
    if (region.isContiguous() && !view.portable()) {
      Objects.checkFromToIndex(from - start, to - start, bytes());
      picker.begin(true, region.base(), region.address() + from - start);
      view.walk(picker, copy, from, to);
    } else {
      picker.begin(true, null, spare);
      view.walk(picker, copy, from, to);
      unpack(from, null, spare, to - from);
    }
  }

  private External32 converter() {
    if (converter == null) {
      converter = new External32();
    }
    return converter;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    RegionRecords.writeRegion(out, region, writes ? "buffer to write" : "buffer to read into");
    view.save(out);
    out.writeBoolean(writes);
    out.writeLong(start);
  }

  @Override
  public void loadRecord(RecordReader in) {
    RegionRecords.readRegion(in, region);
    view = View.load(in);
    writes = in.readBoolean();
    start = in.readLong();
  }
}
