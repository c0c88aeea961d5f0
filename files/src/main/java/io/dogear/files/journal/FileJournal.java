package io.dogear.files.journal;

import io.dogear.files.format.AttemptHistory;
import io.dogear.files.format.FileInventory;
import io.dogear.files.format.FileName;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.FileUse;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.format.RestartNotes;
import io.dogear.store.disk.FailedFsyncException;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.part.PartSink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One rank's undo log, which has one segment for the time between two cuts. {@link ContentChanges},
 * {@link NameChanges} and {@link UnobservedWrites} write the entries, each before the change that
 * it describes.
 *
 * <p>If a change can't be journalled the program goes on, and the journal has a gap that no
 * rollback crosses. All methods may be called on any thread.
 */
public final class FileJournal {
  /** What is left to do once a change has been made, or has failed. */
  public interface Completion {
    Completion NONE = _ -> {};

    void complete(boolean succeeded);
  }

  interface JournalStep {
    void run() throws IOException;
  }

  final FileLayer disk;
  final JournalClock clock;
  final UsedFiles used;
  final JobLocation location;
  private final AttemptHistory history;
  private final RestartNotes notes;
  private final boolean alone;
  private final ContentChanges contents;
  private final NameChanges names;
  private final FileClaims claims;
  private final UnobservedWrites unobserved = new UnobservedWrites(this);

  /** The paths to fsync, each with the last cut that needs it fsynced. */
  private final Map<Path, Long> unsynced = new HashMap<>();

  private final Deque<OpenSegment> unsealed = new ArrayDeque<>();
  private OpenSegment segment;
  private volatile @Nullable FailedFsyncException loss;

  /** Continues the journal that the supervisor has prepared, for a job on one host. */
  public FileJournal(FileLayer disk, JobLocation location, int rank, int ranks) throws IOException {
    this(disk, location, rank, ranks, false);
  }

  /** Continues the journal that the supervisor has prepared. */
  public FileJournal(
      FileLayer disk, JobLocation location, int rank, int ranks, boolean severalHosts)
      throws IOException {
    this.disk = disk;
    this.location = location;
    this.alone = ranks == 1;

    AttemptHistory found = AttemptHistory.read(disk, location.journal());
    history = found == null ? AttemptHistory.begin(disk, "", 0) : found;
    JournalSegment first =
        new JournalSegment(location.journal(), history.resumedFrom(), history.attempt(), rank);
    notes = RestartNotes.read(disk, location.journal(), history.attempt());
    clock = new JournalClock(disk, first, notes.earliestTime(), severalHosts);
    used = new UsedFiles(disk, clock);
    contents = new ContentChanges(this);
    names = new NameChanges(this);
    claims = new FileClaims(this, alone);
    segment = new OpenSegment(disk, clock, first, location, false);
  }

  /** The history as of this attempt's start. */
  public AttemptHistory history() {
    return history;
  }

  /** What the supervisor has found out for this attempt. */
  public RestartNotes notes() {
    return notes;
  }

  public JobLocation location() {
    return location;
  }

  public UnobservedWrites unobserved() {
    return unobserved;
  }

  public ContentChanges contents() {
    return contents;
  }

  public NameChanges names() {
    return names;
  }

  public FileClaims claims() {
    return claims;
  }

  OpenSegment segment() {
    return segment;
  }

  /** Runs a step, and leaves a gap if it fails. The caller holds the journal's monitor. */
  void tryOrAddGap(FileName name, @Nullable JournalledFile file, JournalStep step) {
    try {
      if (file == null || follows(file)) {
        step.run();
      }
    } catch (IOException e) {
      lose(name, file, e);
    }
  }

  /** Whether changes to a file still get entries in the present segment. */
  boolean follows(JournalledFile file) {
    return !file.lost && file.segment == segment;
  }

  /** Leaves a gap for a step that has failed, and tries no more for its file. */
  void lose(FileName name, @Nullable JournalledFile file, IOException cause) {
    segment.addGap(name.real().toString(), cause);
    if (file != null) {
      file.lost = true;
    }
  }

  /** As {@link #tryOrAddGap(FileName, JournalledFile, JournalStep)}, for a step about a name. */
  void tryOrAddGap(FileName name, JournalStep step) {
    tryOrAddGap(name, null, step);
  }

  /** Notes that a change is missing from the journal. */
  public synchronized void addGap(String subject, IOException cause) {
    segment.addGap(subject, cause);
  }

  public synchronized void reading(FileName name) {
    if (clock.usesTickets()) {
      tryOrAddGap(name, clock::catchUp);
    }
    used.read(name);
    unobserved.reading(name);
  }

  /** Notes that the program opens a file through a symbolic link. */
  public synchronized void following(FileName link) {
    used.followed(link);
  }

  /** Whether the program has made this directory. */
  public synchronized boolean hasMade(Path directory) {
    return used.useOf(directory) == FileUse.DIRECTORY;
  }

  /** Whether the program has written the file at this path. */
  public synchronized boolean isOutput(Path path) {
    FileUse use = used.useOf(path);
    return use != null && use.isOutput();
  }

  /** Lets checkpoints no longer depend on a file, if it is an output. Returns whether it is. */
  public synchronized boolean forgetOutput(Path path) {
    boolean output = isOutput(path);
    if (output) {
      used.forget(path);
    }
    return output;
  }

  /** Notes that an output is temporary, so that a restart must not go on without it. */
  public synchronized void temporary(FileName name) {
    used.markTemporary(name.real());
  }

  /** Notes that a declared job has reached its first point. */
  public synchronized void endSetUp() {
    used.endSetUp();
  }

  /**
   * Saves what the checkpoint depends on, and begins a new segment.
   *
   * @param open the files that the saved program holds open; null for a declared job
   * @param held the mappings and locks of the saved program
   */
  public synchronized void cut(
      long number,
      @Nullable Map<Path, FileUse> open,
      Set<FileClaims.Use> held,
      List<Path> formerDirectories,
      PartSink parts)
      throws IOException {
    unobserved.collect();
    unobserved.beforeCut();
    try {
      beginSegment(number, open, held, formerDirectories, parts);
    } finally {
      unobserved.renew();
    }
  }

  private void beginSegment(
      long number,
      @Nullable Map<Path, FileUse> open,
      Set<FileClaims.Use> held,
      List<Path> formerDirectories,
      PartSink parts)
      throws IOException {
    List<FileStamp> stamps =
        used.stamp(open == null ? Map.of() : open, location.workingDirectory(), open != null);
    new FileInventory(
            history.identity(),
            history.attempt(),
            number,
            clock.latest(),
            location,
            disk.bootId(),
            open == null,
            formerDirectories,
            stamps)
        .write(parts);
    JournalSegment next =
        new JournalSegment(location.journal(), number, history.attempt(), segment.id.rank());
    claims.cut(next, stamps, held);
    for (Path path : used.changed()) {
      unsynced.put(path, number);
    }
    used.cut();
    contents.cut();
    unsealed.add(segment);
    segment = new OpenSegment(disk, clock, next, location, !alone);
  }

  /** Notes that all ranks have cut for this checkpoint, or that it has been given up. */
  public synchronized void settle(long number) throws IOException {
    while (!unsealed.isEmpty()) {
      unsealed.removeFirst().seal();
    }
    if (segment.id.cut() == number && segment.isEarly()) {
      try {
        segment.settle();
      } catch (IOException e) {
        segment.addGap("some file", e);
        throw e;
      }
    }
  }

  /** Makes all that was written before the last cut durable. The program may go on meanwhile. */
  public void fsync() throws IOException {
    Map<Path, Long> due;
    synchronized (this) {
      due = new HashMap<>(unsynced);
    }
    fsyncProgramsFiles(List.copyOf(due.keySet()));
    FailedFsyncException lost = loss;
    if (lost != null) {
      throw new IOException(
          "an earlier fsync failed (%s), so some of that file may be lost; stop the job and run it again"
              .formatted(lost.getMessage()));
    }
    synchronized (this) {
      // A later cut may have come meanwhile, and need the same path fsynced again.
      due.forEach(unsynced::remove);
    }
  }

  /** Fsyncs some of the program's paths. If that loses data, no later checkpoint may commit. */
  void fsyncProgramsFiles(List<Path> paths) throws IOException {
    try {
      disk.fsyncAllPresent(paths);
    } catch (FailedFsyncException e) {
      loss = e;
      throw e;
    }
  }

  /** Takes over a file of the checkpoint that this attempt resumes, which is now at this path. */
  public synchronized void inherit(FileStamp stamp, Path path) throws IOException {
    used.inherit(stamp, path);
  }
}
