package io.dogear.image.jdk.zip;

import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.zip.Inflater;

/** A stream that decompresses: zlib's {@code inflate_state} and its window. */
final class InflateStream extends ZlibStream {
  /** The offset in {@code z_stream} of the text of the last error. */
  private static final int MSG = 48;

  // The offsets of the fields that have these names in zlib.
  private static final int MODE = 8;
  private static final int WBITS = 56;
  private static final int WHAVE = 64;
  private static final int WINDOW = 72;
  private static final int LENCODE = 104;
  private static final int DISTCODE = 112;
  private static final int NEXT = 144;
  private static final int CODES = 1368;
  private static final int SANE = 7144;
  private static final int BACK = 7148;

  private static final int STATE_BYTES = 7156;
  private static final int[] POINTERS = {0, WINDOW, LENCODE, DISTCODE, NEXT};
  private static final int FIRST_MODE = 16180;
  private static final int WINDOW_BITS = 15;
  private static final int CODES_BYTES = SANE - CODES;

  // The tables for blocks with fixed codes are constants of the library.
  private static final int FIXED_LENGTHS_BYTES = 512 * 4;
  private static final int FIXED_DISTANCES_BYTES = 32 * 4;

  InflateStream(long address) {
    super(address);
  }

  /** Makes a new stream. The caller sees to it that the stream is ended. */
  static InflateStream open() {
    Object address = JdkMethods.callStatic(Inflater.class.getName(), "init", true);
    // This makes zlib allocate the window.
    JdkMethods.callStatic(Inflater.class.getName(), "setDictionary", address, new byte[1], 0, 1);
    return new InflateStream((long) requireNonNull(address));
  }

  @Override
  boolean hasKnownLayout() {
    return word(0) == address
        && number(MODE) == FIRST_MODE
        && number(WBITS) == WINDOW_BITS
        && word(LENCODE) == state + CODES
        && word(DISTCODE) == state + CODES
        && word(NEXT) == state + CODES
        && number(SANE) == 1
        && number(BACK) == -1;
  }

  @Override
  @SuppressWarnings("restricted")
  void save(RecordWriter out) {
    super.save(out);
    saveState(STATE_BYTES, POINTERS, out);
    out.writeBytes(copyOf(word(WINDOW), number(WHAVE)));
    boolean fixed = offsetInCodes(LENCODE) < 0;
    out.writeBoolean(fixed);
    if (fixed) {
      out.writeBytes(copyOf(word(LENCODE), FIXED_LENGTHS_BYTES));
      out.writeBytes(copyOf(word(DISTCODE), FIXED_DISTANCES_BYTES));
    }
    out.writeLong(fixed ? 0 : offsetInCodes(LENCODE));
    // While a block's own tables are being built, this pointer may be left from a fixed block.
    out.writeLong(fixed ? FIXED_LENGTHS_BYTES : Math.max(0, offsetInCodes(DISTCODE)));
    out.writeLong(offsetInCodes(NEXT));
    MemorySegment error = MemorySegment.ofAddress(Memory.getLong(address + MSG));
    out.writeString(error.address() == 0 ? "" : error.reinterpret(Long.MAX_VALUE).getString(0));
  }

  /** Where a pointer leads in the state's own tables, or -1 if it leads elsewhere. */
  private long offsetInCodes(int pointer) {
    long offset = word(pointer) - (state + CODES);
    return offset >= 0 && offset <= CODES_BYTES ? offset : -1;
  }

  @Override
  void load(RecordReader in) {
    super.load(in);
    loadState(STATE_BYTES, POINTERS, in);
    fill(word(WINDOW), 1 << WINDOW_BITS, in);
    if (in.readBoolean()) {
      // A fixed block has no use for the state's own tables, so its constants can go there.
      fill(state + CODES, FIXED_LENGTHS_BYTES, in);
      fill(state + CODES + FIXED_LENGTHS_BYTES, FIXED_DISTANCES_BYTES, in);
    }
    for (int pointer : new int[] {LENCODE, DISTCODE, NEXT}) {
      Memory.putLong(state + pointer, state + CODES + readOffset(CODES_BYTES, in));
    }
    String error = in.readString();
    if (!error.isEmpty()) {
      Memory.putLong(address + MSG, Arena.global().allocateFrom(error).address());
    }
  }
}
