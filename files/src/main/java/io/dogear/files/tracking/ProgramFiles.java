package io.dogear.files.tracking;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.Obstacles;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.file.WriteFence;
import io.dogear.base.jdk.PosixDescriptors;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.files.format.FileInventory;
import io.dogear.files.format.FileName;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.FileUse;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.format.RestartNotes;
import io.dogear.files.jdk.FileDescriptors;
import io.dogear.files.jdk.IoHooks;
import io.dogear.files.jdk.IoReachability;
import io.dogear.files.journal.FileClaims;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.OpenMode;
import io.dogear.files.linking.LinkedLibraries;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.LocalFiles;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A rank's entry point to this module. It starts tracking the program's files, sockets and children
 * when that is first needed, and takes the journal through each checkpoint and resume.
 *
 * <p>Its record matters only to a job that began in format 1, whose file names are all absolute.
 * The record then holds the working directory that the job must stay in.
 */
public final class ProgramFiles implements Stateful {
  private final Path directory;
  private final int rank;
  private final int ranks;
  private final boolean severalHosts;
  private final WriteFence fence;
  private final ResourceObserver resources;
  private final Consumer<RestartRefusedException> refuse;
  private final Map<Path, FileUse> open = new HashMap<>();
  private final Set<FileClaims.Use> held = new HashSet<>();
  private final InheritedFiles inherited = new InheritedFiles();

  private @Nullable RankJournal opened;
  private @Nullable UnsavableResources unsavable;
  private volatile @Nullable FileTracker tracker;
  private @Nullable SetUpOutputs setUp;

  private @Nullable String patchFailure;
  private RestartNotes notes = RestartNotes.NONE;
  private boolean inResumedSetUp;
  private String pinnedDirectory = "";

  /** What a program that never touches a file needs only for a checkpoint. */
  private record RankJournal(JobLocation location, FileJournal journal, HostLocalFiles hostLocal) {}

  /**
   * Journals into a directory that the supervisor has prepared.
   *
   * @param resources the program's class path, whose files the program may also write
   * @param refuse ends the rank, so that the program can't catch the refusal and go on
   */
  public ProgramFiles(
      Path directory,
      int rank,
      int ranks,
      boolean severalHosts,
      WriteFence fence,
      ResourceObserver resources,
      Consumer<RestartRefusedException> refuse) {
    this.directory = directory;
    this.rank = rank;
    this.ranks = ranks;
    this.severalHosts = severalHosts;
    this.fence = fence;
    this.resources = resources;
    this.refuse = refuse;
  }

  private void readingResource(Path path) {
    FileTracker active = startTracking();
    try {
      var _ = active.opens().opening(path, OpenMode.READ);
    } catch (IOException e) {
      active.missed(path.toString(), e);
    }
  }

  /** Patches the JDK, if this class of the program's is the first that could need it. */
  public void classLoading(byte[] classFile) {
    if (tracker == null && IoReachability.canReachIo(classFile)) {
      startTracking();
    }
  }

  synchronized FileTracker startTracking() {
    FileTracker started = tracker;
    if (started == null) {
      RankJournal state = opened();
      Path home = state.location.workingDirectory();
      int attempt = state.journal.history().attempt();
      notes = state.journal.notes();
      JournalSegment own =
          new JournalSegment(directory, state.journal.history().resumedFrom(), attempt, rank);
      setUp =
          new SetUpOutputs(
              state.journal, notes, own.file(JournalSegment.JOURNAL, "set-up"), refuse);
      if (inResumedSetUp) {
        setUp.begin();
      }
      unsavable = new UnsavableResources();
      FileGuards guards =
          new FileGuards(home, notes, inherited.formerDirectories, state.journal, refuse);
      guards.checkWorkingDirectory();
      resources.reportInputsTo(this::readingResource);
      started =
          new FileTracker(
              new TrackingContext(
                  state.journal,
                  state.hostLocal,
                  unsavable,
                  new FileNames(home),
                  guards,
                  setUp,
                  resources,
                  fence));
      try {
        IoHooks.start(started, started.links, unsavable::acquired);
      } catch (IOException | RuntimeException | LinkageError e) {
        patchFailure =
            "this JVM does not let Dogear see the program's files ("
                + e
                + "); use a HotSpot JDK 25";
        state.journal.addGap("any file", new IOException(e));
      }
      tracker = started;
    }
    return started;
  }

  private synchronized RankJournal opened() {
    if (opened == null) {
      try {
        FileLayer disk = LocalFiles.INSTANCE;
        JobLocation location = JobLocation.here(directory);
        FileJournal journal = new FileJournal(disk, location, rank, ranks, severalHosts);
        String supervisor = journal.history().host();
        opened =
            new RankJournal(
                location,
                journal,
                new HostLocalFiles(!supervisor.isEmpty() && !supervisor.equals(disk.bootId())));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return opened;
  }

  /** The program's child processes, or null if none of its classes so far could start one. */
  public synchronized @Nullable ChildProcesses children() {
    return unsavable == null ? null : unsavable.children;
  }

  /** Declines if the program has native state or a child process. */
  public synchronized void beforeCut() {
    open.clear();
    held.clear();
    forgetPaths();
    if (patchFailure != null) {
      throw new CheckpointDeclinedException(patchFailure);
    }
    LinkedLibraries links = linksSoFar();
    Obstacles obstacles = new Obstacles();
    if (links != null) {
      links.obstacles().forEach(reason -> obstacles.add(new CheckpointDeclinedException(reason)));
    }
    if (unsavable != null) {
      obstacles.check(unsavable::check);
    }
    obstacles.throwIfAny();
  }

  /** The program's native libraries, which are tracked from now on. */
  public LinkedLibraries links() {
    FileTracker active = tracker;
    return (active != null ? active : startTracking()).links;
  }

  /** As {@link #links}, but null if the program can't have used any native library yet. */
  public @Nullable LinkedLibraries linksSoFar() {
    FileTracker active = tracker;
    return active == null ? null : active.links;
  }

  /**
   * Adds the open sockets and the mappings that the heap lacks. The heap is saved first, since it
   * can name the path to a socket.
   */
  public synchronized void afterHeap(Obstacles obstacles) {
    if (unsavable != null) {
      unsavable.checkSockets(obstacles);
    }
    FileTracker active = tracker;
    if (active != null) {
      obstacles.check(
          () -> {
            active.mappings.unmapDropped();
            active.mappings.locate();
            active.mappings.requireRoom(directory);
          });
    }
  }

  /** Notes that the program being saved has a file open. */
  public void holding(Path file, FileUse use) throws IOException {
    open.merge(
        file,
        opened().hostLocal.isOutOfReach(file) ? FileUse.READING_LOCALLY : use,
        (a, b) -> a == FileUse.WRITING || b == FileUse.READING ? a : b);
  }

  /** Notes that the program being saved has a shared mapping, which the JDK made at an address. */
  public void holding(MemoryMapping mapping, long address) {
    Path file = Path.of(mapping.file());
    if (!mapping.deleted()) {
      FileTracker active = tracker;
      if (!FileNames.isData(file)
          || !Files.isRegularFile(file)
          || (mapping.writable() && (active == null || !active.mappings.markSaved(address)))) {
        throw new CheckpointDeclinedException(
            "a mapping of "
                + file
                + ", which a restart can't take back; map a regular file on a shared file system, or declare the program's state");
      }
      run(_ -> holding(file, mapping.writable() ? FileUse.WRITING : FileUse.READING));
    } else if (tracker != null) {
      var _ = tracker.mappings.markSaved(address);
    }
    held.add(
        new FileClaims.Use(
            file,
            mapping.writable()
                ? FileClaims.Kind.WRITABLE_MAPPING
                : FileClaims.Kind.READ_ONLY_MAPPING));
  }

  /** Notes that the program being saved has a lock on an open file. */
  public void holdingLock(FileDescriptor file, boolean shared) {
    run(
        _ ->
            held.add(
                new FileClaims.Use(FileDescriptors.path(file), FileClaims.Kind.ofLock(shared))));
  }

  /** Notes that the restore has mapped a range of a {@link #reopened} file for writing. */
  public void remapped(FileDescriptor file, long position, long bytes, long address)
      throws IOException {
    startTracking().writes().mapped(file, position, bytes, address);
  }

  public int standardStream(FileDescriptor file) throws IOException {
    FileTracker active = tracker;
    return active == null ? -1 : active.descriptors.standardStream(file);
  }

  /** Notes that the restore has made a descriptor a duplicate of standard output or error. */
  public void reopenedStandardStream(FileDescriptor file, int stream) throws IOException {
    startTracking().reopenedStandardStream(file, stream);
  }

  /** Where a file that was open at the checkpoint is now. */
  public Path relocate(Path then) {
    return inherited.relocate(then);
  }

  /** Notes that the restore has opened a file again. The file's holder may now change files. */
  public void reopened(FileDescriptor file, Path path, int flags) throws IOException {
    FileTracker active = startTracking();
    if (!FileDescriptors.writes(flags)) {
      return;
    }
    FileStamp stamp = inherited.stampAt(path);
    active
        .opens()
        .reopened(file, stamp == null ? FileName.fixed(path) : stamp.name().at(path), flags);
    if (stamp != null
        && notes.ignored().contains(path)
        && FileDescriptors.position(file) == stamp.size()) {
      // A stream that stood at the end goes on at the end, wherever the user has left that.
      active.descriptors.seek(PosixDescriptors.numberOf(file), Files.size(path));
    }
  }

  /** Takes the cut, once the heap has been saved: later changes are undone by a restart from it. */
  public void cut(long number, PartSink parts) {
    forgetPaths();
    run(journal -> journal.cut(number, open, held, inherited.formerDirectories, parts));
  }

  /** As {@link #cut}, for a program that opens its files and reads its inputs anew at a restart. */
  public void cutUnsaved(long number, PartSink parts) {
    FileTracker active = tracker;
    if (active != null) {
      active.mappings.locate();
    }
    forgetPaths();
    run(journal -> journal.cut(number, null, Set.of(), List.of(), parts));
  }

  /**
   * Makes the files durable as of the last cut, or declines if ranks have shared a mapping or a
   * lock across the cut. All ranks must have cut for this checkpoint.
   */
  public void fsync(long number) {
    run(
        journal -> {
          journal.settle(number);
          journal.claims().check(number);
          journal.fsync();
        });
  }

  /** Notes that a checkpoint is over, whether or not it has committed. */
  public void ended(long number) {
    try {
      opened().journal.settle(number);
    } catch (IOException e) {
      // The journal has noted the gap.
    }
  }

  /** Goes on from one rank's parts of a checkpoint to which the files have been rolled back. */
  public void resume(PartSource parts) {
    FileInventory inventory = FileInventory.read(parts);
    run(journal -> inherited.add(inventory, journal, opened().location));
  }

  /** Begins the set-up of a declared job that resumes from these ranks' parts. */
  public synchronized void resumeDeclared(List<PartSource> parts) {
    for (int old = rank; old < parts.size(); old += ranks) {
      resume(parts.get(old));
    }
    inResumedSetUp = true;
    if (setUp != null) {
      setUp.begin();
    }
  }

  /** Notes that a declared job is at its first point. After a restart, all ranks must be there. */
  public void endSetUp() {
    run(
        journal -> {
          synchronized (this) {
            inResumedSetUp = false;
          }
          journal.endSetUp();
          FileTracker active = tracker;
          if (active != null) {
            active.endSetUp();
          }
        });
  }

  private void forgetPaths() {
    FileTracker active = tracker;
    if (active != null) {
      active.forgetPaths();
    }
  }

  private interface JournalAction {
    void run(FileJournal journal) throws IOException;
  }

  private void run(JournalAction action) {
    try {
      action.run(opened().journal);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String recordKind() {
    return "working-directory/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeString(pinnedDirectory);
  }

  @Override
  public void loadRecord(RecordReader in) {
    pinnedDirectory = in.readString();
    String present = Path.of("").toAbsolutePath().toString();
    if (!pinnedDirectory.isEmpty() && !pinnedDirectory.equals(present)) {
      throw new RestartRefusedException(
          "the job began on an earlier release and uses files relative to %s, but now runs in %s; start it there again"
              .formatted(pinnedDirectory, present));
    }
  }
}
