package io.dogear.files.journal;

import static java.util.Objects.requireNonNull;

import io.dogear.files.format.AttemptHistory;
import io.dogear.files.format.FileInventory;
import io.dogear.files.format.FileName;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.FileUse;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.JournalSegment;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import io.dogear.store.part.PartSink;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One rank's undo log. It is told of each change before the change is made, and again afterwards.
 *
 * <p>If a change can't be journalled the program goes on, and the journal has a gap that no
 * rollback crosses. All methods may be called on any thread.
 */
public final class FileJournal {
  /** What is left to do once a change has been made, or has failed. */
  public interface Completion {
    /** Nothing is left to do. */
    Completion NONE = _ -> {};

    void complete(boolean succeeded);
  }

  /** A step that leaves a gap if it fails. */
  interface JournalStep {
    void run() throws IOException;
  }

  private record Inode(long device, long number) {
    static Inode of(FileStatus status) {
      return new Inode(status.device(), status.inode());
    }
  }

  final FileLayer disk;
  final UsedFiles used;
  private final JobLocation location;
  private final AttemptHistory history;
  private final boolean alone;
  private final UnobservedWrites loans = new UnobservedWrites(this);
  private final Map<Inode, JournalledFile> files = new HashMap<>();

  /** When each kept file lost its name. The program may still write to such a file. */
  private final Map<Inode, Long> removedAt = new HashMap<>();

  /** The paths to force, each with the last cut that needs it forced. */
  private final Map<Path, Long> unforced = new HashMap<>();

  private final Deque<OpenSegment> unsealed = new ArrayDeque<>();
  private OpenSegment segment;

  /** Continues the journal that the supervisor has prepared. */
  public FileJournal(FileLayer disk, JobLocation location, int rank, int ranks) throws IOException {
    this.disk = disk;
    this.location = location;
    this.alone = ranks == 1;
    this.used = new UsedFiles(disk);
    AttemptHistory found = AttemptHistory.read(disk, location.journal());
    history = found == null ? AttemptHistory.begin(disk, "", 0) : found;
    JournalSegment first =
        new JournalSegment(location.journal(), history.resumedFrom(), history.attempt(), rank);
    segment = new OpenSegment(disk, first, location, false);
  }

  /** The history as of this attempt's start. */
  public AttemptHistory history() {
    return history;
  }

  /** Changes that something other than the patched JDK makes. */
  public UnobservedWrites loans() {
    return loans;
  }

  /** Changes to names. */
  public NameChanges names() {
    return new NameChanges(this);
  }

  OpenSegment segment() {
    return segment;
  }

  /** Runs a step, and leaves a gap if it fails. The caller holds the journal's monitor. */
  void attempt(FileName name, @Nullable JournalledFile file, JournalStep step) {
    try {
      if (file == null || (!file.lost && file.segment == segment)) {
        step.run();
      }
    } catch (IOException e) {
      segment.addGap(name.real().toString(), e);
      if (file != null) {
        file.lost = true;
      }
    }
  }

  /** Notes that a change is missing from the journal. */
  public synchronized void addGap(String subject, IOException cause) {
    segment.addGap(subject, cause);
  }

  /** Notes that the program reads a file. */
  public synchronized void reading(FileName name) {
    used.read(name);
    loans.reading(name);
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

  /** Notes that an output is temporary, so that a restart must not go on without it. */
  public synchronized void temporary(FileName name) {
    used.markTemporary(name.real());
  }

  /** A regular file is about to be opened for writing, and perhaps created or truncated. */
  public synchronized ProgramOutput opening(FileName name, OpenMode mode) {
    ProgramOutput output = new ProgramOutput(name, mode == OpenMode.APPEND);
    use(output);
    attempt(
        name,
        null,
        () -> {
          FileStatus status = disk.status(name.real());
          output.startsEmpty = status == null || mode == OpenMode.REPLACE;
          if (status == null) {
            create(output);
          } else if (mode == OpenMode.REPLACE) {
            JournalledFile file = bind(output, status);
            attempt(name, file, () -> file.truncating(output.via, 0));
          }
        });
    return output;
  }

  private void create(ProgramOutput output) throws IOException {
    used.nameChanged(output.name);
    segment
        .log()
        .add(
            new JournalEntry.Created(
                disk.now(), segment.isEarly(), output.name, FileType.FILE, ""));
    JournalledFile file = new JournalledFile(segment, output.name);
    file.open(new FileStatus(FileType.FILE, 0, 0, 0, 0, 0, 1, 0), output.appends, disk.now());
    if (!segment.isEarly()) {
      file.markNew();
    }
    output.file = file;
  }

  /** The open has succeeded, and this path leads to the open file. */
  public synchronized void opened(ProgramOutput output, Path via) {
    output.via = via;
    JournalledFile file = output.file;
    if (output.startsEmpty) {
      use(output).shrunk(disk.now(), 0);
    }
    if (file != null && output.startsEmpty) {
      attempt(
          output.name,
          file,
          () -> {
            FileStatus status = disk.targetStatus(via);
            if (status != null) {
              files.put(Inode.of(status), file);
            }
            if (!output.appends) {
              file.truncated(0);
            } else {
              file.changed(0);
            }
          });
    }
  }

  /** An output that was open at the checkpoint, and that the restore has opened again. */
  public synchronized ProgramOutput reopened(FileName name, boolean appends, Path via) {
    ProgramOutput output = new ProgramOutput(name, appends);
    output.via = via;
    return output;
  }

  UsedFile use(ProgramOutput output) {
    if (output.precautionary) {
      return new UsedFile(output.name, FileUse.READ);
    }
    FileUse use = output.appends ? FileUse.APPENDED : FileUse.WRITTEN;
    JournalledFile file = output.file;
    // An open file may have got another name, or lost its name to another file.
    return output.nameless || (file != null && file.nameless)
        ? new UsedFile(output.name, use)
        : used.change(file == null ? output.name : file.name, use);
  }

  /** The record of a file that has this name and status. */
  JournalledFile file(FileName name, FileStatus status) {
    JournalledFile file = files.get(Inode.of(status));
    if (file == null || file.nameless || !file.name.real().equals(name.real())) {
      file = new JournalledFile(segment, name);
      files.put(Inode.of(status), file);
    }
    return file;
  }

  /** Notes that the files under a directory have other paths. */
  void renamedDirectory(FileName from, FileName to) {
    for (JournalledFile file : files.values()) {
      if (file.name.real().startsWith(from.real())) {
        file.name = to.resolve(from.real().relativize(file.name.real()));
      }
    }
  }

  /** Notes that a file has lost its name just after this time. */
  void removed(FileStatus status, boolean kept, long time) {
    JournalledFile file = files.get(Inode.of(status));
    if (file != null) {
      file.nameless = true;
    }
    if (kept) {
      removedAt.put(Inode.of(status), time);
    } else {
      files.remove(Inode.of(status));
      removedAt.remove(Inode.of(status));
    }
  }

  private JournalledFile bind(ProgramOutput output, FileStatus status) {
    JournalledFile file = file(output.name, status);
    attempt(output.name, file, () -> file.open(status, output.appends, disk.now()));
    output.file = file;
    return file;
  }

  /** The record of an open file in the present segment; null if a restart can't see the file. */
  @Nullable JournalledFile bound(ProgramOutput output) {
    if (!output.nameless && (output.file == null || output.file.segment != segment)) {
      output.file = null;
      attempt(output.name, null, () -> bindOpen(output));
    }
    return output.file;
  }

  private void bindOpen(ProgramOutput output) throws IOException {
    FileStatus status = disk.targetStatus(output.via);
    if (status == null) {
      return;
    }
    Path present =
        output.via.equals(output.name.real()) ? output.via : Path.of(disk.readLink(output.via));
    FileStatus named = disk.status(present);
    Long lostName = removedAt.get(Inode.of(status));
    if (named != null && named.isSameFile(status)) {
      if (!present.equals(output.name.real())) {
        Path home = location.workingDirectory();
        output.name =
            FileName.of(
                home, output.name.namedAbsolutely() ? present : home.relativize(present), present);
      }
      bind(output, status);
    } else if (lostName != null && files.containsKey(Inode.of(status))) {
      JournalledFile file = requireNonNull(files.get(Inode.of(status)));
      if (file.number() == 0) {
        file.open(status, false, lostName);
      }
      output.file = file;
    } else {
      output.nameless = true;
    }
  }

  /**
   * At most this many bytes are about to be written. Other threads' writes to the file wait until
   * the result has been completed.
   */
  public FileWrite writing(
      ProgramOutput output,
      FileWrite.Offsets offsets,
      long length,
      ByteBuffer @Nullable [] payload) {
    JournalledFile file;
    synchronized (this) {
      file = bound(output);
    }
    return new FileWrite(this, output, file, offsets, length, payload);
  }

  /** An open file is about to get this length. */
  public synchronized Completion resizing(ProgramOutput output, long length) {
    JournalledFile file = bound(output);
    if (file == null) {
      use(output).wrote(disk.now(), length);
      return Completion.NONE;
    }
    long[] before = {length};
    attempt(
        output.name,
        file,
        () -> {
          FileStatus status = requireNonNull(disk.targetStatus(output.via));
          before[0] = status.size();
          file.open(status, false, disk.now());
          if (length < status.size()) {
            file.truncating(output.via, length);
          } else {
            file.run(false).extending(length);
          }
        });
    return succeeded ->
        resized(output, file, succeeded && length < before[0], succeeded ? length : before[0]);
  }

  private synchronized void resized(
      ProgramOutput output, JournalledFile file, boolean shrank, long length) {
    if (shrank) {
      use(output).shrunk(disk.now(), length);
      attempt(output.name, file, () -> file.truncated(length));
    } else {
      use(output).wrote(disk.now(), length);
      attempt(output.name, file, () -> file.run(false).end(0, 0, null));
      file.changed(length);
    }
  }

  /** Notes that an output goes on at the end of a restored file, as if it had written all of it. */
  public synchronized void continueStream(ProgramOutput output, long length) {
    UsedFile file = use(output);
    file.onlyWriter = new WeakReference<>(output);
    file.streamEnd = length;
  }

  /** Notes that a declared job has reached its first point. */
  public synchronized void endSetUp() {
    used.endSetUp();
  }

  /**
   * Saves what the checkpoint depends on, and begins a new segment.
   *
   * @param open the files that the saved program holds open; null for a declared job
   */
  public synchronized void cut(
      long number, @Nullable Map<Path, FileUse> open, List<Path> formerDirectories, PartSink parts)
      throws IOException {
    loans.collect();
    loans.beforeCut();
    try {
      beginSegment(number, open, formerDirectories, parts);
    } finally {
      loans.renew();
    }
  }

  private void beginSegment(
      long number, @Nullable Map<Path, FileUse> open, List<Path> formerDirectories, PartSink parts)
      throws IOException {
    List<FileStamp> stamps =
        used.stamp(open == null ? Map.of() : open, location.workingDirectory(), open != null);
    new FileInventory(
            history.identity(),
            history.attempt(),
            number,
            location,
            disk.bootId(),
            open == null,
            formerDirectories,
            stamps)
        .write(parts);
    for (Path path : used.changed()) {
      unforced.put(path, number);
    }
    used.cut();
    files.clear();
    removedAt.clear();
    unsealed.add(segment);
    JournalSegment next =
        new JournalSegment(location.journal(), number, history.attempt(), segment.id.rank());
    segment = new OpenSegment(disk, next, location, !alone);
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
  public void force() throws IOException {
    Map<Path, Long> due;
    synchronized (this) {
      due = new HashMap<>(unforced);
    }
    for (Path path : due.keySet()) {
      FileStatus status = disk.status(path);
      if (status != null && (status.isFile() || status.isDirectory())) {
        disk.fsyncIfPresent(path);
      }
    }
    synchronized (this) {
      // A later cut may have come meanwhile, and need the same path forced again.
      due.forEach(unforced::remove);
    }
  }

  /** Takes over a file of the checkpoint that this attempt resumes, which is now at this path. */
  public synchronized void inherit(FileStamp stamp, Path path) throws IOException {
    used.inherit(stamp, path);
  }
}
