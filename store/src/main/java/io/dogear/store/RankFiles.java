package io.dogear.store;

import io.dogear.store.disk.FileLayer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;

/** One rank's files in one checkpoint, each opened when it is first read. */
final class RankFiles implements Closeable {
  private final FileLayer disk;
  private final Path directory;
  private final int rank;
  private final Map<Long, ReadAheadBuffer> open = new HashMap<>();

  RankFiles(FileLayer disk, Path directory, int rank) {
    this.disk = disk;
    this.directory = directory;
    this.rank = rank;
  }

  Path path(long file) {
    return directory.resolve(RankIndex.fileName(rank, file));
  }

  ReadAheadBuffer buffer(long file) throws IOException {
    ReadAheadBuffer buffer = open.get(file);
    if (buffer == null) {
      buffer = new ReadAheadBuffer(disk, path(file));
      open.put(file, buffer);
    }
    return buffer;
  }

  @Override
  public void close() throws IOException {
    for (Iterator<ReadAheadBuffer> buffers = open.values().iterator(); buffers.hasNext(); ) {
      ReadAheadBuffer buffer = buffers.next();
      buffers.remove();
      buffer.close();
    }
  }
}
