package io.dogear.recovery.input;

import com.grack.nanojson.JsonObject;
import io.dogear.base.jdk.PosixDescriptors;
import io.dogear.recovery.control.ControlFile;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Feeds the input to one attempt through a pipe. A chunk is written only when the pipe is empty,
 * and is consumed from the source only when it has left the pipe.
 */
final class InputFeed {
  private static final long SHORTEST_NANOS = 20_000;
  private static final long LONGEST_NANOS = 50_000_000;
  private static final long RETRY_NANOS = 500_000_000;

  /** When more is fetched from the source. */
  enum Pace {
    /** At once, which costs other readers nothing if the rank itself is the pipe's reader. */
    FREELY,
    /** Once the program has waited for input. A cluster launcher reads all that it is offered. */
    AFTER_A_REQUEST,
    /** Each time that the program waits for input. A terminal can't be peeked at. */
    ON_EACH_REQUEST
  }

  private enum Step {
    MOVED,
    WAITS_FOR_READER,
    WAITS_FOR_SOURCE,
    OVER
  }

  private final InputSource source;
  private final Pace pace;
  private final ControlFile requests;
  private final Pipe pipe = Pipe.open();
  private final FileInputStream waiting = new FileInputStream(PosixDescriptors.of(pipe.source()));
  private final ByteBuffer chunk = ByteBuffer.allocate(InputSource.CHUNK_BYTES);
  private final @Nullable RandomAccessFile counts;
  private long version;
  private long written;
  private long requestedAt = -1;

  /** Keeps the counts of an {@link InputGauge} in a file, if one is named. */
  InputFeed(InputSource source, Pace pace, ControlFile requests, @Nullable Path countsFile)
      throws IOException {
    this.source = source;
    this.pace = pace;
    this.requests = requests;
    this.counts = countsFile == null ? null : new RandomAccessFile(countsFile.toFile(), "rw");
    if (counts != null) {
      InputGauge.endChange(counts, 0, 0, false);
    }
    pipe.sink().configureBlocking(false);
  }

  /** The end of the pipe that a process is to read. */
  File readEnd() {
    return new File(InputSetup.pathOf(PosixDescriptors.of(pipe.source())));
  }

  /** Puts the first chunk into the pipe, if it has come and may be fetched. */
  void prime() throws IOException {
    Step _ = step();
  }

  void start() {
    Thread.ofPlatform().name("dogear-input").daemon().start(this::run);
  }

  private void run() {
    for (long pause = SHORTEST_NANOS; ; pause = Math.min(LONGEST_NANOS, pause + pause / 4)) {
      try {
        switch (step()) {
          case MOVED -> pause = SHORTEST_NANOS;
          case WAITS_FOR_READER -> LockSupport.parkNanos(pause);
          case WAITS_FOR_SOURCE -> source.await();
          case OVER -> {
            return;
          }
        }
      } catch (IOException e) {
        // The terminal is not ours yet, or the disk is full: neither is the end of the input.
        LockSupport.parkNanos(RETRY_NANOS);
      }
    }
  }

  private synchronized Step step() throws IOException {
    if (!pipe.sink().isOpen()) {
      return Step.OVER;
    } else if (waiting.available() > 0) {
      return Step.WAITS_FOR_READER;
    }
    source.consume(written);
    int bytes = source.read(chunk.clear(), written, false);
    if (bytes == 0) {
      if (!isWanted()) {
        return Step.WAITS_FOR_READER;
      }
      bytes = source.read(chunk, written, true);
      if (bytes == 0) {
        return Step.WAITS_FOR_SOURCE;
      }
    }
    pass(bytes < 0);
    return Step.MOVED;
  }

  private boolean isWanted() {
    long needed = pace == Pace.ON_EACH_REQUEST ? written : 0;
    if (pace != Pace.FREELY && requestedAt < needed) {
      JsonObject request = requests.poll();
      requestedAt = request == null ? requestedAt : request.getLong("position", requestedAt);
      return requestedAt >= needed;
    }
    return true;
  }

  private void pass(boolean ended) throws IOException {
    if (counts != null) {
      InputGauge.beginChange(counts, ++version);
    }
    try {
      if (ended) {
        pipe.sink().close();
      } else {
        written += pipe.sink().write(chunk.flip());
      }
    } finally {
      if (counts != null) {
        InputGauge.endChange(counts, version, written, ended);
      }
    }
  }

  /** Ends the feed when its readers are gone. What they have left unread stays in the source. */
  synchronized void close() {
    try (RandomAccessFile _ = counts;
        Pipe.SinkChannel _ = pipe.sink();
        Pipe.SourceChannel _ = pipe.source()) {
      source.consume(written - waiting.available());
    } catch (IOException e) {
      // The source's next reader then sees these bytes too.
    }
  }
}
