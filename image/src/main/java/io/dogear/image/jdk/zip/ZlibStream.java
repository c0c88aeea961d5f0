package io.dogear.image.jdk.zip;

import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The {@code z_stream} behind a deflater or an inflater, and the private state to which it points.
 *
 * <p>That state has a fixed size however long the stream is, and a copy of the state goes on with
 * the very bytes that the original would give. A copy is poured into a new stream, which keeps its
 * own pointers. The offsets are those of zlib 1.2.12 and later on a 64-bit machine.
 */
abstract sealed class ZlibStream permits DeflateStream, InflateStream {
  private static final int TOTAL_IN = 16;
  private static final int TOTAL_OUT = 40;
  private static final int STATE = 56;
  private static final int DATA_TYPE = 88;
  private static final int ADLER = 96;

  final long address;
  final long state;

  ZlibStream(long address) {
    this.address = address;
    this.state = Memory.getLong(address + STATE);
  }

  /** Whether the state of a stream that has just been made looks as this class expects. */
  abstract boolean hasKnownLayout();

  void save(RecordWriter out) {
    out.writeLong(Memory.getLong(address + TOTAL_IN));
    out.writeLong(Memory.getLong(address + TOTAL_OUT));
    out.writeInt(Memory.getInt(address + DATA_TYPE));
    out.writeInt(Memory.getInt(address + ADLER));
  }

  /** Makes a stream that has just been made go on as the saved stream would. */
  void load(RecordReader in) {
    Memory.putLong(address + TOTAL_IN, in.readLong());
    Memory.putLong(address + TOTAL_OUT, in.readLong());
    Memory.putInt(address + DATA_TYPE, in.readInt());
    Memory.putInt(address + ADLER, in.readInt());
  }

  final long word(int offset) {
    return Memory.getLong(state + offset);
  }

  final int number(int offset) {
    return Memory.getInt(state + offset);
  }

  /** Writes the start of the state, with zeros in place of the pointers at these offsets. */
  final void saveState(int bytes, int[] pointers, RecordWriter out) {
    byte[] copy = copyOf(state, bytes);
    for (int pointer : pointers) {
      Arrays.fill(copy, pointer, pointer + Long.BYTES, (byte) 0);
    }
    out.writeBytes(copy);
  }

  /** Reads what {@link #saveState} wrote, and leaves the pointers as they are. */
  final void loadState(int bytes, int[] pointers, RecordReader in) {
    long[] own = IntStream.of(pointers).mapToLong(this::word).toArray();
    fill(state, bytes, in);
    for (int i = 0; i < pointers.length; i++) {
      Memory.putLong(state + pointers[i], own[i]);
    }
  }

  static byte[] copyOf(long from, long bytes) {
    byte[] copy = new byte[Math.toIntExact(bytes)];
    Memory.copy(null, from, copy, Memory.BYTES, bytes);
    return copy;
  }

  /** Reads at most this many bytes into native memory. */
  static void fill(long to, long capacity, RecordReader in) {
    byte[] bytes = in.readBytes();
    if (bytes.length > capacity) {
      throw in.malformed("a buffer of zlib's has " + bytes.length + " bytes");
    }
    Memory.copy(bytes, Memory.BYTES, null, to, bytes.length);
  }

  /** Reads an offset into a buffer of this size. */
  static long readOffset(long capacity, RecordReader in) {
    long offset = in.readLong();
    if (offset < 0 || offset > capacity) {
      throw in.malformed("an offset of zlib's is " + offset);
    }
    return offset;
  }
}
