package io.dogear.image.jdk.zip;

import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.util.zip.Deflater;

/** A stream that compresses: zlib's {@code deflate_state} and its four buffers. */
final class DeflateStream extends ZlibStream {
  // The offsets of the fields that have these names in zlib.
  private static final int PENDING_BUF = 16;
  private static final int PENDING_BUF_SIZE = 24;
  private static final int PENDING_OUT = 32;
  private static final int PENDING = 40;
  private static final int W_SIZE = 80;
  private static final int WINDOW = 96;
  private static final int WINDOW_SIZE = 104;
  private static final int PREV = 112;
  private static final int HEAD = 120;
  private static final int HASH_SIZE = 132;
  private static final int STRSTART = 172;
  private static final int LOOKAHEAD = 180;
  private static final int DYN_LTREE = 212;
  private static final int L_DESC = 2904;
  private static final int SYM_BUF = 5888;
  private static final int SYM_NEXT = 5900;
  private static final int SYM_END = 5904;

  /** The fields beyond differ between releases of zlib, and do not affect the output. */
  private static final int STATE_BYTES = 5944;

  /** The stream, the buffers, and two pointers in each of three trees' descriptions. */
  private static final int[] POINTERS = {
    0, PENDING_BUF, PENDING_OUT, WINDOW, PREV, HEAD, L_DESC, 2920, 2928, 2944, 2952, 2968, SYM_BUF
  };

  // The JDK always asks for the largest window and the default memory level.
  private static final int HISTORY_BYTES = 1 << 15;
  private static final int BUFFER_BYTES = 1 << 16;
  private static final int SYMBOLS = 1 << 14;

  DeflateStream(long address) {
    super(address);
  }

  /** Makes a new stream. The caller sees to it that the stream is ended. */
  static DeflateStream open() {
    Object address = JdkMethods.callStatic(Deflater.class.getName(), "init", 0, 0, true);
    return new DeflateStream((long) requireNonNull(address));
  }

  @Override
  boolean hasKnownLayout() {
    return word(0) == address
        && word(PENDING_BUF_SIZE) == BUFFER_BYTES
        && word(PENDING_OUT) == word(PENDING_BUF)
        && number(W_SIZE) == HISTORY_BYTES
        && word(WINDOW_SIZE) == BUFFER_BYTES
        && number(HASH_SIZE) == BUFFER_BYTES / Short.BYTES
        && word(L_DESC) == state + DYN_LTREE
        && word(SYM_BUF) == word(PENDING_BUF) + SYMBOLS
        && number(SYM_END) == 3 * (SYMBOLS - 1);
  }

  /** Only the used part of each buffer is written, as the rest is whatever the C heap held. */
  @Override
  void save(RecordWriter out) {
    super.save(out);
    saveState(STATE_BYTES, POINTERS, out);
    int filled = number(STRSTART) + number(LOOKAHEAD);
    out.writeBytes(copyOf(word(WINDOW), filled));
    out.writeBytes(copyOf(word(PREV), (long) Short.BYTES * Math.min(filled, HISTORY_BYTES)));
    out.writeBytes(copyOf(word(HEAD), BUFFER_BYTES));
    out.writeBytes(copyOf(word(SYM_BUF), number(SYM_NEXT)));
    out.writeLong(word(PENDING_OUT) - word(PENDING_BUF));
    out.writeBytes(copyOf(word(PENDING_OUT), word(PENDING)));
  }

  @Override
  void load(RecordReader in) {
    super.load(in);
    loadState(STATE_BYTES, POINTERS, in);
    fill(word(WINDOW), BUFFER_BYTES, in);
    fill(word(PREV), BUFFER_BYTES, in);
    fill(word(HEAD), BUFFER_BYTES, in);
    fill(word(SYM_BUF), BUFFER_BYTES - SYMBOLS, in);
    long sent = readOffset(BUFFER_BYTES, in);
    Memory.putLong(state + PENDING_OUT, word(PENDING_BUF) + sent);
    fill(word(PENDING_OUT), BUFFER_BYTES - sent, in);
  }
}
