package io.dogear.files.journal;

import io.dogear.files.format.AppendedBytes;
import io.dogear.files.format.FileName;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.FileStamp.RankActivity;
import io.dogear.files.format.FileUse;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A path that the program has used, and what the next checkpoint is to say about it. */
final class UsedFile {
  private static final int MAX_MARKS = 64;

  FileName name;
  FileUse use;
  boolean temporary;

  /** As {@link RankActivity#usageFlags}, without the flag that depends on the file being open. */
  int usageFlags;

  /**
   * The only output through which the file has been written from front to back, if there is one.
   */
  @Nullable WeakReference<ProgramOutput> onlyWriter;

  /** Where that output's next write must go; -1 once the file has been written in another way. */
  long streamEnd;

  AppendedBytes lastAppend = AppendedBytes.NONE;

  /** The stamp of the last cut, whose checksum serves again if the file has not changed. */
  @Nullable FileStamp stamp;

  /** When the rank last opened the file to read it; 0 if never, and 1 in an earlier attempt. */
  long readAt;

  private long changedAt;
  private long shrunkAt;

  /** The latest mark, or 0 for its time if there is none. Most files never have a second. */
  private long markTime;

  private long markEnd;

  /** The marks before the latest. Later marks have lower ends. */
  private @Nullable List<FileStamp.HighWaterMark> earlierMarks;

  UsedFile(FileName name, FileUse use) {
    this.name = name;
    this.use = use;
  }

  /** Whether the rank has changed the path since its last cut. */
  boolean isChanged() {
    return changedAt != 0;
  }

  void changed(long time) {
    changedAt = time;
  }

  void shrunk(long time, long length) {
    shrunkAt = time;
    clearMarks();
    lastAppend = AppendedBytes.NONE;
    wrote(time, length);
  }

  void wrote(long time, long end) {
    changedAt = time;
    if (markTime != 0 && markEnd > end) {
      earlierMarks = earlierMarks == null ? new ArrayList<>() : earlierMarks;
      if (earlierMarks.size() == MAX_MARKS - 1) {
        markTime = time;
        return;
      }
      earlierMarks.add(new FileStamp.HighWaterMark(markTime, markEnd));
    }
    while (earlierMarks != null && !earlierMarks.isEmpty() && earlierMarks.getLast().end() <= end) {
      earlierMarks.removeLast();
    }
    markTime = time;
    markEnd = end;
  }

  private void clearMarks() {
    markTime = 0;
    earlierMarks = null;
  }

  /** Notes through which output, and where, a write has gone. No stream goes on from end -1. */
  void wroteThrough(ProgramOutput output, long from, long to) {
    onlyWriter = onlyWriter == null ? new WeakReference<>(output) : onlyWriter;
    streamEnd = !output.appends && onlyWriter.refersTo(output) && from == streamEnd ? to : -1;
  }

  /** The output that has written the whole file so far in one pass, or null. */
  @Nullable ProgramOutput stream() {
    return onlyWriter == null || streamEnd < 0 ? null : onlyWriter.get();
  }

  RankActivity activity(int moreFlags) {
    List<FileStamp.HighWaterMark> marks =
        new ArrayList<>(earlierMarks == null ? List.of() : earlierMarks);
    if (markTime != 0) {
      marks.add(new FileStamp.HighWaterMark(markTime, markEnd));
    }
    return new RankActivity(
        changedAt, shrunkAt, usageFlags | moreFlags, lastAppend, List.copyOf(marks));
  }

  /** Begins the time after a cut. */
  void cut() {
    changedAt = 0;
    shrunkAt = 0;
    clearMarks();
  }
}
