package io.dogear.store;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.store.part.PartBytes;
import io.dogear.store.part.PartReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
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
    readLater(new PartBytes.Contiguous(base, address), bytes);
  }

  /** Reads at once, and in order. */
  @Override
  public void readLater(PartBytes target, long bytes) {
    if (bytes < 0 || bytes > part.length() - position) {
      throw tooShort(name, bytes, position);
    }
    for (long done = 0; done < bytes; ) {
      if (position < checkedStart || position >= checkedEnd) {
        load(bytes - done);
      }
      long piece = Math.min(bytes - done, checkedEnd - position);
      long source = checkedAddress + (position - checkedStart);
      target.unpack(done, null, source, piece);
      position += piece;
      done += piece;
    }
  }

  static DamagedDataException tooShort(String name, long bytes, long position) {
    return new DamagedDataException(
        "part '" + name + "' has no " + bytes + " bytes at " + position);
  }

  /** Checks every block from here to the end. */
  void verify() {
    for (; position < part.length(); position = checkedEnd) {
      load(part.length() - position);
    }
  }

  private void load(long wanted) {
    int index = part.extentAt(position);
    PartMap.Extent extent = part.extents().get(index);
    long into = position - extent.position;
    long skip = into - into % StorageBlocks.BYTES;
    long end = Math.min(extent.bytes, StorageBlocks.count(into + wanted) * StorageBlocks.BYTES);
    int bytes = (int) Math.min(end - skip, ReadAheadBuffer.BYTES);
    checkedEnd = 0;
    for (checkedAddress = 0; checkedAddress == 0; ) {
      try {
        ReadAheadBuffer buffer = files.buffer(extent.file);
        long offset = extent.offset + skip;
        if (wanted > ReadAheadBuffer.BYTES && !buffer.holds(offset, bytes)) {
          buffer.readAhead(offset, endInFile(index, wanted) - offset);
        }
        checkedAddress = buffer.fetchChecked(part, extent, skip, bytes);
      } catch (IOException | DamagedDataException e) {
        files.fallBack(extent.file, e);
      }
    }
    ReadProgress.add(bytes);
    checkedStart = extent.position + skip;
    checkedEnd = checkedStart + bytes;
  }

  /** How far the wanted bytes go on forwards in the file of an extent, within about one window. */
  private long endInFile(int first, long wanted) {
    long last = position + Math.min(wanted, ReadAheadBuffer.WINDOW_BYTES);
    List<PartMap.Extent> extents = part.extents();
    long file = extents.get(first).file;
    long end = extents.get(first).offset;
    for (int i = first; i < extents.size() && extents.get(i).position < last; i++) {
      PartMap.Extent next = extents.get(i);
      if (next.file == file) {
        if (next.offset < end || next.offset > end + ReadAheadBuffer.BYTES) {
          break;
        }
        long blocks = StorageBlocks.count(last - next.position);
        end = next.offset + Math.min(next.bytes, blocks * StorageBlocks.BYTES);
      }
    }
    return end;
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
