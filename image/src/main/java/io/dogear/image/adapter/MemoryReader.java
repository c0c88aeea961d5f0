package io.dogear.image.adapter;

import io.dogear.base.record.RecordReader;

/** Reads what a {@link MemoryWriter} wrote. */
public interface MemoryReader extends RecordReader {
  /** Reads the size of some memory, and refuses one that the checkpoint is too small to hold. */
  long readMemorySize();

  /** Reads memory of that size. */
  void readMemory(long address, long bytes);

  /**
   * As {@link #readMemory}, for memory of the object that {@link Adapter#create} is making. Other
   * threads fill the memory, and have done so before any record is loaded.
   */
  void readMemoryLater(long address, long bytes);
}
