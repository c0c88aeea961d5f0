package io.dogear.store;

import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.Memory;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.part.PartBytes;
import io.dogear.store.part.PartWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Copies parts aside, and writes them when it is sealed. If the copy needs memory that has not been
 * touched, or more than its budget, a thread starts to write the oldest chunks so that they can be
 * used again. At the budget, the program then waits for the disk.
 *
 * <p>A writer's lock guards the chunk that it fills, and is taken before the draft's. The worker
 * threads take neither. Memory is given back only when no writer holds any and no task is left, so
 * a discard never frees what a thread still uses.
 */
final class StagedDraft implements RankDraft {
  private final RankWriter file;
  private final StagingMemory staging;
  private final StagingBudget budget;
  private final int cores;
  private final WorkerThreads copiers;
  private final WorkerThreads earlyWriter;
  private final List<Writer> open = new ArrayList<>();
  private final Deque<Chunk> full = new ArrayDeque<>();

  /** Chunks that hold only the ends of closed parts, and have room for more. */
  private final Deque<Chunk> started = new ArrayDeque<>();

  /** Chunks whose bytes have gone to the file. */
  private final Queue<Chunk> written = new ConcurrentLinkedQueue<>();

  private boolean writesEarly;
  private long neededBytes;
  private boolean released;

  /** Why nothing more is accepted. Bytes may be missing from then on, so it is never undone. */
  private volatile @Nullable Throwable failure;

  private volatile boolean discarded;

  StagedDraft(
      RankWriter file,
      StagingMemory staging,
      StagingBudget budget,
      ServiceThreads threads,
      int cores) {
    this.file = file;
    this.staging = staging;
    this.budget = budget;
    this.cores = cores;
    this.copiers = new WorkerThreads(threads, "copy", cores - 1);
    this.earlyWriter = new WorkerThreads(threads, "early-writer", 1);
    staging.enter();
  }

  /** Bytes of one part, of which all but the last block are whole. */
  private record Run(PartMap part, long address, int bytes) {}

  /** Bytes that have their place in a chunk, and are yet to be copied there. */
  private record Copy(PartBytes source, long offset, long address, int bytes) {}

  private final class Chunk {
    final long address;
    final List<Run> runs = new ArrayList<>();
    final List<Copy> copies = new ArrayList<>();
    int used;

    Chunk(long address) {
      this.address = address;
    }

    /** Only whole blocks count, so that where blocks begin never depends on where chunks do. */
    int room() {
      return (StagingMemory.CHUNK_BYTES - used) / StorageBlocks.BYTES * StorageBlocks.BYTES;
    }

    /** Makes the copies, or waits for the thread that is making them. */
    synchronized void fill() {
      try {
        for (int i = 0; i < copies.size() && isLive(); i++) {
          Copy copy = copies.get(i);
          copy.source.pack(copy.offset, null, copy.address, copy.bytes);
        }
      } catch (RuntimeException | Error e) {
        fail(e);
      }
      copies.clear();
    }

    void write() {
      fill();
      try {
        for (int i = 0; i < runs.size() && isLive(); i++) {
          Run run = runs.get(i);
          file.write(run.part, run.address, run.bytes);
        }
        written.add(this);
      } catch (IOException | RuntimeException | Error e) {
        fail(e);
      }
    }
  }

  @Override
  public synchronized PartWriter create(String name) {
    checkLive();
    Writer writer = new Writer(file.addPart(name));
    open.add(writer);
    return writer;
  }

  @Override
  public long freeMemoryBytes() {
    return budget.freeBytes();
  }

  @Override
  public RankReceipt seal() {
    try {
      synchronized (this) {
        checkLive();
        if (!open.isEmpty()) {
          throw new IllegalStateException("a part is still open");
        }
        staging.expect(neededBytes);
        copiers.close();
        earlyWriter.close();
        full.addAll(started);
        for (Chunk chunk : full) {
          chunk.write();
        }
        checkLive();
        return file.finish();
      }
    } catch (IOException e) {
      throw cannotWrite(e);
    } finally {
      discard();
    }
  }

  @Override
  public void discard() {
    discarded = true;
    List<Writer> writers;
    synchronized (this) {
      writers = List.copyOf(open);
    }
    for (Writer writer : writers) {
      writer.drop();
    }
    synchronized (this) {
      if (!released) {
        released = true;
        copiers.close();
        earlyWriter.close();
        full.clear();
        started.clear();
        written.clear();
        try {
          file.close();
        } finally {
          staging.leave();
        }
      }
    }
  }

  private synchronized Chunk exchange(@Nullable Chunk filled) {
    checkLive();
    if (filled == null && !started.isEmpty()) {
      return started.remove();
    }
    try {
      if (filled != null) {
        full.add(filled);
        if (!filled.copies.isEmpty()) {
          copiers.submit(filled::fill);
          copiers.helpUntil(2 * cores);
        }
      }
      neededBytes += StagingMemory.CHUNK_BYTES;
      return new Chunk(emptyChunk());
    } catch (RuntimeException | Error e) {
      fail(e);
      throw e;
    }
  }

  private long emptyChunk() {
    writesEarly |= !full.isEmpty() && !(budget.allowsMore() && staging.isNextChunkCheap());
    while (true) {
      while (writesEarly && !full.isEmpty()) {
        earlyWriter.submit(full.remove()::write);
      }
      int unwritten = earlyWriter.unfinished();
      checkLive();
      Chunk reused = written.poll();
      if (reused != null && budget.isExceeded() && unwritten + written.size() > 0) {
        staging.giveBack(reused.address);
        continue;
      } else if (reused != null) {
        return reused.address;
      }
      // If the open parts hold all chunks, there is none to wait for.
      long address = unwritten == 0 || budget.allowsMore() ? staging.take() : 0;
      if (address != 0) {
        return address;
      } else if (unwritten == 0 && full.isEmpty()) {
        throw cannotWrite(new IOException("there is no memory for a buffer"));
      }
      writesEarly = true;
      earlyWriter.waitUntil(Math.max(0, unwritten - 1));
    }
  }

  private synchronized void closed(Writer writer, @Nullable Chunk last) {
    open.remove(writer);
    if (last != null && isLive()) {
      (last.room() > 0 ? started : full).add(last);
    }
  }

  private boolean isLive() {
    return failure == null && !discarded;
  }

  private void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
  }

  private void checkLive() {
    if (!isLive()) {
      Throwable cause = failure;
      throw cannotWrite(
          cause instanceof IOException fault
              ? fault
              : new IOException(cause == null ? "it has ended" : cause.toString(), cause));
    }
  }

  private UncheckedIOException cannotWrite(IOException cause) {
    fail(cause);
    return DiskErrors.cannot("write " + file.path(), cause);
  }

  private final class Writer implements PartWriter {
    private final PartMap part;
    private @Nullable Chunk chunk;
    private boolean closed;
    private boolean hasCopies;
    private long position;

    // The run that is being filled.
    private long start;
    private int filled;
    private int capacity;

    Writer(PartMap part) {
      this.part = part;
    }

    @Override
    public synchronized void write(@Nullable Object base, long address, long bytes) {
      for (long done = 0; done < bytes; ) {
        int piece = reserve(bytes - done);
        Memory.copy(base, address + done, null, start + filled - piece, piece);
        done += piece;
      }
    }

    @Override
    public synchronized void writeLater(PartBytes source, long bytes) {
      for (long done = 0; done < bytes; ) {
        int piece = reserve(bytes - done);
        long address = start + filled - piece;
        if (cores == 1) {
          source.pack(done, null, address, piece);
        } else {
          requireNonNull(chunk).copies.add(new Copy(source, done, address, piece));
          hasCopies = true;
        }
        done += piece;
      }
    }

    /** Extends the run by as many of these bytes as fit, and returns how many that is. */
    private int reserve(long bytes) {
      if (filled == capacity) {
        startRun();
      }
      int piece = (int) Math.min(bytes, capacity - filled);
      filled += piece;
      position += piece;
      return piece;
    }

    private void startRun() {
      if (closed) {
        throw new IllegalStateException("the part is closed");
      }
      boundary();
      Chunk current = chunk;
      if (current == null || current.room() == 0) {
        current = exchange(current);
        chunk = current;
      }
      start = current.address + current.used;
      capacity = current.room();
    }

    @Override
    public synchronized void boundary() {
      if (chunk != null && filled > 0) {
        chunk.runs.add(new Run(part, start, filled));
        chunk.used += filled;
      }
      filled = 0;
      capacity = 0;
    }

    @Override
    public synchronized long position() {
      return position;
    }

    @Override
    public synchronized void awaitWrites() {
      if (hasCopies) {
        hasCopies = false;
        if (chunk != null) {
          chunk.fill();
        }
        copiers.helpUntil(0);
        copiers.waitUntil(0);
      }
    }

    @Override
    public synchronized void close() {
      awaitWrites();
      boundary();
      closed(this, chunk);
      chunk = null;
      closed = true;
    }

    synchronized void drop() {
      chunk = null;
      boundary();
    }
  }
}
