package io.dogear.store;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.ReadableFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One rank's files in one checkpoint, each opened when it is first read. If a file is missing or
 * damaged in one place, the reader falls back to the next place that has the file.
 */
final class RankFiles implements Closeable {
  /** A place other than the directory that may have the files: a host's disk, or parity. */
  interface Source {
    ReadableFile open(String name) throws IOException;

    /** Names a file in this place, in a message. */
    String describe(String name);
  }

  private static final int NO_RANK = -1;

  private final FileLayer disk;
  private final Path directory;
  private final int rank;
  private final List<Source> sources;
  private final Map<Long, ReadAheadBuffer> open = new HashMap<>();

  /** By file, what was wrong in each of the sources that have been given up. */
  private final Map<Long, List<String>> faults = new HashMap<>();

  RankFiles(FileLayer disk, Path directory, int rank) {
    this(disk, directory, rank, List.of());
  }

  /** Tries the sources in order, and the directory last. */
  RankFiles(FileLayer disk, Path directory, int rank, List<Source> sources) {
    this.disk = disk;
    this.directory = directory;
    this.rank = rank;
    this.sources = sources;
  }

  /** Takes every file number to mean this one file. */
  static RankFiles inOneFile(FileLayer disk, Path file) {
    return new RankFiles(disk, file, NO_RANK);
  }

  String name(long file) {
    return RankIndex.fileName(rank, file);
  }

  Path path(long file) {
    return rank == NO_RANK ? directory : directory.resolve(name(file));
  }

  private @Nullable Source source(long file) {
    int next = faults.getOrDefault(file, List.of()).size();
    return next < sources.size() ? sources.get(next) : null;
  }

  String describe(long file) {
    Source source = source(file);
    return source == null ? path(file).toString() : source.describe(name(file));
  }

  ReadableFile open(long file) throws IOException {
    Source source = source(file);
    return source == null ? disk.openDirect(path(file)) : source.open(name(file));
  }

  ReadAheadBuffer buffer(long file) throws IOException {
    ReadAheadBuffer buffer = open.get(file);
    if (buffer == null) {
      buffer = new ReadAheadBuffer(open(file), describe(file));
      open.put(file, buffer);
    }
    return buffer;
  }

  /** Gives up the place in which a file has failed, or throws the fault if no place is left. */
  void fallBack(long file, Exception fault) {
    if (source(file) == null) {
      if (fault instanceof NoSuchFileException && faults.containsKey(file)) {
        throw new DamagedDataException(
            String.join("; ", faults.get(file)) + "; and the job directory has no copy", fault);
      }
      throw fault instanceof IOException io
          ? DiskErrors.unreadable(path(file), io)
          : (RuntimeException) fault;
    }
    String reason =
        fault instanceof IOException io
            ? DiskErrors.cannot("read " + describe(file), io).getMessage()
            : fault.getMessage();
    faults.computeIfAbsent(file, _ -> new ArrayList<>()).add(reason);
    try (ReadAheadBuffer _ = open.remove(file)) {
      // The next read opens the file in its next place.
    } catch (IOException e) {
      // Nothing was written, so nothing is lost.
    }
  }

  /** How often {@link #fallBack} has given a place up. */
  int fallBacks() {
    return faults.values().stream().mapToInt(List::size).sum();
  }

  /** Reads and checks the index that a receipt is for. */
  byte[] readIndex(long file, RankReceipt receipt) {
    while (true) {
      try (ReadableFile in = open(file)) {
        if (in.length() != receipt.writtenBytes()) {
          throw new DamagedDataException(
              "%s is damaged: it has %d bytes, not %d"
                  .formatted(describe(file), in.length(), receipt.writtenBytes()));
        }
        return receipt.readIndex(in, receipt.writtenBytes() - receipt.indexBytes(), describe(file));
      } catch (IOException | DamagedDataException e) {
        fallBack(file, e);
      }
    }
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
