package io.dogear.store;

import io.dogear.store.part.PartBytes;
import io.dogear.store.part.PartReader;
import io.dogear.store.part.PartSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the reads that may happen later into batches, each of one range of the part. Worker
 * threads read, check and copy the batches, each through a reader of its own.
 */
final class ParallelPartReader implements PartReader {
  static final int BATCH_BYTES = 8 << 20;

  /** Bounds the heap that waiting batches take. */
  private static final int BATCH_PIECES = 4096;

  /** It is quicker to read through a gap of this size than to start another read behind it. */
  private static final int GAP_BYTES = 64 << 10;

  private final PartSource parts;
  private final String name;
  private final PartReader own;
  private final WorkerThreads workers;
  private final int mostBatches;
  private final Queue<PartReader> idleReaders = new ConcurrentLinkedQueue<>();
  private List<Piece> batch = new ArrayList<>();

  ParallelPartReader(PartSource parts, String name, WorkerThreads workers, int threads) {
    this.parts = parts;
    this.name = name;
    this.own = parts.open(name);
    this.workers = workers;
    this.mostBatches = 2 * threads;
  }

  /** The range of the part from {@code start} to {@code end} goes to an offset in a target. */
  private record Piece(long start, long end, PartBytes target, long offset) {}

  @Override
  public void read(@Nullable Object base, long address, long bytes) {
    own.read(base, address, bytes);
  }

  @Override
  public void readLater(PartBytes target, long bytes) {
    long first = own.position();
    if (bytes < 0 || bytes > own.length() - first) {
      throw StoredPart.tooShort(name, bytes, first);
    }
    own.seek(first + bytes);
    for (long start = first; start < first + bytes; ) {
      if (!batch.isEmpty() && !continuesBatch(start)) {
        submitBatch();
      }
      long batchStart = batch.isEmpty() ? start : batch.getFirst().start;
      long end = Math.min(first + bytes, batchStart + BATCH_BYTES);
      batch.add(new Piece(start, end, target, start - first));
      start = end;
    }
  }

  private boolean continuesBatch(long start) {
    long gap = start - batch.getLast().end;
    return gap >= 0
        && gap <= GAP_BYTES
        && start < batch.getFirst().start + BATCH_BYTES
        && batch.size() < BATCH_PIECES;
  }

  private void submitBatch() {
    List<Piece> pieces = batch;
    batch = new ArrayList<>();
    workers.submit(() -> readBatch(pieces));
    // The store does not count what its own threads read.
    ReadProgress.add(pieces.getLast().end - pieces.getFirst().start);
    awaitAtMost(mostBatches);
  }

  private void readBatch(List<Piece> pieces) {
    PartReader idle = idleReaders.poll();
    PartReader reader = idle != null ? idle : parts.open(name);
    try {
      long start = pieces.getFirst().start;
      reader.seek(start);
      reader.readLater(new Scatter(pieces), pieces.getLast().end - start);
      reader.awaitReads();
    } finally {
      idleReaders.add(reader);
    }
  }

  @Override
  public void awaitReads() {
    List<Piece> last = batch;
    batch = new ArrayList<>();
    if (!last.isEmpty()) {
      readBatch(last);
    }
    awaitAtMost(0);
  }

  private void awaitAtMost(int batches) {
    try {
      workers.awaitAtMost(batches);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public long length() {
    return own.length();
  }

  @Override
  public long position() {
    return own.position();
  }

  @Override
  public void seek(long position) {
    own.seek(position);
  }

  @Override
  public void close() {
    workers.close();
    own.close();
    for (PartReader reader = idleReaders.poll(); reader != null; reader = idleReaders.poll()) {
      reader.close();
    }
  }

  /** Hands the range of a batch, which must arrive in order, to the batch's targets. */
  private static final class Scatter implements PartBytes {
    private final List<Piece> pieces;
    private int next;

    Scatter(List<Piece> pieces) {
      this.pieces = pieces;
    }

    @Override
    public void unpack(long offset, @Nullable Object base, long address, long bytes) {
      long start = pieces.getFirst().start + offset;
      long end = start + bytes;
      for (; next < pieces.size() && pieces.get(next).start < end; next++) {
        Piece piece = pieces.get(next);
        long from = Math.max(start, piece.start);
        long to = Math.min(end, piece.end);
        piece.target.unpack(
            piece.offset + from - piece.start, base, address + from - start, to - from);
        if (to < piece.end) {
          return;
        }
      }
    }

    @Override
    public void pack(long offset, @Nullable Object base, long address, long bytes) {
      throw new UnsupportedOperationException("a batch is only read");
    }
  }
}
