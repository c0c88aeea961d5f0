package io.dogear.ckpt.files;

import static java.util.Objects.requireNonNull;

import io.dogear.ckpt.Declined;
import io.dogear.ckpt.Refused;
import io.dogear.ckpt.files.disk.FileLayer;
import io.dogear.ckpt.files.disk.FileStatus;
import io.dogear.ckpt.files.disk.LocalFiles;
import io.dogear.ckpt.files.format.FileName;
import io.dogear.ckpt.files.format.Fingerprint;
import io.dogear.ckpt.files.format.Inventory;
import io.dogear.ckpt.files.format.JobLocation;
import io.dogear.ckpt.files.format.Relocation;
import io.dogear.ckpt.files.format.RestartNotes;
import io.dogear.ckpt.files.format.Segment;
import io.dogear.ckpt.files.format.Stamp;
import io.dogear.ckpt.files.format.Use;
import io.dogear.ckpt.files.journal.Journal;
import io.dogear.ckpt.files.journal.OpenMode;
import io.dogear.ckpt.files.watch.Reach;
import io.dogear.ckpt.files.watch.Watch;
import io.dogear.ckpt.heap.adapter.Adapter;
import io.dogear.ckpt.loader.Resources;
import io.dogear.ckpt.part.PartSink;
import io.dogear.ckpt.part.PartSource;
import io.dogear.messaging.state.RecordReader;
import io.dogear.messaging.state.RecordWriter;
import io.dogear.messaging.state.Stateful;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One rank's files, sockets and children.
 *
 * <p>Its record matters only to a job that began in format 1, whose file names are all absolute.
 * The record then holds the working directory that the job must stay in.
 */
public final class ProgramFiles implements Stateful {
  private final Path directory;
  private final int rank;
  private final int ranks;
  private final Consumer<Refused> refuse;
  private final Map<Path, Use> open = new HashMap<>();
  private final List<Path> formerDirectories = new CopyOnWriteArrayList<>();

  /** The names of the files that were open at the checkpoint, by the paths that they had then. */
  private final Map<Path, FileName> reopening = new HashMap<>();

  private final Map<Path, Stamp> reopened = new HashMap<>();
  private @Nullable RankJournal opened;
  private @Nullable Unsavable unsavable;
  private volatile @Nullable Tracker tracker;
  private @Nullable SetUpOutputs setUp;
  private @Nullable Resources resources;
  private @Nullable String blind;
  private RestartNotes notes = RestartNotes.NONE;
  private boolean inResumedSetUp;
  private String pinnedDirectory = "";

  /** What a program that never touches a file needs only for a checkpoint. */
  private record RankJournal(JobLocation location, Journal journal, Hosts hosts) {}

  /**
   * Journals into a directory that the supervisor has prepared.
   *
   * @param refuse ends the rank, so that the program can't catch the refusal and go on
   */
  public ProgramFiles(Path directory, int rank, int ranks, Consumer<Refused> refuse) {
    this.directory = directory;
    this.rank = rank;
    this.ranks = ranks;
    this.refuse = refuse;
  }

  /**
   * Connects the program's resources to its files, before any of its classes loads.
   *
   * @param list where this rank lists the resources that it changes
   */
  public synchronized void follow(Resources programs, Path list) {
    resources = programs;
    programs.written().shareThrough(list.toFile());
  }

  private void readingResource(Path path) {
    Tracker watching = watch();
    try {
      var _ = watching.opening(path, OpenMode.READ);
    } catch (IOException e) {
      watching.missed(path.toString(), e);
    }
  }

  /** Starts to watch the JDK, if this class of the program's is the first that could need it. */
  public void classLoading(byte[] classFile) {
    if (tracker == null && Reach.isOutside(classFile)) {
      watch();
    }
  }

  synchronized Tracker watch() {
    Tracker started = tracker;
    if (started == null) {
      RankJournal state = opened();
      Path home = state.location.workingDirectory();
      int attempt = state.journal.history().attempt();
      try {
        notes = RestartNotes.read(LocalFiles.INSTANCE, directory, attempt);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      Segment own = new Segment(directory, state.journal.history().resumedFrom(), attempt, rank);
      setUp = new SetUpOutputs(state.journal, notes, own.file(Segment.JOURNAL, "set-up"), refuse);
      if (inResumedSetUp) {
        setUp.begin();
      }
      unsavable = new Unsavable();
      FileGuards guards = new FileGuards(home, notes, formerDirectories, state.journal, refuse);
      ResourceObserver changes = _ -> {};
      if (resources != null) {
        changes = resources::changing;
        resources.reportInputsTo(this::readingResource);
      }
      started =
          new Tracker(
              state.journal, state.hosts, unsavable, new FileNames(home), guards, setUp, changes);
      try {
        Watch.start(started);
      } catch (IOException | RuntimeException | LinkageError e) {
        blind =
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
        Journal journal = new Journal(disk, location, rank, ranks);
        String supervisor = journal.history().host();
        opened =
            new RankJournal(
                location,
                journal,
                new Hosts(!supervisor.isEmpty() && !supervisor.equals(disk.host())));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return opened;
  }

  /** Declines if the program has native state, a child process or a writable mapping. */
  public synchronized void beforeCut() {
    open.clear();
    if (blind != null) {
      throw new Declined(blind);
    }
    if (unsavable != null) {
      unsavable.check();
    }
  }

  /** Declines an open socket. The heap goes first, as it knows the path to one that it reaches. */
  public synchronized void afterHeap() {
    if (unsavable != null) {
      unsavable.checkSockets();
    }
  }

  /** The adapters for one checkpoint or restore. */
  public List<Adapter> adapters() {
    return List.of(
        new DescriptorAdapter(this),
        new StreamAdapter(),
        new ChannelAdapter(),
        new MappedBufferAdapter(this));
  }

  /** Notes that the program being saved has a file open. */
  void holding(Path file, Use use) throws IOException {
    open.merge(
        file,
        opened().hosts.isOutOfReach(file) ? Use.READING_LOCALLY : use,
        (a, b) -> a == Use.WRITING || b == Use.READING ? a : b);
  }

  int standardStream(FileDescriptor file) throws IOException {
    Tracker watching = tracker;
    return watching == null ? -1 : watching.descriptors.standardStream(file);
  }

  /** Where a file that was open at the checkpoint is now. */
  Path relocate(Path then) {
    FileName name = reopening.get(then);
    return name == null ? then : name.real();
  }

  /** Notes that the restore has opened a file again. What holds it may change files at any time. */
  void reopened(FileDescriptor file, Path path, int flags) throws IOException {
    Tracker watching = watch();
    if (!Descriptors.writes(flags)) {
      return;
    }
    Stamp stamp = reopened.get(path);
    watching.reopened(
        file,
        stamp == null ? FileName.fixed(path) : stamp.name().at(path),
        Descriptors.appends(flags));
    if (stamp != null
        && notes.ignored().contains(path)
        && Descriptors.position(file) == stamp.size()) {
      // A stream that stood at the end goes on at the end, wherever the user has left that.
      Descriptors.seek(Descriptors.ACCESS.get(file), Files.size(path));
    }
  }

  /** Takes the cut, once the heap has been saved: later changes are undone by a restart from it. */
  public void cut(long number, PartSink parts) {
    run(journal -> journal.cut(number, open, formerDirectories, parts));
  }

  /** As {@link #cut}, for a program that opens its files and reads its inputs anew at a restart. */
  public void cutUnsaved(long number, PartSink parts) {
    run(journal -> journal.cut(number, null, List.of(), parts));
  }

  /** Makes the files durable as of the last cut. All ranks must have cut for this checkpoint. */
  public void force(long number) {
    run(
        journal -> {
          journal.settle(number);
          journal.force();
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
    Inventory inventory = Inventory.read(parts);
    JobLocation here = opened().location;
    run(
        journal -> {
          boolean branch = !inventory.journal().equals(journal.history().identity());
          Relocation relocation =
              new Relocation(LocalFiles.INSTANCE, inventory.location(), here, branch)
                  .followingNewLinks();
          formerDirectories.addAll(inventory.formerDirectories());
          if (relocation.hasProjectMoved() && !inventory.declared()) {
            formerDirectories.add(requireNonNull(inventory.location()).workingDirectory());
          }
          formerDirectories.removeIf(here.workingDirectory()::equals);
          for (Stamp stamp : inventory.stamps()) {
            Path path = relocation.of(stamp);
            if (stamp.use() == Use.READING_LOCALLY) {
              requireUnchanged(stamp, path);
            } else if (!(branch && inventory.declared() && path.equals(stamp.name().real()))) {
              // A declared branch depends on its source's own files only if it opens them again.
              journal.inherit(stamp, path);
            }
            if (stamp.use().isOpen() || stamp.use() == Use.SCRATCH) {
              reopening.put(stamp.name().real(), stamp.name().at(path));
              reopened.put(path, stamp);
            }
          }
        });
  }

  private static void requireUnchanged(Stamp input, Path path) throws IOException {
    FileLayer disk = LocalFiles.INSTANCE;
    FileStatus status = disk.status(path);
    Fingerprint then = input.contents();
    if (status == null
        || !status.isFile()
        || status.size() != input.size()
        || (!then.whole() && status.modified() != input.modified())
        || !then.equals(Fingerprint.of(disk, path, then.length(), then.whole()))) {
      throw new Refused(
          "the input "
              + path
              + " has changed, or is not on this host; copy it here with its modification time");
    }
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
          Tracker watching = tracker;
          if (watching != null) {
            watching.endSetUp();
          }
        });
  }

  private interface JournalAction {
    void run(Journal journal) throws IOException;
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
      throw new Refused(
          "the job began on an earlier release and uses files relative to %s, but now runs in %s; start it there again"
              .formatted(pinnedDirectory, present));
    }
  }
}
