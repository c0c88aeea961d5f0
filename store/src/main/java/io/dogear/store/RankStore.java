package io.dogear.store;

import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.RetryingFiles;
import java.nio.file.Path;
import java.util.function.LongSupplier;

/** Where one rank writes its shares of checkpoints during one epoch. */
public final class RankStore {
  private final FileLayer disk;
  private final Path work;
  private final int rank;
  private final LongSupplier stagingBudget;
  private final ServiceThreads threads;
  private final StagingMemory staging = new StagingMemory();

  /**
   * Writes under an {@link Epoch#workDirectory}. The ranks on a host may together copy aside half
   * of its free memory; the other half is for the program, which runs on meanwhile.
   */
  public RankStore(Path workDirectory, int rank, int ranksOnHost, ServiceThreads threads) {
    this(RetryingFiles.INSTANCE, workDirectory, rank, new HostShare(ranksOnHost), threads);
  }

  RankStore(
      FileLayer disk, Path work, int rank, LongSupplier stagingBudget, ServiceThreads threads) {
    this.disk = disk;
    this.work = work;
    this.rank = rank;
    this.stagingBudget = stagingBudget;
    this.threads = threads;
  }

  /** Starts this rank's share of a checkpoint that {@link Epoch#begin} has numbered. */
  public RankDraft draft(long number) {
    return new StagedDraft(
        new RankWriter(disk, work, rank, number, threads), staging, stagingBudget);
  }

  /**
   * Touches as much staging memory as the heap now holds, so that the next cut does not stand still
   * for page faults. It blocks, and costs nothing for a small heap or when it was done before.
   */
  public void prepare() {
    Runtime runtime = Runtime.getRuntime();
    long heapBytes = runtime.totalMemory() - runtime.freeMemory();
    if (heapBytes > StagingMemory.SMALL_BYTES) {
      long bytes = Math.min(heapBytes, stagingBudget.getAsLong());
      staging.touch(bytes > StagingMemory.SMALL_BYTES ? bytes : 0);
    }
  }

  private record HostShare(int ranksOnHost) implements LongSupplier {
    @Override
    public long getAsLong() {
      return FreeMemory.bytes(Path.of("/")) / 2 / ranksOnHost;
    }
  }
}
