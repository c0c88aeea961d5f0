package io.dogear.store;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.jdk.Memory;
import io.dogear.store.part.PartReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Reads a committed part. No byte leaves it before its block has passed its checksum. */
final class StoredPart implements PartReader {
  private final String name;
  private final PartMap part;
  private final RankFiles files;
  private long position;

  // The range of the part that is checked and in memory.
  private long checkedStart;
  private long checkedEnd;
  private long checkedAddress;

  StoredPart(String name, PartMap part, RankFiles files) {
    this.name = name;
    this.part = part;
    this.files = files;
  }

  @Override
  public void read(@Nullable Object base, long address, long bytes) {
    if (bytes < 0 || bytes > part.length() - position) {
      throw new DamagedDataException(
          "part '" + name + "' has no " + bytes + " bytes at " + position);
    }
    for (long done = 0; done < bytes; ) {
      if (position < checkedStart || position >= checkedEnd) {
        load(bytes - done);
      }
      long piece = Math.min(bytes - done, checkedEnd - position);
      long source = checkedAddress + (position - checkedStart);
      Memory.copy(null, source, base, address + done, piece);
      position += piece;
      done += piece;
    }
  }

  /** Checks every block from here to the end. */
  void verify() {
    for (; position < part.length(); position = checkedEnd) {
      load(ReadAheadBuffer.BYTES);
    }
  }

  private void load(long wanted) {
    PartMap.Extent extent = part.extentAt(position);
    long into = position - extent.position;
    long skip = into - into % StorageBlocks.BYTES;
    long end = Math.min(extent.bytes, StorageBlocks.count(into + wanted) * StorageBlocks.BYTES);
    int bytes = (int) Math.min(end - skip, ReadAheadBuffer.BYTES);
    checkedEnd = 0;
    for (checkedAddress = 0; checkedAddress == 0; ) {
      try {
        checkedAddress = files.buffer(extent.file).fetchChecked(part, extent, skip, bytes);
      } catch (IOException | DamagedDataException e) {
        files.fallBack(extent.file, e);
      }
    }
    ReadProgress.add(bytes);
    checkedStart = extent.position + skip;
    checkedEnd = checkedStart + bytes;
  }

  @Override
  public long length() {
    return part.length();
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public void seek(long position) {
    if (position < 0 || position > part.length()) {
      throw new DamagedDataException("part '" + name + "' has no byte " + position);
    }
    this.position = position;
  }

  @Override
  public void close() {
    checkedEnd = 0;
    try {
      files.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
