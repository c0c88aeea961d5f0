package io.dogear.files.journal;

import io.dogear.files.format.AppendedBytes;
import io.dogear.files.format.ByteRanges.ByteRange;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One write to a file, from just before the system call until just after it. A small write is so
 * quick that this class catches its own failures, and makes no lambdas for {@link
 * FileJournal#tryOrAddGap}.
 */
public final class FileWrite {
  /** Where a write goes. */
  public interface Offsets {
    /** Before a write at a position, that position. After an append, the offset of its end. */
    long get() throws IOException;
  }

  private final FileJournal journal;
  private final ProgramOutput output;
  private final @Nullable JournalledFile file;
  private final Offsets offsets;
  private final ByteBuffer @Nullable [] payload;

  /** If not null, only these parts of the range are written. */
  private final @Nullable List<ByteRange> pieces;

  private @Nullable WriteRun run;
  private long from;

  FileWrite(
      FileJournal journal,
      ProgramOutput output,
      @Nullable JournalledFile file,
      Offsets offsets,
      long length,
      ByteBuffer @Nullable [] payload,
      @Nullable List<ByteRange> pieces) {
    this.pieces = pieces;
    this.journal = journal;
    this.output = output;
    this.file = file;
    this.offsets = offsets;
    this.payload = payload;
    if (file != null) {
      file.writeLock.lock();
    }
    try {
      synchronized (journal) {
        begin(length);
      }
    } catch (RuntimeException | Error e) {
      unlock();
      throw e;
    }
  }

  private void unlock() {
    if (file != null) {
      file.writeLock.unlock();
    }
  }

  private void begin(long length) {
    try {
      from = output.appends ? (file == null ? 0 : file.lengthLeft()) : offsets.get();
      if (!output.appends && from != output.end) {
        // Another rank may have truncated the file, and this write must be ordered after that.
        journal.clock.catchUp();
      }
      if (file != null) {
        journal.claims().writing(file.name, output.appends);
      }
    } catch (IOException e) {
      journal.lose(output.name, null, e);
      return;
    }
    if (file != null && journal.follows(file)) {
      try {
        journalWrite(file, length);
      } catch (IOException e) {
        journal.lose(output.name, file, e);
      }
    }
  }

  private void journalWrite(JournalledFile target, long length) throws IOException {
    WriteRun writes = target.run(output.appends);
    long now = journal.clock.now();
    target.lookForOthers(output.via, writes);
    long bytes = Math.min(length, Long.MAX_VALUE - 1 - from);
    if (!output.appends && !target.isPreserved(from, from + bytes)) {
      target.preserve(
          output.via, pieces != null ? pieces : List.of(new ByteRange(from, from + bytes)));
      now = journal.clock.now();
    }
    writes.begin(now, from, bytes, payload);
    run = writes;
  }

  /** Notes how many bytes were written, or with a negative number that the call threw. */
  public void complete(long written) {
    try {
      synchronized (journal) {
        end(written);
      }
    } finally {
      unlock();
    }
  }

  /** The next checkpoint must know how far the rank has written, even if the journal does not. */
  private void end(long written) {
    long start;
    try {
      start = output.appends && written > 0 ? offsets.get() - written : from;
    } catch (IOException e) {
      journal.lose(output.name, null, e);
      return;
    }
    if (start != from) {
      journal.tryOrAddGap(output.name, journal.clock::catchUp);
    }
    long now = journal.clock.now();
    UsedFile used = journal.contents().use(output, journal.clock.orderAt(now));
    output.end = written > 0 && pieces == null ? start + written : -1;
    used.lastAppend = AppendedBytes.NONE;
    if (written > 0) {
      used.wrote(journal.clock.orderAt(now), start + written);
      used.wroteThrough(output, start, output.end);
    }
    WriteRun writes = run;
    if (file != null && writes != null && journal.follows(file)) {
      try {
        if (written < 0) {
          writes.fail();
        } else {
          writes.end(now, start, written, payload);
        }
        used.lastAppend = output.appends ? writes.run() : AppendedBytes.NONE;
        file.changed(Math.max(file.lengthLeft(), written > 0 ? start + written : 0));
      } catch (IOException e) {
        journal.lose(output.name, file, e);
      }
    }
  }
}
