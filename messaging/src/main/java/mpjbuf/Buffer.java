package mpjbuf;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import java.util.Arrays;

/**
 * Packed data, to send and receive as {@code MPI.PACKED}. It grows on demand, since programs cannot
 * know the packed size of objects beforehand.
 */
public final class Buffer implements RawBuffer {
  private byte[] bytes = new byte[0];
  private int capacity;
  private int size;

  Buffer() {}

  /** An empty buffer, meant for this many bytes. */
  public Buffer(int capacity) {
    this.capacity = capacity;
  }

  /** An empty buffer for the bytes of some storage that lie between an offset and an end. */
  public Buffer(RawBuffer storage, int offset, int end) {
    this(Math.min(storage.getCapacity(), end) - offset);
  }

  /** The array that holds the data, grown to at least this many bytes. */
  public byte[] array(int length) {
    if (length > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(length, Math.max(capacity, 2 * bytes.length)));
    }
    return bytes;
  }

  /** The storage, for {@link BufferFactory#destroy}. */
  public RawBuffer getStaticBuffer() {
    return this;
  }

  @Override
  public int getCapacity() {
    return Math.max(capacity, bytes.length);
  }

  /** The position after the last data packed, in bytes. */
  public int getSize() {
    return size;
  }

  /** Sets the position after the last data packed, in bytes. */
  public void setSize(int size) {
    this.size = size;
  }

  /** Ends writing. The data can be read at any time, so this changes nothing. */
  public void commit() {}

  /** Empties the buffer. */
  public void clear() {
    size = 0;
  }

  @Override
  public void free() {
    bytes = new byte[0];
    size = 0;
  }

  void saveRecord(RecordWriter out) {
    out.writeReference(bytes, "bytes");
    out.writeInt(capacity);
    out.writeInt(size);
  }

  void loadRecord(RecordReader in) {
    bytes = in.read(byte[].class);
    capacity = in.readInt();
    size = in.readInt();
  }
}
