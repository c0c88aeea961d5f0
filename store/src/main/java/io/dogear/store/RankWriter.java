package io.dogear.store;

import io.dogear.base.encoding.Framing;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.jdk.Memory;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.local.LocalLayout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes one rank's file: the blocks that the base checkpoint does not have, then the index. */
final class RankWriter {
  private final FileLayer disk;
  private final Path work;
  private final int rank;
  private final long number;
  private final ServiceThreads threads;
  private final Map<String, PartMap> parts = new LinkedHashMap<>();
  private @Nullable BufferedAppender appender;
  private @Nullable SpillingFile local;
  private @Nullable BaseBlocks base;
  private boolean finishing;

  /** The draft, or the directory on this host's disk once the draft has turned out to be local. */
  private volatile Path directory;

  RankWriter(FileLayer disk, Path work, int rank, long number, ServiceThreads threads) {
    this.disk = disk;
    this.work = work;
    this.rank = rank;
    this.number = number;
    this.threads = threads;
    this.directory = Epoch.draftIn(work, number);
  }

  Path path() {
    return directory.resolve(RankIndex.fileName(rank, number));
  }

  PartMap addPart(String name) {
    PartMap part = new PartMap();
    if (parts.putIfAbsent(name, part) != null) {
      throw new IllegalArgumentException("there is a part '" + name + "' already");
    }
    return part;
  }

  /** Adds blocks to a part. */
  void write(PartMap part, long address, int bytes) throws IOException {
    BufferedAppender out = appender();
    for (int done = 0; done < bytes; done += StorageBlocks.BYTES) {
      long block = address + done;
      int length = StorageBlocks.first(bytes - done);
      int checksum = StorageBlocks.checksum(block, length);
      if (base == null || !base.reuse(part, block, length, checksum)) {
        part.add(number, out.append(null, block, length), length, checksum);
      }
    }
  }

  RankReceipt finish() throws IOException {
    finishing = true;
    BufferedAppender out = appender();
    Map<Long, Long> files = new LinkedHashMap<>();
    if (base != null) {
      files.putAll(base.linkInto(directory));
      copyBlocksOutside(files, base.files());
    }
    files.put(number, out.length());
    byte[] index = new RankIndex(files, parts).toBytes();
    long _ = out.append(index, Memory.BYTES, index.length);
    out.finish();
    long bytes = 0;
    for (PartMap part : parts.values()) {
      bytes += part.length();
    }
    int checksum = Framing.checksum(index);
    return new RankReceipt(rank, bytes, out.length(), index.length, checksum);
  }

  /** Copies into the new file the reused blocks whose old files were not linked. */
  private void copyBlocksOutside(Map<Long, Long> linked, RankFiles old) throws IOException {
    BufferedAppender out = appender();
    for (PartMap part : parts.values()) {
      for (PartMap.Extent extent : part.extents()) {
        if (extent.file == number || linked.containsKey(extent.file)) {
          continue;
        }
        long offset = out.length();
        for (long done = 0; done < extent.bytes; done += ReadAheadBuffer.BYTES) {
          int bytes = (int) Math.min(extent.bytes - done, ReadAheadBuffer.BYTES);
          try {
            long _ =
                out.append(
                    null, old.buffer(extent.file).fetchChecked(part, extent, done, bytes), bytes);
          } catch (DamagedDataException e) {
            throw new IOException(e.getMessage(), e);
          }
        }
        extent.file = number;
        extent.offset = offset;
      }
    }
  }

  /**
   * Closes the files. A file that was only begun is deleted, because the rank may try the same
   * checkpoint again. What else is unfinished is for {@link Epoch#abandon} to delete.
   */
  void close() {
    try (BufferedAppender _ = appender;
        BaseBlocks _ = base) {
      parts.clear();
    } catch (IOException e) {
      // A finished file is fsynced and closed by now, and nothing rests on the others.
    }
    try {
      if (appender != null && !finishing) {
        disk.delete(local == null ? path() : local.path());
      }
    } catch (IOException e) {
      // Another try then fails to create the file, and declines the checkpoint.
    }
  }

  private BufferedAppender appender() throws IOException {
    if (appender == null) {
      Path draft = Epoch.draftIn(work, number);
      LocalLayout layout = LocalLayout.read(disk, draft);
      directory = layout == null ? draft : layout.directoryOf(layout.diskOf(rank));
      local = layout == null ? null : new SpillingFile(disk, layout, path(), draft);
      appender = new BufferedAppender(local == null ? disk.createDirect(path()) : local, threads);
      base = BaseBlocks.forDraft(disk, work, number, rank, layout != null);
    }
    return appender;
  }
}
