package io.dogear.store;

import io.dogear.base.encoding.Framing;
import io.dogear.base.jdk.NativeFiles;

/** Blocks, the unit in which parts are checksummed and shared. */
final class StorageBlocks {
  /** A page: an array in which 1% of the rows changed then costs well under 3% of its size. */
  static final int BYTES = 4096;

  private StorageBlocks() {}

  /** How many blocks hold this many bytes. */
  static long count(long bytes) {
    return Math.ceilDiv(bytes, BYTES);
  }

  /** The size of the first block of this many bytes. */
  static int first(long bytes) {
    return (int) Math.min(bytes, BYTES);
  }

  static int checksum(long address, int bytes) {
    return Framing.checksum(NativeFiles.buffer(address, bytes));
  }
}
