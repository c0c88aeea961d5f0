package io.dogear.files.tracking;

import io.dogear.base.jdk.PosixDescriptors;
import io.dogear.base.thread.DogearThread;
import io.dogear.files.format.FileName;
import io.dogear.files.jdk.FileDescriptors;
import io.dogear.files.jdk.IoObserver.CallResult;
import io.dogear.files.jdk.OpenObserver;
import io.dogear.files.jdk.QuickStatus;
import io.dogear.files.journal.ContentChanges.StatusSource;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.OpenMode;
import io.dogear.files.journal.ProgramOutput;
import io.dogear.files.tracking.ProgramDescriptors.OpenDescriptor;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import io.dogear.store.disk.LocalFiles;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Journals the program's opens of files, and remembers where its paths have led. */
final class OpenTracker implements OpenObserver {
  private static final Path WORKING_DIRECTORY = Path.of("");

  /**
   * For this long after a look at the stack, changes in the same directory are the program's too.
   */
  private static final long SAME_CALLER_NANOS = 2_000_000;

  private final FileLayer disk = LocalFiles.INSTANCE;
  private final TrackingContext context;
  private final FileJournal journal;
  private final FileNames names;
  private final ProgramDescriptors descriptors;
  private final Path jobDirectory;
  private final ReopenedPaths reopened = new ReopenedPaths();
  private final RecentPaths programsDirectories = new RecentPaths(SAME_CALLER_NANOS);
  private volatile Map.@Nullable Entry<String, Path> temporaryDirectory;

  OpenTracker(TrackingContext context, ProgramDescriptors descriptors) {
    this.context = context;
    this.journal = context.journal();
    this.names = context.names();
    this.descriptors = descriptors;
    this.jobDirectory = journal.location().jobDirectory();
  }

  /** Journals the writes to an output that a restore has opened again. */
  void reopened(FileDescriptor file, FileName name, int flags) throws IOException {
    int number = PosixDescriptors.numberOf(file);
    ProgramOutput output =
        journal
            .contents()
            .reopened(name, FileDescriptors.appends(flags), ProgramDescriptors.via(number));
    descriptors.countWrites(
        descriptors.register(number, file, output, -1),
        FileDescriptors.reads(flags),
        FileDescriptors.position(file));
  }

  @Override
  public boolean isProgramsCall(Path path, OpenMode mode) {
    // Dogear uses the program's files only for a cut or at the end of a set-up, and forgets the
    // paths before either.
    return (reopened.get(path, mode) != null
            || (mode != OpenMode.READ && programsDirectories.present().contains(directoryOf(path))))
        && !(Thread.currentThread() instanceof DogearThread);
  }

  /** Notes that the program changes an entry, and so may well change its neighbours next. */
  void workingBeside(Path given, FileName name) {
    if (!name.real().startsWith(jobDirectory)) {
      programsDirectories.present().add(directoryOf(given));
    }
  }

  private static Path directoryOf(Path given) {
    return Objects.requireNonNullElse(given.getParent(), WORKING_DIRECTORY);
  }

  /** Notes that the program takes a name away, so that known paths may lead elsewhere. */
  void takingName() {
    reopened.clear();
  }

  /** As {@link FileTracker#forgetPaths}, with someone who hears of each failure. */
  void forgetPaths(BiConsumer<String, IOException> missed) {
    for (Map.Entry<Path, ReopenedPaths.Target> each : reopened.read.entrySet()) {
      try {
        FileName now = each.getValue().unchecked ? names.file(each.getKey()) : null;
        if (now != null && !now.real().equals(each.getValue().name.real())) {
          var _ = openingAnyPath(each.getKey(), OpenMode.READ);
        }
      } catch (IOException e) {
        missed.accept(each.getKey().toString(), e);
      }
    }
    reopened.clear();
    programsDirectories.clear();
  }

  @Override
  public void openedOther(int descriptor) {
    descriptors.forget(descriptor);
  }

  @Override
  public CallResult opening(Path path, OpenMode mode) throws IOException {
    ReopenedPaths.Target known = mode == OpenMode.READ ? reopened.get(path, mode) : null;
    if (known == null) {
      return openingAfresh(path, mode);
    }
    known.unchecked = true;
    journal.reading(known.name);
    return CallResult.IGNORED;
  }

  @Override
  public @Nullable CallResult reopening(Path path) {
    ReopenedPaths.Target known = reopened.get(path, OpenMode.APPEND);
    return known == null ? null : new Reopen(path, known);
  }

  @Override
  public void wrapped(FileDescriptor file) {
    descriptors.wrapped(file);
  }

  private CallResult openingAfresh(Path path, OpenMode mode) throws IOException {
    FileName name = names.plainEntry(path);
    FileStatus status = name == null ? null : QuickStatus.of(path);
    return name == null
            || (status != null && !status.isFile())
            || context.hostLocal().isOutOfReach(name.real())
        ? openingAnyPath(path, mode)
        : openingPlainPath(path, mode, name, status);
  }

  /** For a path that leads straight to a regular file, or to nothing. */
  private CallResult openingPlainPath(
      Path path, OpenMode mode, FileName name, @Nullable FileStatus status) throws IOException {
    context.guards().check(path, name, mode);
    if (status != null) {
      reopened.put(path, mode, name, status);
    }
    if (mode != OpenMode.READ) {
      workingBeside(path, name);
      context.resources().changing(name.real());
      return new Open(journalOpen(name, mode, () -> status), -1);
    } else if (status != null) {
      journal.reading(name);
    }
    return CallResult.IGNORED;
  }

  private CallResult openingAnyPath(Path path, OpenMode mode) throws IOException {
    FileName name = names.file(path);
    for (FileName link : name == null ? List.<FileName>of() : names.linksTo(path, name)) {
      if (!context.hostLocal().isOutOfReach(link.real())) {
        journal.following(link);
      }
    }
    if (mode == OpenMode.READ) {
      context.guards().check(path, name, mode);
      if (name != null
          && FileNames.typeOf(name.real()) == FileType.FILE
          && !context.hostLocal().isOutOfReach(name.real())) {
        journal.reading(name);
      }
      return CallResult.IGNORED;
    }
    ProgramOutput output = openOutput(path, name, mode);
    int stream = name == null ? names.standardStream(path) : -1;
    return output == null && stream <= 0 ? CallResult.IGNORED : new Open(output, stream);
  }

  /**
   * An open that appends to a file that exists. That changes nothing, so the journal hears of it
   * afterwards, when the descriptor shows whether the path still leads to the known file.
   */
  private final class Reopen implements CallResult {
    private final Path path;
    private final ReopenedPaths.Target known;

    Reopen(Path path, ReopenedPaths.Target known) {
      this.path = path;
      this.known = known;
    }

    @Override
    public void accept(long descriptor) throws IOException {
      opened(null, (int) descriptor, true);
    }

    @Override
    public void opened(@Nullable FileDescriptor file, int descriptor, boolean readable)
        throws IOException {
      descriptors.forget(descriptor);
      FileStatus status = QuickStatus.of(descriptor);
      if (status.isFile() && status.isSameFile(known.status)) {
        ProgramOutput output =
            journal.contents().opening(known.name, OpenMode.APPEND, () -> status);
        var _ = descriptors.register(descriptor, file, output, -1, status);
        journal.contents().opened(output, ProgramDescriptors.via(descriptor), () -> status);
      } else {
        openingAfresh(path, OpenMode.APPEND).opened(file, descriptor, readable);
      }
    }
  }

  /** The open of an output, or else of a standard stream by its name, from now until it ends. */
  private final class Open implements CallResult {
    private final @Nullable ProgramOutput output;
    private final int stream;

    Open(@Nullable ProgramOutput output, int stream) {
      this.output = output;
      this.stream = stream;
      context.fence().enter();
    }

    @Override
    public boolean keepsContents() {
      return stream > 0;
    }

    @Override
    public void accept(long descriptor) throws IOException {
      opened(null, (int) descriptor, true);
    }

    @Override
    public void opened(@Nullable FileDescriptor file, int descriptor, boolean readable)
        throws IOException {
      context.fence().leave();
      if (descriptor >= 0) {
        OpenDescriptor open = descriptors.register(descriptor, file, output, stream);
        if (output != null) {
          journal.contents().opened(output, ProgramDescriptors.via(descriptor), () -> open.status);
          descriptors.countWrites(open, readable, 0);
        }
      }
    }
  }

  /** Null if the open concerns no regular file that a rollback can reach. */
  @Nullable ProgramOutput openOutput(Path given, @Nullable FileName name, OpenMode mode)
      throws IOException {
    context.guards().check(given, name, mode);
    if (name == null) {
      return null;
    }
    context.changingResource(given, name);
    FileType type = FileNames.typeOf(name.real());
    boolean exists = type == FileType.FILE;
    if ((!exists && type != null)
        || !context.isJournalled(
            name, mode == OpenMode.APPEND || (mode == OpenMode.UPDATE && exists))) {
      return null;
    }
    return journalOpen(name, mode, () -> exists ? disk.status(name.real()) : null);
  }

  private ProgramOutput journalOpen(FileName name, OpenMode mode, StatusSource status)
      throws IOException {
    if (mode == OpenMode.REPLACE) {
      context.setUp().truncating(name);
    }
    ProgramOutput output = journal.contents().opening(name, mode, status);
    if (isTemporary(name)) {
      journal.temporary(name);
    }
    return output;
  }

  /**
   * Whether the file is in the directory for temporary files, or in one that the job made there.
   */
  private boolean isTemporary(FileName name) throws IOException {
    String temporary = System.getProperty("java.io.tmpdir");
    if (temporary == null || !name.namedAbsolutely()) {
      return false;
    }
    Map.Entry<String, Path> known = temporaryDirectory;
    if (known == null || !known.getKey().equals(temporary)) {
      known = Map.entry(temporary, disk.realPath(Path.of(temporary).toAbsolutePath()));
      temporaryDirectory = known;
    }
    Path home = known.getValue();
    Path directory = FileLayer.parent(name.real());
    while (!directory.equals(home) && journal.hasMade(directory)) {
      directory = FileLayer.parent(directory);
    }
    return directory.equals(home);
  }

  @Override
  public CallResult creating(Path path) throws IOException {
    ProgramOutput output = openIfAbsent(path);
    return context.fenced(
        result -> {
          if (output != null && result != CallResult.FAILED) {
            journal.contents().opened(output, output.name().real());
          }
        });
  }

  @Override
  public CallResult copying(Path target) throws IOException {
    ProgramOutput output = openIfAbsent(target);
    if (output == null) {
      return CallResult.IGNORED;
    }
    AtomicBoolean over = new AtomicBoolean();
    journal.unobserved().lend(output, 0, 0, over::get);
    return context.fenced(
        _ -> {
          over.set(true);
          journal.unobserved().collect();
        });
  }

  /** As {@link #openOutput}, for a call that fails if the name is taken. */
  private @Nullable ProgramOutput openIfAbsent(Path path) throws IOException {
    FileName name = names.entry(path);
    boolean free = name != null && FileNames.typeOf(name.real()) == null;
    return free ? openOutput(path, name, OpenMode.UPDATE) : null;
  }
}
