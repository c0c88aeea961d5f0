package io.dogear.files.format;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Where each attempt that a journal covers began. An attempt is one launch of all ranks. Only the
 * supervisor writes the history, and writing it is what commits a rollback.
 *
 * @param identity tells this journal's checkpoints from those of other jobs
 * @param origin the other job's checkpoint that stands for cut 0, or "" for the program's start
 * @param earlierAttempts how many attempts journals before this one had in the same directory
 * @param oldestCut changes before this cut have been forgotten
 * @param host the host of the last attempt's supervisor
 * @param location where the last attempt ran; null in format 1
 * @param rollingBack whether a rollback of format 1 was interrupted
 */
public record AttemptHistory(
    String identity,
    String origin,
    int earlierAttempts,
    List<AttemptRecord> attempts,
    long oldestCut,
    String host,
    @Nullable JobLocation location,
    boolean rollingBack) {
  private static final String FILE = "history";

  /**
   * One attempt.
   *
   * @param cut the cut from which the attempt resumed
   * @param undidChanges whether files were changed to get there
   * @param endedAt when the last of its processes had ended, or 0 if no supervisor saw that
   */
  public record AttemptRecord(long cut, boolean undidChanges, long endedAt) {}

  /** A new journal, whose attempts are numbered after this many. */
  public static AttemptHistory begin(FileLayer disk, String origin, int earlierAttempts) {
    String identity = Long.toHexString(ThreadLocalRandom.current().nextLong() ^ disk.now());
    return new AttemptHistory(identity, origin, earlierAttempts, List.of(), 0, "", null, false);
  }

  /** The history in a journal's directory, or null if there is none. */
  public static @Nullable AttemptHistory read(FileLayer disk, Path directory) throws IOException {
    Path file = directory.resolve(FILE);
    byte[] bytes = disk.readAll(file);
    try {
      return bytes == null ? null : of(FileRecord.decode(bytes));
    } catch (DamagedDataException e) {
      throw new DamagedDataException(file + ": " + e.getMessage(), e);
    }
  }

  /** Reads the rows of either format. */
  public static AttemptHistory of(List<FileRecord> rows) {
    if (rows.size() < 2 || rows.getLast().kind != 'H') {
      throw new DamagedDataException("the history is cut short");
    }
    FileRecord tail = rows.getLast();
    List<AttemptRecord> attempts = new ArrayList<>();
    String host = "";
    for (FileRecord row : rows.subList(1, rows.size() - 1)) {
      attempts.add(
          new AttemptRecord(row.number(0), row.kind == 'V', row.isFormat1() ? 0 : row.number(1)));
      host = row.text(0);
    }
    return new AttemptHistory(
        tail.text(0),
        rows.getFirst().text(0),
        tail.isFormat1() ? 0 : (int) tail.number(2),
        attempts,
        tail.number(0),
        host,
        tail.text(1).isEmpty() ? null : JobLocation.read(tail, 1),
        tail.isSet(1));
  }

  public List<FileRecord> toRows() {
    List<FileRecord> rows = new ArrayList<>();
    rows.add(new FileRecord('O', List.of(origin)));
    for (AttemptRecord each : attempts) {
      rows.add(
          new FileRecord(each.undidChanges ? 'V' : 'T', List.of(host), each.cut, each.endedAt));
    }
    List<String> texts = location == null ? List.of(identity) : location.textsAfter(identity);
    rows.add(new FileRecord('H', texts, oldestCut, FileRecord.flag(rollingBack), earlierAttempts));
    return rows;
  }

  /** Replaces the history in a journal's directory. */
  public void write(FileLayer disk, Path directory) throws IOException {
    disk.publish(directory.resolve(FILE), FileRecord.encode(toRows()));
  }

  /** Deletes the history in a journal's directory, durably. */
  public static void delete(FileLayer disk, Path directory) throws IOException {
    if (disk.status(directory.resolve(FILE)) != null) {
      disk.delete(directory.resolve(FILE));
      disk.fsyncIfPresent(directory);
    }
  }

  /** This history with one more attempt. */
  public AttemptHistory resuming(
      long cut, boolean undidChanges, String newHost, JobLocation place) {
    List<AttemptRecord> all = new ArrayList<>(attempts);
    all.add(new AttemptRecord(cut, undidChanges, 0));
    return new AttemptHistory(
        identity, origin, earlierAttempts, all, oldestCut, newHost, place, false);
  }

  /** This history with the time at which the last attempt ended. */
  public AttemptHistory ending(long time) {
    List<AttemptRecord> all = new ArrayList<>(attempts);
    AttemptRecord last = all.removeLast();
    all.add(new AttemptRecord(last.cut, last.undidChanges, time));
    return new AttemptHistory(
        identity, origin, earlierAttempts, all, oldestCut, host, location, rollingBack);
  }

  /** This history without the changes before a cut. */
  public AttemptHistory forgetting(long cut) {
    long oldest = Math.max(oldestCut, cut);
    return new AttemptHistory(
        identity, origin, earlierAttempts, attempts, oldest, host, location, rollingBack);
  }

  /** The number of the last attempt, from 1. */
  public int attempt() {
    return earlierAttempts + attempts.size();
  }

  /** The cut from which the last attempt resumed. */
  public long resumedFrom() {
    return attempts.isEmpty() ? 0 : attempts.getLast().cut;
  }

  /** When the attempt of a live segment ended, or 0 if that is not known. */
  public long endOf(JournalSegment segment) {
    return attempts.get(segment.attempt() - earlierAttempts - 1).endedAt;
  }

  /** Whether a segment's changes are still in the files, and a rollback may need them. */
  public boolean isLive(JournalSegment segment) {
    if (segment.attempt() <= earlierAttempts || segment.attempt() > attempt()) {
      return false;
    }
    List<AttemptRecord> later = after(segment.attempt());
    return segment.cut() >= oldestCut
        && later.subList(0, Math.max(0, later.size() - (rollingBack ? 1 : 0))).stream()
            .allMatch(each -> each.cut > segment.cut());
  }

  private List<AttemptRecord> after(int attempt) {
    return attempts.subList(
        Math.clamp(attempt - earlierAttempts, 0, attempts.size()), attempts.size());
  }

  /**
   * The cut in this journal at which the files were as at a checkpoint. If a later attempt went
   * back to an earlier cut and had nothing to undo, the answer is that earlier cut.
   *
   * @return -1 if there is none
   */
  public long cutOf(FileInventory checkpoint) {
    if (!checkpoint.journal().equals(identity)) {
      return origin.equals(checkpoint.checkpointId()) && oldestCut == 0 ? 0 : -1;
    }
    long cut = checkpoint.number();
    for (AttemptRecord later : after(checkpoint.attempt())) {
      if (later.cut < cut) {
        if (later.undidChanges) {
          return -1;
        }
        cut = later.cut;
      }
    }
    return cut < oldestCut ? -1 : cut;
  }
}
