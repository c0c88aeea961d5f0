package io.dogear.files.rollback;

import static java.util.Objects.requireNonNull;

import io.dogear.files.format.AppendedBytes;
import io.dogear.files.format.ByteRanges;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.JournalEntry.Lent;
import io.dogear.files.format.JournalEntry.Opened;
import io.dogear.files.format.JournalEntry.Progress;
import io.dogear.files.format.JournalEntry.Returned;
import io.dogear.files.format.JournalEntry.Truncated;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.rollback.LoggedEntry.FileKey;
import io.dogear.store.disk.ByteSource;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether anyone but the job has written to a file since the cut.
 *
 * <p>There are two kinds of evidence. Every modification time that the file is known to have had
 * must fall into a time when the job was writing to it. And where the job wrote in one pass, the
 * bytes must have the checksum that the journal has. The checksum also vouches for a file whose
 * time has changed because the file was copied.
 */
final class ForeignWriteCheck {
  /** How long after its entry a change may have been made, if nothing says when the rank died. */
  private static final long IN_FLIGHT_NANOS = 2_000_000_000;

  /** A file server dates a write by its own clock, and only when the client sends the bytes. */
  private static final long NETWORK_SLACK_NANOS = 120_000_000_000L;

  private static final long PAGE_BYTES = 4096;

  /** Beyond this size, a file whose time is right is not read for its checksums. */
  private static final long ALWAYS_READ_BYTES = 256 << 20;

  private static final String CHANGED = "has been written to by someone else since the checkpoint";

  private enum Proof {
    CONFIRMED,
    CONTRADICTED,
    UNKNOWN
  }

  /** The modification times that writes through one opening of the file can have. */
  private record Activity(long from, long to) {}

  private final FileLayer disk;
  private final PlannedFile file;
  private final List<FileStamp> stamps;
  private final Map<FileKey, Activity> activities = new HashMap<>();
  private final Map<FileKey, Returned> returns = new HashMap<>();
  private final boolean writtenByChild;

  ForeignWriteCheck(
      FileLayer disk, PlannedFile file, List<FileStamp> stamps, ByteRanges childTimes) {
    this.disk = disk;
    this.file = file;
    this.stamps = stamps;
    for (LoggedEntry logged : file.entries) {
      if (logged.entry() instanceof Returned returned) {
        returns.put(new FileKey(logged.origin().segment(), returned.lentAt()), returned);
      }
    }
    Map<FileKey, Long> unbounded = new HashMap<>();
    for (LoggedEntry logged : file.entries) {
      Activity before = activities.get(logged.key());
      if (!logged.origin().complete()
          || (logged.entry() instanceof Lent && returnOf(logged) == null)) {
        unbounded.put(logged.key(), logged.origin().lastPossibleTime());
      }
      long to = Math.max(lastEffectOf(logged), unbounded.getOrDefault(logged.key(), 0L));
      activities.put(
          logged.key(), new Activity(before == null ? logged.earliestDate() : before.from, to));
    }
    // A program often makes or empties a file for a child process or a native library to fill.
    long modified = file.status == null ? 0 : file.status.modified();
    writtenByChild =
        (file.isCreated() || emptiedAt() > 0)
            && childTimes.covers(modified, modified + 1)
            && !any(entry -> entry instanceof Opened opened && opened.appends());
  }

  private static long lastEffectOf(LoggedEntry logged) {
    boolean over =
        switch (logged.entry()) {
          case Progress progress -> progress.pending().equals(AppendedBytes.NONE);
          case Returned _ -> true;
          default -> false;
        };
    long endedAt = logged.origin().endedAt();
    return over ? logged.time() : endedAt == 0 ? logged.time() + IN_FLIGHT_NANOS : endedAt;
  }

  /** How a loan ended, or null if it had not. */
  @Nullable Returned returnOf(LoggedEntry loan) {
    return returns.get(new FileKey(loan.origin().segment(), loan.time()));
  }

  private boolean any(Predicate<JournalEntry> test) {
    return file.entries.stream().map(LoggedEntry::entry).anyMatch(test);
  }

  private long lead() {
    return file.entries.stream().mapToLong(logged -> logged.origin().lead()).max().orElse(0);
  }

  private boolean isComplete() {
    return file.entries.stream().allMatch(logged -> logged.origin().complete());
  }

  /** Whether the file is as the job first saw it, because no change that it journalled was made. */
  boolean isUntouched(FileStatus origin) {
    FileStatus now = requireNonNull(file.status);
    return now.size() == origin.size()
        && now.modified() == origin.modified()
        && isComplete()
        && !any(
            entry ->
                entry instanceof Progress
                    // Neither a store into a mapping nor a write within one tick need change the
                    // time.
                    || (entry instanceof Lent lent
                        && (lent.mapped()
                            || lent.time() - origin.modified()
                                < FileLayer.CLOCK_TICK_NANOS + lead())));
  }

  /** Whether the job has changed the contents by appending alone. */
  boolean onlyAppended() {
    boolean complete = isComplete();
    return !writtenByChild
        && !any(
            entry ->
                switch (entry) {
                  case Opened opened -> !complete && !opened.appends();
                  case JournalEntry.Copied _, Truncated _ -> true;
                  case Lent lent -> !lent.appends();
                  case Progress progress ->
                      !progress.has(Progress.APPENDS)
                          && (progress.highestEnd() > 0
                              || !progress.pending().equals(AppendedBytes.NONE));
                  default -> false;
                });
  }

  private long slack() throws IOException {
    return clockSlack(disk, requireNonNull(file.path));
  }

  /** By how much a file's modification time may be later than the write that has set it. */
  static long clockSlack(FileLayer disk, Path file) throws IOException {
    return disk.isLocal(FileLayer.parent(file)) ? 0 : NETWORK_SLACK_NANOS;
  }

  /** Whether the file's present modification time is from when the job was writing to it. */
  boolean isQuiet() throws IOException {
    long modified = requireNonNull(file.status).modified();
    long slack = slack();
    return writtenByChild
        || any(entry -> entry instanceof JournalEntry.AttributesSet set && set.times())
        || stamps.stream().anyMatch(stamp -> stamp.modified() == modified)
        || any(
            entry ->
                entry instanceof Opened opened
                    && opened.status().modified() == modified
                    && opened.time() == file.entries.getFirst().time())
        || (modified + slack + FileLayer.CLOCK_TICK_NANOS + lead() >= file.entries.getFirst().time()
            && activities.values().stream().anyMatch(activity -> modified - slack <= activity.to));
  }

  /**
   * Whether an append of the job's may have broken off at this offset, with no bytes of anyone
   * else's before that.
   *
   * <p>On a network disk the file's time can't show that, as another job may append within the
   * slack. But a kernel breaks a write off only at the end of a page. The ends of quick appends are
   * not recorded, so a run of those may have broken off anywhere.
   */
  boolean mayHaveBrokenOffAt(long end) throws IOException {
    return isQuietSinceLastEntry()
        && (slack() == 0
            || end % PAGE_BYTES == 0
            || any(entry -> entry instanceof Progress progress && progress.has(Progress.UNSYNCED)));
  }

  /** Whether the file has not changed since just after the job's last entry about it. */
  private boolean isQuietSinceLastEntry() throws IOException {
    long modified = requireNonNull(file.status).modified();
    return modified - slack() <= file.entries.getLast().time() + IN_FLIGHT_NANOS
        || (isComplete() && isQuiet());
  }

  /** Judges by times alone, and returns what speaks against the file, or null. */
  @Nullable String checkTimes() throws IOException {
    return isQuiet()
        ? null
        : "was last modified at a time when the job was not writing to it, so someone else may have"
            + " changed it (if you copied the file, keep its time with cp -a)";
  }

  /**
   * Judges a file whose planned contents are known, and returns what speaks against it, or null.
   *
   * @param lateWriter whether a rank wrote to the file before its cut but after another rank's
   */
  @Nullable String check(boolean lateWriter) throws IOException {
    if (writtenByChild) {
      return null;
    }
    boolean quiet = isQuiet();
    Proof proof =
        lateWriter || !isComplete() || (quiet && file.size() > ALWAYS_READ_BYTES)
            ? Proof.UNKNOWN
            : prove();
    if (proof == Proof.UNKNOWN && (hasOutgrownTheJob() || wasChangedMeanwhile())) {
      return CHANGED;
    }
    return proof == Proof.CONTRADICTED
        ? CHANGED
        : proof == Proof.CONFIRMED && isFullyChecked() ? null : checkTimes();
  }

  /**
   * Whether the bytes that the rollback leaves alone are covered by a checksum, or don't matter.
   */
  private boolean isFullyChecked() {
    return stamps.isEmpty()
        || (file.entries.stream().noneMatch(LoggedEntry::isEarly)
            && stamps.stream().allMatch(stamp -> stamp.contents().whole()));
  }

  private boolean hasOutgrownTheJob() {
    long longest = stamps.stream().mapToLong(FileStamp::size).max().orElse(0);
    for (LoggedEntry logged : file.entries) {
      long length =
          switch (logged.entry()) {
            case Opened opened -> opened.status().size();
            case Progress progress
                when progress.has(Progress.APPENDS) && progress.pending().length() > 0 ->
                Long.MAX_VALUE;
            case Progress progress -> Math.max(progress.highestEnd(), progress.pending().to());
            case JournalEntry.Appended appended ->
                appended.certain() ? appended.bytes().to() : Long.MAX_VALUE;
            case Lent _ -> Long.MAX_VALUE;
            // The last truncation may not have been made, and then the file is as long as before.
            default -> 0;
          };
      longest = Math.max(longest, logged.origin().complete() ? length : Long.MAX_VALUE);
    }
    return file.size() > longest;
  }

  /** Whether a rank saw a modification time that none of the job's writes explains. */
  private boolean wasChangedMeanwhile() throws IOException {
    if (slack() > 0
        || any(entry -> entry instanceof JournalEntry.AttributesSet set && set.times())) {
      return false;
    }
    long since = file.entries.getFirst().time();
    for (LoggedEntry logged : file.entries) {
      if (logged.entry() instanceof Truncated truncated && truncated.length() == 0) {
        // The program itself has destroyed whatever others wrote before this.
        since = truncated.time();
      }
    }
    for (FileStamp stamp : stamps) {
      // On several hosts, the time of a change only orders the change, and may be long before it.
      long changedAt = stamp.activity().changedAt();
      since = Math.max(since, changedAt == 0 ? 0 : Math.max(changedAt, stamp.modified()));
    }
    for (LoggedEntry logged : file.entries) {
      List<Long> seen =
          switch (logged.entry()) {
            case Opened opened when logged.rank() != JournalSegment.ROLLBACK ->
                List.of(opened.status().modified());
            case Progress progress -> List.of(progress.othersFirst(), progress.othersLast());
            default -> List.of();
          };
      for (long time : seen) {
        if (time > since && !isExplained(time, logged.key())) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean isExplained(long time, FileKey witness) {
    for (Map.Entry<FileKey, Activity> each : activities.entrySet()) {
      if (!each.getKey().equals(witness)
          && time >= each.getValue().from
          && time <= each.getValue().to) {
        return true;
      }
    }
    return any(entry -> entry instanceof Lent);
  }

  /**
   * When the job last emptied the file: 0 if never, and -1 if the last truncation left bytes or may
   * not have been made.
   */
  private long emptiedAt() {
    long emptiedAt = 0;
    for (LoggedEntry logged : file.entries) {
      if (logged.entry() instanceof Truncated truncated) {
        boolean made =
            file.entries.stream()
                .anyMatch(
                    later ->
                        later.time() > logged.time()
                            && later.entry() instanceof Progress
                            && later.key().equals(logged.key()));
        emptiedAt = truncated.length() == 0 && made ? logged.time() : -1;
      }
    }
    return emptiedAt;
  }

  /** Compares the file with the checksums of the writes since the last truncation. */
  private Proof prove() throws IOException {
    long emptiedAt = emptiedAt();
    Set<AppendedBytes> runs = new LinkedHashSet<>();
    ByteRanges own = new ByteRanges();
    ByteRanges inFlight = new ByteRanges();
    for (LoggedEntry logged : file.entries) {
      AppendedBytes run = AppendFinder.certainBytes(logged);
      boolean unknown = emptiedAt < 0;
      switch (logged.entry()) {
        case Lent _ -> unknown |= returnOf(logged) == null;
        case Returned _ -> unknown |= logged.time() > emptiedAt;
        case JournalEntry.Appended appended ->
            unknown |= !appended.certain() && logged.time() > emptiedAt;
        case Progress progress
            when logged.time() > emptiedAt || progress.pending().length() > 0 -> {
          run = progress.run();
          unknown |=
              progress.has(Progress.SCATTERED)
                  || (run.length() > 0 && progress.since() < emptiedAt);
          long to = progress.has(Progress.APPENDS) ? Long.MAX_VALUE : progress.pending().to();
          inFlight.add(progress.pending().from(), progress.pending().length() == 0 ? 0 : to);
        }
        default -> {}
      }
      boolean counts = run.length() > 0 && logged.time() > emptiedAt && runs.add(run);
      if (unknown || (counts && own.overlaps(run.from(), run.to()))) {
        return Proof.UNKNOWN;
      }
      own.add(run.from(), counts ? run.to() : 0);
    }
    if (runs.stream().anyMatch(run -> inFlight.overlaps(run.from(), run.to()))) {
      return Proof.UNKNOWN;
    }
    inFlight.list().forEach(range -> own.add(range.from(), range.to()));
    Proof proof = compare(runs, own);
    // A write that was under way has no checksum, so only the file's time can vouch for it.
    return proof == Proof.CONFIRMED && !inFlight.isEmpty() ? Proof.UNKNOWN : proof;
  }

  private Proof compare(Set<AppendedBytes> runs, ByteRanges own) throws IOException {
    try (ReadableFile now = disk.openToRead(requireNonNull(file.path));
        ByteSource planned = file.content.open(disk);
        ByteSource zeros = new FileContent().open(disk)) {
      ByteSearch search = new ByteSearch(now, file.size());
      for (AppendedBytes run : runs) {
        if (!search.isAt(run, run.from())) {
          // Ranks that truncate one file at once destroy each other's bytes in an unknown order.
          long ranks =
              file.entries.stream()
                  .filter(logged -> logged.entry() instanceof Progress)
                  .map(LoggedEntry::rank)
                  .distinct()
                  .count();
          return ranks == 1 ? Proof.CONTRADICTED : Proof.UNKNOWN;
        }
      }
      for (ByteRanges.ByteRange range : file.destroyed().list()) {
        for (ByteRanges.ByteRange rest : own.gaps(range.from(), range.to())) {
          if (!now.matchesEither(rest.from(), rest.to(), planned, zeros)) {
            return Proof.CONTRADICTED;
          }
        }
      }
      return Proof.CONFIRMED;
    }
  }
}
