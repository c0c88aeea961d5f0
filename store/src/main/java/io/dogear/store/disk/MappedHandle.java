package io.dogear.store.disk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * A log that is written through shared mappings, with no system call. What has been stored outlives
 * a kill of the process, since the pages are the kernel's.
 */
final class MappedHandle extends LocalHandle {
  private static final int MIN_GROWTH_BYTES = 1 << 14;
  private static final int MAX_GROWTH_BYTES = 1 << 22;
  private static final byte[] ZEROS = new byte[1 << 16];

  private final Path path;
  private final NavigableMap<Long, MappedByteBuffer> mappings = new TreeMap<>();
  private long mappedBytes;

  /** The mapping of the last write, which usually serves the next too, and where it begins. */
  private ByteBuffer recent = ByteBuffer.allocate(0);

  private long recentAt;

  MappedHandle(Path path) throws IOException {
    super(new RandomAccessFile(path.toFile(), "rw"), false);
    this.path = path;
  }

  @Override
  public void write(long at, byte[] bytes, int length) throws IOException {
    if (at >= recentAt && at + length <= recentAt + recent.capacity()) {
      recent.put((int) (at - recentAt), bytes, 0, length);
      return;
    }
    while (mappedBytes < at + length) {
      grow();
    }
    for (int done = 0; done < length; ) {
      Map.Entry<Long, MappedByteBuffer> mapping = requireNonNull(mappings.floorEntry(at + done));
      int index = (int) (at + done - mapping.getKey());
      int count = Math.min(length - done, mapping.getValue().capacity() - index);
      mapping.getValue().put(index, bytes, done, count);
      done += count;
      recent = mapping.getValue();
      recentAt = mapping.getKey();
    }
  }

  /** Writes real zeros first, so that a full disk is an exception here and no fault later. */
  private void grow() throws IOException {
    long end =
        mappedBytes
            + Math.clamp(mappedBytes / 4 & -MIN_GROWTH_BYTES, MIN_GROWTH_BYTES, MAX_GROWTH_BYTES);
    for (long at = length(); at < end; at += ZEROS.length) {
      super.write(at, ZEROS, (int) Math.min(ZEROS.length, end - at));
    }
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      mappings.put(
          mappedBytes,
          file.getChannel().map(FileChannel.MapMode.READ_WRITE, mappedBytes, end - mappedBytes));
    }
    mappedBytes = end;
  }
}
