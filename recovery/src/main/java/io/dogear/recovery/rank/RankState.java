package io.dogear.recovery.rank;

import io.dogear.ckpt.clock.RankClocks;
import io.dogear.ckpt.cut.StateSource;
import io.dogear.files.output.RankOutput;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.messaging.call.Call;
import io.dogear.recovery.input.RankInput;
import io.dogear.store.part.PartSink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A rank's whole state: what its {@link StateSource} saves, and how far its streams had come. */
final class RankState implements StateSource {
  private volatile StateSource program;
  private final ProgramFiles files;
  private final RankClocks clocks;
  private final @Nullable RankInput input;
  private final @Nullable RankOutput output;
  private final Runnable flush;
  private volatile long captured;
  private volatile long ended;

  RankState(
      StateSource program,
      ProgramFiles files,
      RankClocks clocks,
      @Nullable RankInput input,
      @Nullable RankOutput output,
      Runnable flush) {
    this.program = program;
    this.files = files;
    this.clocks = clocks;
    this.input = input;
    this.output = output;
    this.flush = flush;
  }

  /** Takes the program's state from another source in all later cuts. */
  void takeFrom(StateSource source) {
    program = source;
  }

  /** Whether this rank has cut for a checkpoint that is not over. */
  boolean isInCheckpoint() {
    return captured > ended;
  }

  @Override
  public void capture(long number, Call call, PartSink parts) {
    // The program's listeners may print both before and after its state is written, so the output
    // is marked in between: as the first part is made.
    AtomicBoolean marked = new AtomicBoolean();
    program.capture(
        number,
        call,
        name -> {
          if (!marked.getAndSet(true)) {
            mark(parts);
          }
          return parts.create(name);
        });
    clocks.save(parts);
    captured = number;
  }

  private void mark(PartSink parts) {
    flush.run();
    try {
      if (input != null) {
        input.mark(parts);
      }
      if (output != null) {
        output.mark(parts);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void force(long number) {
    files.force(number);
    program.force(number);
    try {
      if (output != null) {
        output.force();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void ended(long number, boolean committed) {
    program.ended(number, committed);
    files.ended(number);
    ended = number;
  }
}
