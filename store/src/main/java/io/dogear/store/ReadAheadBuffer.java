package io.dogear.store;

import static io.dogear.store.disk.AlignedMemory.PAGE_BYTES;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.jdk.Memory;
import io.dogear.store.disk.AlignedMemory;
import io.dogear.store.disk.ReadableFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Reads a file through native memory, further ahead the longer that reads go forwards. It reads
 * whole pages, as direct I/O needs.
 */
final class ReadAheadBuffer implements Closeable {
  /** The most that is fetched at once. It is still in the processor's cache after its check. */
  static final int BYTES = 256 << 10;

  /** The most that is read at once. */
  static final int WINDOW_BYTES = 2 << 20;

  private final String path;
  private final ReadableFile file;
  private final AlignedMemory memory = new AlignedMemory(WINDOW_BYTES, PAGE_BYTES);
  private long start;
  private int filled;

  ReadAheadBuffer(ReadableFile file, String path) {
    this.path = path;
    this.file = file;
  }

  boolean holds(long offset, int bytes) {
    return offset >= start && offset - start <= filled - bytes;
  }

  /** The address of at most {@link #BYTES} of the file, valid until the next call. */
  long fetch(long offset, int bytes) throws IOException {
    if (!holds(offset, bytes)) {
      boolean forwards = offset >= start && offset - start <= 2L * filled;
      readAhead(offset, Math.max(bytes, forwards ? 2L * filled : 0));
      if (!holds(offset, bytes)) {
        throw new DamagedDataException(
            path + " is damaged: it ends before byte " + (offset + bytes));
      }
    }
    return memory.address() + (offset - start);
  }

  /** Reads as much of a range as the buffer can hold and the file has. */
  void readAhead(long offset, long bytes) throws IOException {
    long first = offset & -PAGE_BYTES;
    int wanted = AlignedMemory.wholePages((int) Math.min(offset - first + bytes, WINDOW_BYTES));
    int kept = first < start ? 0 : Math.clamp(start + filled - first, 0, wanted) & -PAGE_BYTES;
    if (kept > 0) {
      Memory.copy(null, memory.address() + (first - start), null, memory.address(), kept);
    }
    ByteBuffer target = memory.buffer(wanted).position(kept);
    start = first;
    filled = 0;
    file.read(target, first + kept);
    filled = target.position();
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

  @Override
  public void close() throws IOException {
    memory.close();
    file.close();
  }
}
