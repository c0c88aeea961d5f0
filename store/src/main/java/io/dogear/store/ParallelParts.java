package io.dogear.store;

import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.part.PartReader;
import io.dogear.store.part.PartSource;

/** Parts whose readers carry out {@link PartReader#readLater} on this many cores. */
public record ParallelParts(PartSource parts, ServiceThreads threads, int cores)
    implements PartSource {
  @Override
  public boolean has(String name) {
    return parts.has(name);
  }

  @Override
  public PartReader open(String name) {
    // One more thread than there are cores keeps them busy while a thread waits for the disk.
    int count = Math.min(cores, RankStore.MOST_CORES) + 1;
    return new ParallelPartReader(parts, name, new WorkerThreads(threads, "read", count), count);
  }
}
