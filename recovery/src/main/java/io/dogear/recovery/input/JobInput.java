package io.dogear.recovery.input;

import com.grack.nanojson.JsonObject;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.SignalHandlers;
import io.dogear.ckpt.declared.saved.DeclaredCatalog;
import io.dogear.image.environment.InputPrefix;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives the supervisor's standard input to one attempt after another, to each from its first byte.
 * What the program does not read is left for the command that comes after {@code dogear run}.
 */
public final class JobInput {
  /** How long a resume waits for a pipe that neither gives the expected bytes nor ends. */
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private enum Comparison {
    SAME,
    OTHER,
    /** No input was given: a terminal, {@code /dev/null}, or a pipe that is empty or silent. */
    ABSENT
  }

  private final Path scratch;
  private final boolean local;
  private final InputKind kind = InputKind.ofThisProcess();
  private @Nullable InputSource source;
  private @Nullable InputFeed feed;
  private boolean absent;

  /**
   * Takes this process's standard input.
   *
   * @param scratch a local directory that is there while an attempt runs
   * @param local whether the process that is started is rank 0 itself, and not a cluster launcher
   */
  public JobInput(Path scratch, boolean local) {
    this.scratch = scratch;
    this.local = local;
  }

  private InputSource source() throws IOException {
    if (source == null) {
      source =
          kind == InputKind.FILE
              ? new FileSource()
              : new StreamSource(kind, scratch.resolveSibling(scratch.getFileName() + "-input"));
    }
    return source;
  }

  /**
   * Compares the input with what the program had read at a checkpoint.
   *
   * @param named whether the user chose the checkpoint, which lets declared state take other input
   * @return lines for the user, if the job resumes without that same input
   * @throws RestartRefusedException if the input is another
   */
  public List<String> check(Checkpoint checkpoint, boolean named) throws IOException {
    InputMark mark = InputMark.read(checkpoint.parts(0));
    InputPrefix read = mark.read();
    Comparison found = read.isUntouched() ? Comparison.SAME : compare(read);
    absent = found == Comparison.ABSENT && read.length() > 0;
    if (found != Comparison.OTHER && !absent) {
      return List.of();
    }
    boolean declared = DeclaredCatalog.isIn(checkpoint.parts(0));
    String what =
        "the %s that rank 0 had read at checkpoint %d"
            .formatted(Units.count(read.length(), "byte"), checkpoint.number());
    // Only System.in can stop a program that reads on in an input that is not there.
    if (absent && (declared || mark.offset() == 0 || read.ended())) {
      return List.of(
          "standard input does not supply " + what + "; the job goes on with what it had read");
    }
    String fault = "standard input " + (read.ended() ? "is not " : "does not start with ") + what;
    if (declared && named) {
      return List.of(fault);
    }
    throw new RestartRefusedException(
        fault
            + ". Give the same input to resume it; for a new job use another --dir, or --fresh"
            + (declared ? ". To go on with this input, add --from " + checkpoint.number() : ""));
  }

  private Comparison compare(InputPrefix expected) throws IOException {
    ByteBuffer chunk = ByteBuffer.allocate(InputSource.CHUNK_BYTES);
    InputPrefix seen = InputPrefix.EMPTY;
    while (seen.length() < expected.length()) {
      chunk.clear().limit((int) Math.min(chunk.capacity(), expected.length() - seen.length()));
      int bytes = read(chunk, seen.length());
      if (bytes <= 0) {
        boolean given = kind == InputKind.FILE || (seen.length() > 0 && bytes < 0);
        return given ? Comparison.OTHER : Comparison.ABSENT;
      }
      seen = seen.plus(chunk.array(), 0, bytes);
    }
    boolean same =
        seen.hash() == expected.hash()
            && !(expected.ended() && read(chunk.clear(), seen.length()) > 0);
    return same ? Comparison.SAME : Comparison.OTHER;
  }

  /** Gives 0 if nothing comes in time. Nobody is expected to type the input again. */
  private int read(ByteBuffer chunk, long position) throws IOException {
    if (kind == InputKind.NOTHING) {
      return -1;
    }
    boolean fetch = kind != InputKind.DEVICE;
    long start = System.nanoTime();
    int bytes;
    while ((bytes = source().read(chunk, position, fetch)) == 0
        && fetch
        && !absent
        && System.nanoTime() - start < TIMEOUT.toNanos()) {
      source().await();
    }
    return bytes;
  }

  /** Starts the process of an attempt that reads the input. */
  public Process start(ProcessBuilder builder, AttemptFiles files) throws IOException {
    attemptEnded();
    if (kind == InputKind.NOTHING) {
      new InputSetup(absent, false, null, null).write(files);
      return builder.redirectInput(new File("/dev/null")).start();
    }
    InputSource.Content content = source().content();
    if (kind == InputKind.FILE && content.offset() == 0 && Files.isReadable(InputKind.PATH)) {
      new InputSetup(absent, true, local ? content : null, null).write(files);
      return builder.redirectInput(InputKind.PATH.toFile()).start();
    }
    InputFeed.Pace pace = pace();
    if (pace != InputFeed.Pace.FREELY) {
      InputSetup.requests(files).create(new JsonObject());
    }
    // A job in the background then fails to read its terminal, rather than being stopped for it.
    SignalHandlers.ignore("TTIN");
    Path counts = local ? scratch.resolve("input-counts") : null;
    InputFeed started = new InputFeed(source(), pace, InputSetup.requests(files), counts);
    feed = started;
    File pipe = started.readEnd();
    InputGauge gauge = counts == null ? null : new InputGauge(counts.toString(), pipe.getPath());
    boolean waiting = source().hasBegun();
    new InputSetup(absent, waiting, local ? content : null, gauge).write(files);
    if (waiting) {
      // A program may ask once what is available, to learn whether it was given any input.
      started.prime();
    }
    Process process = builder.redirectInput(pipe).start();
    started.start();
    return process;
  }

  private InputFeed.Pace pace() {
    if (kind == InputKind.DEVICE) {
      return InputFeed.Pace.ON_EACH_REQUEST;
    }
    return local || kind == InputKind.FILE ? InputFeed.Pace.FREELY : InputFeed.Pace.AFTER_A_REQUEST;
  }

  /** Stops feeding the process that was started last. */
  public void attemptEnded() {
    if (feed != null) {
      feed.close();
      feed = null;
    }
  }
}
