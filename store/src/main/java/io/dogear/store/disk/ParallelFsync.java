package io.dogear.store.disk;

import io.dogear.base.thread.DogearThread;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Fsyncs many paths from several threads. A small file's fsync mostly waits for the disk or the
 * file server, and fsyncs that wait together share a commit of the file system's journal and a
 * flush of the disk's cache.
 */
final class ParallelFsync implements Runnable {
  private static final int MAX_HELPERS = 15;
  private static final int PATHS_PER_HELPER = 16;

  private final FileLayer disk;
  private final List<Path> paths;
  private final AtomicInteger next = new AtomicInteger();
  private final Semaphore finished = new Semaphore(0);
  private volatile @Nullable Throwable failure;

  private ParallelFsync(FileLayer disk, List<Path> paths) {
    this.disk = disk;
    this.paths = paths;
  }

  /** Returns or throws only when no fsync is under way any more. */
  static void run(FileLayer disk, List<Path> paths) throws IOException {
    ParallelFsync work = new ParallelFsync(disk, paths);
    int helpers = 0;
    try {
      for (; helpers < Math.min(MAX_HELPERS, paths.size() / PATHS_PER_HELPER); helpers++) {
        DogearThread.start("fsync-files", work);
      }
    } catch (OutOfMemoryError e) {
      // The process may start no more threads, and those that run do all the work.
    }
    work.run();
    work.finished.acquireUninterruptibly(helpers + 1);
    Throwable failure = work.failure;
    if (failure instanceof IOException e) {
      throw e;
    } else if (failure instanceof Error e) {
      throw e;
    } else if (failure != null) {
      throw (RuntimeException) failure;
    }
  }

  @Override
  public void run() {
    try {
      for (int i; failure == null && (i = next.getAndIncrement()) < paths.size(); ) {
        disk.fsyncIfOrdinary(paths.get(i));
      }
    } catch (IOException | RuntimeException | Error e) {
      note(e);
    } finally {
      finished.release();
    }
  }

  /** A loss of data outranks other failures, since it is never reported again. */
  private synchronized void note(Throwable latest) {
    if (!(failure instanceof FailedFsyncException)) {
      failure = latest;
    }
  }
}
