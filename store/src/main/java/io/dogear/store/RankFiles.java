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

  ReadAheadBuffer window(long file) throws IOException {
    ReadAheadBuffer window = open.get(file);
    if (window == null) {
      window = new ReadAheadBuffer(disk, path(file));
      open.put(file, window);
    }
    return window;
  }

  @Override
  public void close() throws IOException {
    for (Iterator<ReadAheadBuffer> windows = open.values().iterator(); windows.hasNext(); ) {
      ReadAheadBuffer window = windows.next();
      windows.remove();
      window.close();
    }
  }
}
