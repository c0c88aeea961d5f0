package io.dogear.store;

import io.dogear.base.jdk.NativeFiles;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.RetryingFiles;
import java.nio.file.Path;
import java.util.function.LongSupplier;

/** Where one rank writes its shares of checkpoints during one epoch. */
public final class RankStore {
  /** More cores than this add nothing, since they share the bandwidth of the memory. */
  static final int MOST_CORES = 16;

  /** A system property for tests: a directory with stand-ins for {@code proc} and {@code sys}. */
  public static final String SYSTEM_ROOT_PROPERTY = "dogear.test.system.root";

  private final FileLayer disk;
  private final Path work;
  private final int rank;
  private final LongSupplier memoryShare;
  private final ServiceThreads threads;
  private final int cores;
  private final StagingMemory staging = new StagingMemory();

  /** A store that copies a rank's state aside on one core. */
  public RankStore(Path workDirectory, int rank, int ranksOnHost, ServiceThreads threads) {
    this(workDirectory, rank, ranksOnHost, threads, 1);
  }

  /**
   * Writes under an {@link Epoch#workDirectory}. The ranks on a host may together copy aside half
   * of its free memory; the other half is for the program, which runs on meanwhile.
   *
   * @param cores how many cores this rank has to itself
   */
  public RankStore(
      Path workDirectory, int rank, int ranksOnHost, ServiceThreads threads, int cores) {
    this(
        RetryingFiles.INSTANCE,
        workDirectory,
        rank,
        new HostShare(Path.of(System.getProperty(SYSTEM_ROOT_PROPERTY, "/")), ranksOnHost),
        threads,
        cores);
  }

  RankStore(
      FileLayer disk,
      Path work,
      int rank,
      LongSupplier memoryShare,
      ServiceThreads threads,
      int cores) {
    this.disk = disk;
    this.work = work;
    this.rank = rank;
    this.memoryShare = memoryShare;
    this.threads = threads;
    this.cores = Math.clamp(cores, 1, MOST_CORES);
  }

  /** Starts this rank's share of a checkpoint that {@link Epoch#begin} has numbered. */
  public RankDraft draft(long number) {
    RankWriter file = new RankWriter(disk, work, rank, number, threads);
    StagingBudget budget = new StagingBudget(staging, memoryShare, disk);
    return new StagedDraft(file, staging, budget, threads, cores);
  }

  /**
   * Touches as much staging memory as the next share is likely to need, so that its cut does not
   * stand still for page faults. It blocks, and costs nothing for a small rank or when it was done
   * before.
   */
  public void prepare() {
    Runtime runtime = Runtime.getRuntime();
    long held = runtime.totalMemory() - runtime.freeMemory() + NativeFiles.directBufferBytes();
    // Much of the heap may be garbage, so the last share is the better guess unless it is far off.
    long last = staging.expectedBytes();
    long wanted = held > 2 * last ? held : last;
    if (wanted > StagingMemory.SMALL_BYTES) {
      long bytes = Math.min(wanted, memoryShare.getAsLong());
      staging.touch(bytes > StagingMemory.SMALL_BYTES ? bytes : 0);
    }
  }

  private record HostShare(Path root, int ranksOnHost) implements LongSupplier {
    @Override
    public long getAsLong() {
      return FreeMemory.bytes(root) / 2 / ranksOnHost;
    }
  }
}
