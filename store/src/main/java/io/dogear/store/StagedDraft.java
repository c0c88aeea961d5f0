package io.dogear.store;

import io.dogear.base.jdk.Memory;
import io.dogear.store.part.PartWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Copies parts aside, and writes them when it is sealed. Past its budget of memory, whoever needs a
 * chunk first writes out the oldest, so the program then waits for the disk.
 *
 * <p>A writer's lock guards the chunk that it fills, and is taken before the draft's. Memory is
 * given back only when no writer holds any, so a discard never frees what a thread still uses.
 */
final class StagedDraft implements RankDraft {
  /** A draft may use this much without looking up how much memory is free. */
  private static final long UNCOUNTED_BYTES = 2L * StagingMemory.CHUNK_BYTES;

  private final RankWriter file;
  private final StagingMemory staging;
  private final LongSupplier budget;
  private final List<Writer> open = new ArrayList<>();
  private final Deque<Chunk> full = new ArrayDeque<>();

  /** Chunks that hold only the ends of closed parts, and have room for more. */
  private final Deque<Chunk> started = new ArrayDeque<>();

  private long budgetBytes = -1;
  private boolean released;

  /** Why nothing more is accepted. Bytes may be missing from then on, so it is never undone. */
  private volatile @Nullable String ended;

  StagedDraft(RankWriter file, StagingMemory staging, LongSupplier budget) {
    this.file = file;
    this.staging = staging;
    this.budget = budget;
    staging.enter();
  }

  /** Bytes of one part, of which all but the last block are whole. */
  private record Run(PartMap part, long address, int bytes) {}

  private static final class Chunk {
    final long address;
    final List<Run> runs = new ArrayList<>();
    int used;

    Chunk(long address) {
      this.address = address;
    }

    /** Only whole blocks count, so that where blocks begin never depends on where chunks do. */
    int room() {
      return (StagingMemory.CHUNK_BYTES - used) / StorageBlocks.BYTES * StorageBlocks.BYTES;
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
  public RankReceipt seal() {
    try {
      synchronized (this) {
        checkLive();
        if (!open.isEmpty()) {
          throw new IllegalStateException("a part is still open");
        }
        full.addAll(started);
        while (!full.isEmpty()) {
          checkLive();
          writeOldest();
        }
        return file.finish();
      }
    } catch (IOException e) {
      throw failure(e);
    } finally {
      discard();
    }
  }

  @Override
  public void discard() {
    ended = "it has ended";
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
        full.clear();
        started.clear();
        file.close();
        staging.leave();
      }
    }
  }

  private synchronized Chunk exchange(@Nullable Chunk filled) {
    checkLive();
    if (filled != null) {
      full.add(filled);
    } else if (!started.isEmpty()) {
      return started.remove();
    }
    long address = full.isEmpty() || isWithinBudget() ? staging.take() : 0;
    try {
      if (address == 0 && full.isEmpty()) {
        throw new IOException("there is no memory for a buffer");
      }
      return new Chunk(address != 0 ? address : writeOldest());
    } catch (IOException e) {
      throw failure(e);
    } catch (RuntimeException | Error e) {
      ended = e.toString();
      throw e;
    }
  }

  private synchronized void closed(Writer writer, @Nullable Chunk last) {
    open.remove(writer);
    if (last != null && ended == null) {
      (last.room() > 0 ? started : full).add(last);
    }
  }

  private boolean isWithinBudget() {
    long wanted = staging.takenBytes() + StagingMemory.CHUNK_BYTES;
    if (wanted > UNCOUNTED_BYTES && budgetBytes < 0) {
      budgetBytes = budget.getAsLong();
    }
    return wanted <= Math.max(UNCOUNTED_BYTES, budgetBytes);
  }

  /** Returns the address that is now free. */
  private long writeOldest() throws IOException {
    Chunk chunk = full.remove();
    for (Run run : chunk.runs) {
      file.write(run.part, run.address, run.bytes);
    }
    file.flush();
    return chunk.address;
  }

  private void checkLive() {
    String reason = ended;
    if (reason != null) {
      throw failure(new IOException(reason));
    }
  }

  private UncheckedIOException failure(IOException cause) {
    ended = String.valueOf(cause.getMessage());
    return DiskErrors.cannot("write " + file.path(), cause);
  }

  private final class Writer implements PartWriter {
    private final PartMap part;
    private @Nullable Chunk chunk;
    private boolean closed;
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
        if (filled == capacity) {
          startRun();
        }
        int piece = (int) Math.min(bytes - done, capacity - filled);
        Memory.copy(base, address + done, null, start + filled, piece);
        filled += piece;
        position += piece;
        done += piece;
      }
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
    public synchronized void close() {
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
