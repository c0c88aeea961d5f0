package io.dogear.store;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Where the blocks of one part lie, and their checksums. */
final class PartMap {
  private static final int EXTENT_BYTES = 3 * Long.BYTES;

  private final List<Extent> extents = new ArrayList<>();
  private int[] checksums = new int[16];
  private int blocks;
  private long length;

  /** Blocks that follow one another both in a part and in a file. Only the last may be short. */
  static final class Extent {
    final long position;
    final int firstBlock;

    /** The number of the checkpoint that wrote the file. */
    long file;

    long offset;
    long bytes;

    Extent(long position, int firstBlock, long file, long offset) {
      this.position = position;
      this.firstBlock = firstBlock;
      this.file = file;
      this.offset = offset;
    }

    boolean isContinuedBy(long nextFile, long nextOffset) {
      return file == nextFile && offset + bytes == nextOffset && bytes % StorageBlocks.BYTES == 0;
    }
  }

  void add(long file, long offset, int bytes, int checksum) {
    if (extents.isEmpty() || !extents.getLast().isContinuedBy(file, offset)) {
      extents.add(new Extent(length, blocks, file, offset));
    }
    extents.getLast().bytes += bytes;
    length += bytes;
    if (blocks == checksums.length) {
      checksums = Arrays.copyOf(checksums, 2 * blocks);
    }
    checksums[blocks++] = checksum;
  }

  /** The same blocks, lying one after another from this offset of one file. */
  PartMap movedTo(long file, long offset) {
    PartMap moved = new PartMap();
    for (Extent extent : extents) {
      for (long done = 0; done < extent.bytes; done += StorageBlocks.BYTES) {
        int bytes = StorageBlocks.first(extent.bytes - done);
        moved.add(file, offset + moved.length, bytes, checksums[moved.blocks]);
      }
    }
    return moved;
  }

  long length() {
    return length;
  }

  int blocks() {
    return blocks;
  }

  int checksum(int block) {
    return checksums[block];
  }

  List<Extent> extents() {
    return extents;
  }

  /** The index of the extent that holds this byte of the part. */
  int extentAt(long position) {
    int low = 0;
    int high = extents.size() - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (extents.get(middle).position <= position) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  void encode(Encoder out) {
    out.putInt(extents.size());
    for (Extent extent : extents) {
      out.putLong(extent.file).putLong(extent.offset).putLong(extent.bytes);
      for (int i = 0; i < StorageBlocks.count(extent.bytes); i++) {
        out.putInt(checksums[extent.firstBlock + i]);
      }
    }
  }

  /** Reads a map whose extents must lie in files of these lengths. */
  static PartMap decode(Decoder in, Map<Long, Long> fileLengths) {
    PartMap part = new PartMap();
    for (int left = in.getCount(EXTENT_BYTES); left > 0; left--) {
      long file = in.getLong();
      long offset = in.getSize();
      long bytes = in.getSize();
      in.require(
          bytes > 0 && bytes <= fileLengths.getOrDefault(file, 0L) - offset,
          "an extent lies outside its file");
      for (long done = 0; done < bytes; done += StorageBlocks.BYTES) {
        part.add(file, offset + done, StorageBlocks.first(bytes - done), in.getInt());
      }
    }
    return part;
  }
}
