package io.dogear.messaging.transport.foreign;

import io.dogear.base.jdk.Memory;

/**
 * The layout of a packet, which is one message of the native MPI. A packet is one or more records,
 * each at a multiple of 8. It is never stored.
 *
 * <pre>
 * offset  0                   4                          8
 *         the frame's bytes   the sender times 4, flags  the frame...  the lent bytes, if LENT
 * </pre>
 *
 * The records say all that the library's status would, which spares the receiver a call.
 */
final class PacketFormat {
  static final int HEADER_BYTES = 8;

  /** The record ends its packet. */
  static final int LAST = 1;

  /** The rest of the frame follows in a message of its own. Such a record is also the last. */
  static final int LENT = 2;

  private static final int SENDER_AT = 4;
  private static final int FLAG_BITS = 2;

  private PacketFormat() {}

  static void putHeader(long record, int frameBytes, int sender) {
    Memory.putInt(record, frameBytes);
    Memory.putInt(record + SENDER_AT, sender << FLAG_BITS);
  }

  static void set(long record, int flag) {
    Memory.putInt(record + SENDER_AT, Memory.getInt(record + SENDER_AT) | flag);
  }

  static boolean has(long record, int flag) {
    return (Memory.getInt(record + SENDER_AT) & flag) != 0;
  }

  static int sender(long record) {
    return Memory.getInt(record + SENDER_AT) >>> FLAG_BITS;
  }

  static int frameBytes(long record) {
    return Memory.getInt(record);
  }

  /** Where the next record begins, or where a LENT record has its count of lent bytes. */
  static long end(long record) {
    return record + HEADER_BYTES + ((frameBytes(record) + 7) & -8);
  }
}
