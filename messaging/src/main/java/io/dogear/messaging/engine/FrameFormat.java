package io.dogear.messaging.engine;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.TypeMap;
import org.jspecify.annotations.Nullable;

/**
 * The layout of frames on a channel. It is never stored.
 *
 * <pre>
 * offset  0     2     4       8        16      20     24       32      40
 * WHOLE   kind  slot  tag     context  source  call   bytes...
 * HEAD    kind  slot  tag     context  source  call   count    total   ticket  sample...
 * DATA    kind                                        bytes...
 * TYPE    kind  slot  length                          bytes...
 * BODY    kind                ticket
 * SIGNAL  kind        which   value
 * MARKER  kind        which   number   detail         frames
 * WINDOW  kind  slot  verb    window   displacement   offset   count,  bytes...
 *                                                              length
 * </pre>
 *
 * A slot names the sender's type: a predefined one, or one that TYPE frames have described. "Call"
 * is the {@link Envelope#callSignature}. A ticket is the sender's number for a rendezvous message.
 */
final class FrameFormat {
  static final int WHOLE = 1;
  static final int HEAD = 2;
  static final int DATA = 3;
  static final int TYPE = 4;
  static final int BODY = 5;
  static final int SIGNAL = 6;
  static final int MARKER = 7;
  static final int WINDOW = 8;

  static final int WORD_AT = 4;
  static final int VALUE_AT = 8;
  static final int DETAIL_AT = 16;
  static final int PAYLOAD_AT = 24;
  static final int FRAMES_AT = 24;
  private static final int SOURCE_AT = 16;
  private static final int CALL_SIGNATURE_AT = 20;
  private static final int COUNT_AT = 24;
  private static final int TOTAL_AT = 32;
  private static final int TICKET_AT = 40;

  static final int HEAD_BYTES = 48;

  /** How much of a waiting message its head shows, so that a checkpoint can list some values. */
  static final int SAMPLE_BYTES = 64;

  static final int SIGNAL_BYTES = 16;
  static final int MARKER_BYTES = 32;

  /** With a ring's own header, this leaves 16 bytes of payload in a frame's first cache line. */
  static final int WINDOW_BYTES = 40;

  private static final int DISPLACEMENT_AT = 16;
  private static final int OFFSET_AT = 24;
  private static final int ITEMS_AT = 32;
  private static final int LENGTH_AT = 36;
  private static final int LAST_PIECE = 1 << 16;

  static final int PREDEFINED_SLOTS = 16;
  static final int DERIVED_SLOTS = 256;

  private FrameFormat() {}

  static int kind(@Nullable Object base, long frame) {
    return Memory.getInt(base, frame) & 0xffff;
  }

  static int slot(@Nullable Object base, long frame) {
    return Memory.getInt(base, frame) >>> 16;
  }

  static void putStart(long frame, int kind, int slot, int word, long value) {
    Memory.putInt(frame, kind | (slot << 16));
    Memory.putInt(frame + WORD_AT, word);
    Memory.putLong(frame + VALUE_AT, value);
  }

  static int tag(@Nullable Object base, long frame) {
    return Memory.getInt(base, frame + WORD_AT);
  }

  static int source(@Nullable Object base, long frame) {
    return Memory.getInt(base, frame + SOURCE_AT);
  }

  /** Whether a frame is a whole message of a predefined type, with this envelope. */
  static boolean isPlainWhole(
      @Nullable Object base, long frame, long contextId, int source, int tag, int callSignature) {
    return kind(base, frame) == WHOLE
        && slot(base, frame) < PREDEFINED_SLOTS
        && Memory.getLong(base, frame + VALUE_AT) == contextId
        && MatchQueue.matches(source(base, frame), source)
        && MatchQueue.matches(tag(base, frame), tag)
        && Memory.getInt(base, frame + CALL_SIGNATURE_AT) == callSignature;
  }

  static void putEnvelope(long frame, int kind, int slot, Send send) {
    putEnvelope(frame, kind, slot, send.contextId, send.source, send.tag, send.callSignature);
  }

  static void putEnvelope(
      long frame, int kind, int slot, long contextId, int source, int tag, int callSignature) {
    putStart(frame, kind, slot, tag, contextId);
    Memory.putInt(frame + SOURCE_AT, source);
    Memory.putInt(frame + CALL_SIGNATURE_AT, callSignature);
  }

  static void putHead(long frame, int slot, Send send) {
    putEnvelope(frame, HEAD, slot, send);
    Memory.putLong(frame + COUNT_AT, send.count);
    Memory.putLong(frame + TOTAL_AT, send.totalBytes);
    Memory.putLong(frame + TICKET_AT, send.ticket);
  }

  static void putWindow(long frame, int slot, WindowFrame header) {
    int word = header.verb() | (header.operator() << 8) | (header.last() ? LAST_PIECE : 0);
    putStart(frame, WINDOW, slot, word, header.window());
    Memory.putLong(frame + DISPLACEMENT_AT, header.displacement());
    Memory.putLong(frame + OFFSET_AT, header.offset());
    Memory.putInt(frame + ITEMS_AT, header.count());
    Memory.putInt(frame + LENGTH_AT, header.length());
  }

  static WindowFrame getWindow(@Nullable Object base, long frame, TypeMap type) {
    int word = Memory.getInt(base, frame + WORD_AT);
    return new WindowFrame(
        Memory.getLong(base, frame + VALUE_AT),
        word & 0xff,
        (word >> 8) & 0xff,
        Memory.getLong(base, frame + DISPLACEMENT_AT),
        Memory.getInt(base, frame + ITEMS_AT),
        type,
        Memory.getLong(base, frame + OFFSET_AT),
        Memory.getInt(base, frame + LENGTH_AT),
        (word & LAST_PIECE) != 0);
  }

  static void getWhole(
      @Nullable Object base, long frame, int bytes, TypeMap type, MessageTransfer into) {
    getEnvelope(base, frame, type, into);
    into.totalBytes = (long) bytes - PAYLOAD_AT;
    into.count = into.totalBytes / type.size();
    into.ticket = 0;
  }

  static void getHead(@Nullable Object base, long frame, TypeMap type, MessageTransfer into) {
    getEnvelope(base, frame, type, into);
    into.count = Memory.getLong(base, frame + COUNT_AT);
    into.totalBytes = Memory.getLong(base, frame + TOTAL_AT);
    into.ticket = Memory.getLong(base, frame + TICKET_AT);
  }

  private static void getEnvelope(
      @Nullable Object base, long frame, TypeMap type, MessageTransfer into) {
    into.type = type;
    into.tag = tag(base, frame);
    into.contextId = Memory.getLong(base, frame + VALUE_AT);
    into.source = source(base, frame);
    into.callSignature = Memory.getInt(base, frame + CALL_SIGNATURE_AT);
  }
}
