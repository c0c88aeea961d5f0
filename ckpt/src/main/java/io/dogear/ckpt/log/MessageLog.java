package io.dogear.ckpt.log;

import io.dogear.base.encoding.Encoder;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.messaging.engine.Traffic;
import io.dogear.store.part.PartReader;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A log in a Chronicle Queue. An empty log has no part and costs nothing. */
public final class MessageLog implements TrafficLog {
  public static final String PART = "messages";

  private static final int BATCH_BYTES = 64 << 10;
  private static final long SPILL_BYTES = 8 << 20;

  private final TrafficCodec codec = new TrafficCodec();
  private final LogSpooler spooler;
  private @Nullable Encoder batch;

  /** A log that keeps its queue under this local directory until it is sealed. */
  public MessageLog(Path scratch, ServiceThreads threads) {
    this(scratch, threads, SPILL_BYTES);
  }

  MessageLog(Path scratch, ServiceThreads threads, long spillBytes) {
    this.spooler = new LogSpooler(scratch, threads, spillBytes);
  }

  /**
   * Copies an entry. Past a bound on memory, another thread writes the log to scratch space, and
   * this waits only if that thread has fallen far behind. After a failure the log lacks entries,
   * and must be discarded.
   *
   * @throws UncheckedIOException if the scratch space has failed
   */
  @Override
  public void append(Traffic traffic) {
    // Even if this fails, the batch becomes garbage. It may hold a whole large message.
    Encoder open = batch == null ? new Encoder() : batch;
    batch = null;
    codec.encode(traffic, open);
    if (open.size() >= BATCH_BYTES) {
      spooler.add(open.toBytes());
    } else {
      batch = open;
    }
  }

  /**
   * Writes the log as a part, and leaves nothing in scratch space.
   *
   * @throws UncheckedIOException if a disk has failed, or the log was discarded
   */
  @Override
  public void seal(PartSink parts) {
    spooler.finish(batch == null ? new byte[0] : batch.toBytes(), parts);
  }

  @Override
  public void discard() {
    spooler.discard();
  }

  /**
   * Reads the entries of a rank's log, in order.
   *
   * @param scratch a local directory, in which nothing is left
   * @throws io.dogear.base.failure.DamagedDataException if the log is damaged
   */
  public static void read(PartSource parts, Path scratch, Consumer<Traffic> consumer) {
    if (!parts.has(PART)) {
      return;
    }
    try (ScratchQueue copy = new ScratchQueue(scratch)) {
      long batches;
      try (PartReader part = parts.open(PART)) {
        batches = copy.load(part);
      }
      TrafficCodec codec = new TrafficCodec();
      try (BatchQueue queue = new BatchQueue(copy.directory())) {
        for (; batches > 0; batches--) {
          codec.decode(queue.next(), consumer);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot unpack the message log in " + scratch + ": " + e, e);
    }
  }
}
