package io.dogear.ckpt.log;

import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Holds a log's batches in memory until there are too many or the log ends, and then writes them to
 * a queue on a thread of its own. A failure of that thread is kept, and thrown to every later call.
 *
 * <p>The spooler uses a monitor, since a {@code ReentrantLock} allocates in order to wait.
 */
final class LogSpooler {
  /** How far the thread may fall behind, as a multiple of the spill bound. */
  private static final int BACKLOG = 4;

  /** How long the engine's holder waits for a thread that takes no batch at all. */
  private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(30);

  private static final long WAIT_MILLIS = 1000;

  private final Path scratch;
  private final ServiceThreads threads;
  private final long spillBytes;
  private final NativeBatches waiting = new NativeBatches();
  private boolean writing;
  private boolean discarded;
  private @Nullable PartSink destination;
  private @Nullable Throwable failure;

  LogSpooler(Path scratch, ServiceThreads threads, long spillBytes) {
    this.threads = threads;
    this.scratch = scratch;
    this.spillBytes = spillBytes;
  }

  synchronized void add(byte[] batch) {
    long stalledNanos = 0;
    while (waiting.bytes() > BACKLOG * spillBytes) {
      long before = waiting.bytes();
      // Counted in waits, since a job that was suspended has not stalled.
      long waited = Math.min(awaitChange(), TimeUnit.MILLISECONDS.toNanos(WAIT_MILLIS));
      stalledNanos = waiting.bytes() < before ? 0 : stalledNanos + waited;
      if (stalledNanos > STALL_NANOS) {
        fail(
            new IOException(
                "the disk stopped responding while the messages in flight were being written"));
      }
    }
    checkLive();
    waiting.add(batch);
    if (waiting.bytes() > spillBytes) {
      startWriting();
    }
    notifyAll();
  }

  /** Waits until all batches are in a part, or the thread has failed and cleaned up. */
  synchronized void finish(byte[] last, PartSink parts) {
    if (last.length > 0 && isLive()) {
      waiting.add(last);
    }
    destination = parts;
    if (waiting.bytes() > 0) {
      startWriting();
    }
    notifyAll();
    while (writing) {
      long _ = awaitChange();
    }
    checkLive();
  }

  /** Does not wait or allocate: the thread, if any, cleans up after itself. */
  synchronized void discard() {
    discarded = true;
    waiting.clear();
    notifyAll();
  }

  /** Allocates nothing, since a lost failure would leave a silent gap in the log. */
  private synchronized void fail(Throwable cause) {
    if (isLive()) {
      failure = cause;
    }
    waiting.clear();
    notifyAll();
  }

  private boolean isLive() {
    return failure == null && !discarded;
  }

  private void checkLive() {
    if (failure instanceof UncheckedIOException e) {
      throw e;
    } else if (failure != null) {
      // A full disk reaches a mapped file as an InternalError.
      String what = "cannot write the message log in " + scratch + ": " + failure;
      throw new UncheckedIOException(what, new IOException(what, failure));
    } else if (discarded) {
      throw new UncheckedIOException(new IOException("the message log was discarded"));
    }
  }

  /** Returns how long it waited. The program's own thread may call, and keeps its interrupt. */
  @SuppressWarnings("WaitNotInLoop") // Every caller loops.
  private long awaitChange() {
    long start = System.nanoTime();
    boolean interrupted = Thread.interrupted();
    try {
      wait(WAIT_MILLIS);
    } catch (InterruptedException e) {
      interrupted = true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    return System.nanoTime() - start;
  }

  private void startWriting() {
    if (!writing) {
      Thread thread = threads.newThread("log", this::write);
      // Chronicle must find our logging classes, not the program's.
      thread.setContextClassLoader(LogSpooler.class.getClassLoader());
      thread.start();
      writing = true;
    }
  }

  private void write() {
    try (ScratchQueue files = new ScratchQueue(scratch)) {
      long batches = 0;
      try (BatchQueue queue = new BatchQueue(files.directory())) {
        for (byte[] batch = next(); batch != null; batch = next()) {
          queue.append(batch);
          batches++;
        }
      }
      try (PartWriter part = Objects.requireNonNull(destination).create(MessageLog.PART)) {
        files.save(batches, part);
      }
    } catch (Throwable e) {
      fail(e);
    } finally {
      synchronized (this) {
        writing = false;
        notifyAll();
      }
    }
  }

  /** Null once the log has a destination and nothing waits. */
  private synchronized byte @Nullable [] next() {
    while (waiting.bytes() == 0 && destination == null && isLive()) {
      long _ = awaitChange();
    }
    checkLive();
    notifyAll();
    return waiting.poll();
  }
}
