package io.dogear.image.adapter;

import io.dogear.base.record.RecordWriter;

/** A record that takes native memory too. Every record that an {@link Adapter} is given is one. */
public interface MemoryWriter extends RecordWriter {
  /** Writes a copy of native memory, whose size has been written before as a number. */
  void writeMemory(long address, long bytes);
}
