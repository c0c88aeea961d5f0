package io.dogear.image.adapter;

import io.dogear.base.record.RecordWriter;

/** A record that takes native memory too. Every record that an {@link Adapter} is given is one. */
public interface MemoryWriter extends RecordWriter {
  /**
   * Writes a copy of native memory, whose size has been written before as a number. The memory must
   * stay as it is until the whole heap is written, since other threads may copy it.
   */
  void writeMemory(long address, long bytes);

  /** As {@link #writeMemory}, for memory that will come back at the same address. */
  void writeFixedMemory(long address, long bytes);

  /** Notes memory that is not copied, and that will be at another address after a restart. */
  void noteMoving(long address, long bytes);
}
