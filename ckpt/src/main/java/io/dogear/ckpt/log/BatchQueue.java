package io.dogear.ckpt.log;

import io.dogear.base.failure.DamagedDataException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Objects;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.core.shutdown.PriorityHook;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Batches of any size in a Chronicle Queue, for one thread. This is the only class that names
 * Chronicle, which is slow to start, so a job that never has a message in flight never loads it.
 */
final class BatchQueue implements AutoCloseable {
  private static final int BLOCK_BYTES = 1 << 20;

  /** Chronicle's limit is a quarter of a block. */
  private static final int EXCERPT_BYTES = 128 << 10;

  private static final int INDEX_COUNT = 256;

  static {
    // Chronicle reports its use over the network unless this is set before it loads. That must
    // hold in a JVM that was started without our options too.
    System.setProperty("chronicle.analytics.disable", "true");
    try {
      // Chronicle's classes ask for one shutdown hook as they load, and only the first request goes
      // to the JVM. Its failure there would leave the class that asked unusable.
      PriorityHook.add(0, () -> {});
    } catch (IllegalStateException shuttingDown) {
      // The program communicates from a shutdown hook. Each queue is closed without Chronicle's.
    }
  }

  private final ChronicleQueue queue;
  private @Nullable ExcerptAppender appender;
  private @Nullable ExcerptTailer tailer;

  BatchQueue(Path directory) {
    try {
      queue =
          SingleChronicleQueueBuilder.binary(directory)
              .rollCycle(RollCycles.FAST_DAILY)
              .timeProvider(() -> 0)
              .blockSize(BLOCK_BYTES)
              .indexCount(INDEX_COUNT)
              .build();
    } catch (RuntimeException | InternalError e) {
      throw scratchFailure(directory, e);
    }
  }

  /**
   * What is read here has just passed its checksum, so a failure of Chronicle is a fault of the
   * scratch disk and not damage to the checkpoint. A fault in a mapped file arrives as an
   * InternalError.
   */
  private static UncheckedIOException scratchFailure(Path directory, Throwable cause) {
    return new UncheckedIOException(
        "cannot use the message log in " + directory + ": " + cause, new IOException(cause));
  }

  /** Each excerpt holds the remaining length of its batch, and the batch's next piece. */
  void append(byte[] batch) {
    if (appender == null) {
      appender = queue.createAppender();
    }
    for (int done = 0; done < batch.length; done += EXCERPT_BYTES) {
      int offset = done;
      int left = batch.length - done;
      appender.writeBytes(
          excerpt -> excerpt.writeInt(left).write(batch, offset, Math.min(left, EXCERPT_BYTES)));
    }
  }

  /** The next batch, which must be there. */
  byte[] next() {
    byte[] batch = {};
    try {
      if (tailer == null) {
        tailer = queue.createTailer();
      }
      for (int done = 0, left = Integer.MAX_VALUE; left > EXCERPT_BYTES; ) {
        try (var document = tailer.readingDocument()) {
          if (!document.isPresent()) {
            throw new DamagedDataException("the message log is damaged: it ends too soon");
          }
          Bytes<?> excerpt = Objects.requireNonNull(document.wire()).bytes();
          left = excerpt.readInt();
          if (batch.length == 0 && left > 0) {
            batch = new byte[left];
          }
          int bytes = Math.min(left, EXCERPT_BYTES);
          if (bytes <= 0
              || left != batch.length - done
              || excerpt.read(batch, done, bytes) != bytes) {
            throw new DamagedDataException(
                "the message log is damaged: an excerpt has the wrong length");
          }
          done += bytes;
        }
      }
    } catch (RuntimeException | InternalError e) {
      throw e instanceof DamagedDataException damaged
          ? damaged
          : scratchFailure(queue.file().toPath(), e);
    }
    return batch;
  }

  @Override
  public void close() {
    queue.close();
  }
}
