package io.dogear.store;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import jdk.internal.access.SharedSecrets;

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

  /** Native memory as a buffer, valid for as long as the memory is. */
  static ByteBuffer view(long address, int bytes) {
    return SharedSecrets.getJavaNioAccess().newDirectByteBuffer(address, bytes);
  }

  static int checksum(long address, int bytes) {
    return checksum(view(address, bytes));
  }

  static int checksum(ByteBuffer bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }
}
