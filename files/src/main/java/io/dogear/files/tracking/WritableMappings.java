package io.dogear.files.tracking;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.files.jdk.JdkResources;
import io.dogear.store.disk.LocalFiles;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The mappings through which the program can change journalled files, by their addresses. */
final class WritableMappings {
  private static final class Mapping {
    final long bytes;
    volatile @Nullable Path file;
    boolean isSaved;

    Mapping(long bytes) {
      this.bytes = bytes;
    }
  }

  private final Map<Long, Mapping> live = new ConcurrentHashMap<>();

  /** Returns what tells the file's path as of the last {@link #locate}, or null if it has none. */
  Supplier<@Nullable Path> mapped(long address, long bytes) {
    Mapping mapping = new Mapping(bytes);
    live.put(address, mapping);
    return () -> mapping.file;
  }

  void unmapping(long address) {
    Mapping mapping = live.remove(address);
    if (mapping != null) {
      mapping.file = null;
    }
  }

  /**
   * Notes that the heap holds the mapping at an address. False if its stores are not journalled.
   */
  boolean markSaved(long address) {
    Mapping mapping = live.get(address);
    if (mapping != null) {
      mapping.isSaved = true;
    }
    return mapping != null;
  }

  /** Has the mappings unmapped that the heap does not hold, so that no cut copies their bytes. */
  void unmapDropped() {
    if (live.values().stream().anyMatch(mapping -> !mapping.isSaved)) {
      // Java has no other way to unmap a buffer that the program has dropped.
      System.gc();
      JdkResources.awaitCleaners();
    }
    live.values().forEach(mapping -> mapping.isSaved = false);
  }

  /** Asks the kernel where the files are now, which is too slow for anything but a cut. */
  void locate() {
    if (!live.isEmpty()) {
      NavigableMap<Long, MemoryMapping> all = MemoryMapping.all();
      live.forEach(
          (address, mapping) -> {
            MemoryMapping now = MemoryMapping.at(address, all);
            mapping.file = now == null || now.deleted() ? null : Path.of(now.file());
          });
    }
  }

  /** Declines unless the journal has room for the copies that a cut makes. */
  void requireRoom(Path journal) {
    List<Mapping> named = live.values().stream().filter(each -> each.file != null).toList();
    long bytes = named.stream().mapToLong(mapping -> mapping.bytes).sum();
    if (bytes > 0 && bytes > LocalFiles.INSTANCE.freeBytes(journal) / 2) {
      throw new CheckpointDeclinedException(
          ("file %s is mapped for writing, and a copy of the %d mapped bytes would take over half"
                  + " of the job directory's free space; make room, or write through a channel")
              .formatted(
                  Collections.max(named, Comparator.comparingLong(each -> each.bytes)).file,
                  bytes));
    }
  }
}
