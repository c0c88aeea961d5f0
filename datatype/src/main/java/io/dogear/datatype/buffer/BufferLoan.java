package io.dogear.datatype.buffer;

import io.dogear.datatype.jdk.ArenaLifetimes;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A piece of a program's off-heap buffer that native code may use between calls. Until the loan
 * ends, the buffer is not garbage collected, and a thread that closes its arena waits.
 */
public final class BufferLoan {
  private final long address;
  private final int bytes;
  private final MemorySegment.@Nullable Scope lifetime;

  /** Keeps the memory reachable. It is null once the loan has ended. */
  private volatile @Nullable Object buffer;

  private BufferLoan(
      Object buffer, MemorySegment.@Nullable Scope lifetime, long address, int bytes) {
    this.buffer = buffer;
    this.lifetime = lifetime;
    this.address = address;
    this.bytes = bytes;
  }

  /** A loan, or null if the lifetime, which is given if the program can end it, has ended. */
  static @Nullable BufferLoan begin(
      Object buffer, MemorySegment.@Nullable Scope lifetime, long address, int bytes) {
    BufferLoan loan = new BufferLoan(buffer, lifetime, address, bytes);
    return lifetime == null || ArenaLifetimes.tryLend(lifetime) ? loan : null;
  }

  public long address() {
    return address;
  }

  public int bytes() {
    return bytes;
  }

  /** Says that the memory is no longer in use. Any thread may call this, once. */
  public void end() {
    if (lifetime != null) {
      ArenaLifetimes.endLoan(lifetime);
    }
    buffer = null;
  }

  /** Whether {@link #end} has been called. Any thread may ask. */
  public boolean hasEnded() {
    return buffer == null;
  }
}
