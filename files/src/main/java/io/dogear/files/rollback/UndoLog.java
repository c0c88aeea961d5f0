package io.dogear.files.rollback;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.files.format.AttemptHistory;
import io.dogear.files.format.ByteRanges;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.JournalEntry.ChildStarted;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.format.Relocation;
import io.dogear.files.format.SegmentReader;
import io.dogear.files.rollback.LoggedEntry.FileKey;
import io.dogear.files.rollback.LoggedEntry.SegmentOrigin;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** All that a job's ranks have journalled since one cut. */
final class UndoLog {
  private static final int MAX_COMMANDS = 10;

  /** Oldest first. Removals and renames that are known to have failed are left out. */
  final List<LoggedEntry> entries = new ArrayList<>();

  /** The segments in format 1, which are older than all the others. */
  final List<JournalSegment> format1 = new ArrayList<>();

  /** Where the segments keep removed files. */
  final List<Path> keptDirectories = new ArrayList<>();

  /** Whether a symbolic link that is on disk now may be one that is to be undone. */
  boolean makesSymbolicLinks;

  /** The stamps that the last rollback to this cut took, if any. */
  @Nullable JournalSegment settled;

  private final Set<FileKey> succeeded = new HashSet<>();

  private final ByteRanges childTimes = new ByteRanges();
  private final PathSet earlyNameChanges = new PathSet();

  UndoLog() {}

  /** Reads the segments of a job that is now at this location. */
  UndoLog(FileLayer disk, JobLocation location, AttemptHistory history, long cut)
      throws IOException {
    Map<JobLocation, Relocation> relocations = new HashMap<>();
    for (Map.Entry<JournalSegment, List<Path>> each :
        JournalSegment.list(disk, location.journal(), JournalSegment.JOURNAL).entrySet()) {
      JournalSegment segment = each.getKey();
      if (segment.cut() < cut || !history.isLive(segment)) {
        continue;
      }
      List<Path> files = each.getValue();
      if (files.contains(FileLayer.parent(segment.kept(0)))) {
        keptDirectories.add(FileLayer.parent(segment.kept(0)));
      }
      if (segment.cut() == cut && files.contains(segment.settled())) {
        settled = settled == null || settled.attempt() < segment.attempt() ? segment : settled;
      }
      if (files.contains(Format1Undo.log(segment))
          || files.contains(Format1Undo.incomplete(segment))) {
        format1.add(segment);
      } else if (files.contains(segment.log())) {
        SegmentReader reader = new SegmentReader(disk, segment);
        List<JournalEntry> read = reader.read();
        boolean complete = reader.isComplete();
        if (!relocations.containsKey(reader.location())) {
          relocations.put(
              reader.location(), new Relocation(disk, reader.location(), location, false));
        }
        Relocation relocation = requireNonNull(relocations.get(reader.location()));
        add(
            read,
            new SegmentOrigin(
                segment,
                relocation,
                complete,
                history.endOf(segment),
                reader.lead(),
                segment.cut() == cut));
      } else if (files.contains(segment.data()) && history.location() != null) {
        throw new DamagedDataException(segment.log() + " is gone");
      }
    }
    makesSymbolicLinks =
        !format1.isEmpty()
            || entries.stream().map(LoggedEntry::entry).anyMatch(UndoLog::placesSymbolicLink);
    if (!makesSymbolicLinks) {
      Map<SegmentOrigin, SegmentOrigin> following = new HashMap<>();
      entries.replaceAll(
          logged ->
              new LoggedEntry(
                  logged.entry(),
                  following.computeIfAbsent(logged.origin(), SegmentOrigin::followingNewLinks)));
    }
    entries.sort(comparingLong(LoggedEntry::time));
    index();
  }

  private void add(List<JournalEntry> read, SegmentOrigin origin) {
    Set<Long> failed = new HashSet<>();
    for (JournalEntry entry : read) {
      if (entry instanceof JournalEntry.Completed completed) {
        if (!completed.succeeded()) {
          failed.add(completed.begunAt());
        } else if (origin.complete()) {
          // A host that went down may have lost a change although it had reported success.
          succeeded.add(new FileKey(origin.segment(), completed.begunAt()));
        }
      }
    }
    for (JournalEntry entry : read) {
      if (!(changesName(entry) && failed.contains(entry.time()))) {
        entries.add(new LoggedEntry(entry, origin));
      }
    }
  }

  private static boolean placesSymbolicLink(JournalEntry entry) {
    return (entry instanceof JournalEntry.Created created
            && created.type() == FileType.SYMBOLIC_LINK)
        || (entry instanceof JournalEntry.Renamed renamed
            && renamed.status().type() == FileType.SYMBOLIC_LINK);
  }

  private static boolean changesName(JournalEntry entry) {
    return entry instanceof JournalEntry.Removed || entry instanceof JournalEntry.Renamed;
  }

  /** Whether a removal or a rename is known to have been made. */
  boolean hasSucceeded(LoggedEntry logged) {
    return succeeded.contains(new FileKey(logged.origin().segment(), logged.time()));
  }

  /** The times at which a child process or a native library may have written to files. */
  ByteRanges childTimes() {
    return childTimes;
  }

  /** Whether a path, or a directory above it, was removed or renamed before all ranks had cut. */
  boolean wasRenamedEarly(Path path) {
    return earlyNameChanges.covers(path);
  }

  private void index() throws IOException {
    Map<FileKey, Long> ends = new HashMap<>();
    for (LoggedEntry logged : entries.reversed()) {
      JournalSegment segment = logged.origin().segment();
      if (logged.entry() instanceof JournalEntry.ChildEnded ended) {
        ends.put(new FileKey(segment, ended.startedAt()), ended.time());
      } else if (logged.entry() instanceof ChildStarted started) {
        childTimes.add(
            logged.earliestDate(),
            ends.getOrDefault(
                new FileKey(segment, started.time()), logged.origin().lastPossibleTime()));
      } else if (logged.isEarly() && changesName(logged.entry())) {
        logged.paths().forEach(earlyNameChanges::add);
      }
    }
  }

  /** Whether a child's command line has a file's own name in it. */
  boolean isNamedInACommand(Path file) {
    Pattern word =
        Pattern.compile(
            "(?<![\\w.-])" + Pattern.quote(String.valueOf(file.getFileName())) + "(?![\\w.-])");
    return entries.stream()
        .anyMatch(
            logged ->
                logged.entry() instanceof ChildStarted started
                    && word.matcher(started.command()).find());
  }

  /** Lines that name the child processes that the job will start a second time. */
  List<String> repeatedCommands() {
    List<String> commands = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (LoggedEntry logged : entries) {
      if (logged.entry() instanceof ChildStarted started
          && !started.command().isEmpty()
          && seen.add(started.command())) {
        commands.add("a child process will run a second time: " + started.command());
      }
    }
    if (commands.size() > MAX_COMMANDS) {
      int more = commands.size() - MAX_COMMANDS;
      commands.subList(MAX_COMMANDS, commands.size()).clear();
      commands.add("more commands will run a second time: " + more);
    }
    return commands;
  }
}
