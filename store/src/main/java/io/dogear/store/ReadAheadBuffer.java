package io.dogear.store;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.jdk.Memory;
import io.dogear.base.jdk.NativeFiles;
import io.dogear.store.disk.ReadableFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Reads a file through native memory, further ahead the longer that reads go forwards. */
final class ReadAheadBuffer implements Closeable {
  /** Small enough to still be in the processor's cache when it is checked and copied. */
  static final int BYTES = 256 << 10;

  private final String path;
  private final ReadableFile file;
  private final long memory;
  private long start;
  private int filled;

  ReadAheadBuffer(ReadableFile file, String path) {
    this.path = path;
    this.file = file;
    this.memory = Memory.allocate(BYTES);
  }

  /** The address of at most {@link #BYTES} of the file, valid until the next call. */
  long fetch(long offset, int bytes) throws IOException {
    if (offset < start || offset - start > filled - bytes) {
      boolean forwards = offset >= start && offset - start <= 2L * filled;
      ByteBuffer target =
          NativeFiles.buffer(memory, Math.clamp(forwards ? 2L * filled : 0, bytes, BYTES));
      start = offset;
      filled = 0;
      file.read(target, offset);
      filled = target.position();
      if (filled < bytes) {
        throw new DamagedDataException(
            path + " is damaged: it ends before byte " + (offset + bytes));
      }
    }
    return memory + (offset - start);
  }

  /** As {@link #fetch}, for whole blocks that lie {@code skip} bytes into an extent of a part. */
  long fetchChecked(PartMap part, PartMap.Extent extent, long skip, int bytes) throws IOException {
    long address = fetch(extent.offset + skip, bytes);
    int block = extent.firstBlock + (int) (skip / StorageBlocks.BYTES);
    for (int done = 0; done < bytes; done += StorageBlocks.BYTES) {
      if (StorageBlocks.checksum(address + done, StorageBlocks.first(bytes - done))
          != part.checksum(block++)) {
        long offset = extent.offset + skip + done;
        throw new DamagedDataException(
            path + " is damaged: wrong checksum in the block at byte " + offset);
      }
    }
    return address;
  }

  /** Must be called once only. */
  @Override
  public void close() throws IOException {
    Memory.free(memory);
    file.close();
  }
}
