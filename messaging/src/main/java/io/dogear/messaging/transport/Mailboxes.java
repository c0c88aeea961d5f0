package io.dogear.messaging.transport;

import io.dogear.base.encoding.Framing;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.jdk.Memory;
import io.dogear.datatype.jdk.BufferAddresses;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Small values that the ranks of one host show each other outside their channels, so that no engine
 * is needed. A mailbox holds the latest value of its one writer, and any rank may read it. There is
 * a mailbox for each rank of the host, and {@link #SPARES} more. Any thread may call.
 *
 * <pre>
 * | a count that the writer raises, in 8 bytes | the value, framed by Framing.IN_PLACE |
 * </pre>
 */
public final class Mailboxes {
  /** How many mailboxes follow those of the ranks. */
  public static final int SPARES = 2;

  private static final int MAILBOX_BYTES = 16 << 10;
  private static final int VALUE_BYTES = MAILBOX_BYTES - Long.BYTES;

  private final ByteBuffer memory;
  private final long address;
  private final int[] ranks;

  /** Mailboxes in this shared memory, of {@link #bytesFor} bytes, for these world ranks. */
  public Mailboxes(ByteBuffer memory, int[] ranks) {
    this.memory = memory;
    this.address = BufferAddresses.address(memory);
    this.ranks = ranks.clone();
  }

  /** How much shared memory the mailboxes of this many ranks take. */
  public static int bytesFor(int ranks) {
    return ranks == 1 ? 0 : (ranks + SPARES) * MAILBOX_BYTES;
  }

  /** The same mailboxes, for ranks that have these numbers in the world, in rising order. */
  public Mailboxes ofWorldRanks(int[] worldRanks) {
    return new Mailboxes(memory, worldRanks);
  }

  /** How many ranks have a mailbox here. */
  public int ranks() {
    return ranks.length;
  }

  /** The world rank that owns a mailbox. */
  public int ownerOf(int mailbox) {
    return ranks[mailbox];
  }

  public int mailboxOf(int worldRank) {
    return Arrays.binarySearch(ranks, worldRank);
  }

  /** Replaces a mailbox's value, or returns false if the new value is too long. */
  public boolean put(int mailbox, byte[] value) {
    byte[] frame = Framing.IN_PLACE.wrap(value);
    if (frame.length > VALUE_BYTES) {
      return false;
    }
    valueOf(mailbox).put(frame);
    return true;
  }

  /** A mailbox's value, or null if it has none or is being written. */
  public byte @Nullable [] get(int mailbox) {
    try {
      byte[] value = Framing.IN_PLACE.unwrap(valueOf(mailbox), "a mailbox");
      return value == null || value.length == 0 ? null : value;
    } catch (DamagedDataException overlappedAWrite) {
      return null;
    }
  }

  /** For a mailbox's writer: says that the value is worth reading now. */
  public void signal(int mailbox) {
    Memory.putLongRelease(address + (long) mailbox * MAILBOX_BYTES, signals(mailbox) + 1);
  }

  /** How often a mailbox's writer has called {@link #signal}. */
  public long signals(int mailbox) {
    return Memory.getLongAcquire(address + (long) mailbox * MAILBOX_BYTES);
  }

  private ByteBuffer valueOf(int mailbox) {
    return memory.slice(mailbox * MAILBOX_BYTES + Long.BYTES, VALUE_BYTES);
  }
}
