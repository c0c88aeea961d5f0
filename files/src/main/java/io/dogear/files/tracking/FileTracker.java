package io.dogear.files.tracking;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.dogear.base.file.ProgramFileAccess;
import io.dogear.base.file.WriteFence;
import io.dogear.base.jdk.PosixDescriptors;
import io.dogear.base.thread.DogearThread;
import io.dogear.files.format.ByteRanges.ByteRange;
import io.dogear.files.format.FileName;
import io.dogear.files.jdk.FileDescriptors;
import io.dogear.files.jdk.IoObserver;
import io.dogear.files.jdk.QuickStatus;
import io.dogear.files.journal.ContentChanges.StatusSource;
import io.dogear.files.journal.FileClaims;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.FileWrite;
import io.dogear.files.journal.OpenMode;
import io.dogear.files.journal.ProgramOutput;
import io.dogear.files.linking.LinkedLibraries;
import io.dogear.files.tracking.ProgramDescriptors.OpenDescriptor;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import io.dogear.store.disk.LocalFiles;
import io.dogear.store.disk.LockedFiles;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Journals what the program does to files, under their real names. */
final class FileTracker implements IoObserver {
  private static final Path WORKING_DIRECTORY = Path.of("");

  /**
   * For this long after a look at the stack, changes in the same directory are the program's too.
   */
  private static final long SAME_CALLER_NANOS = 2_000_000;

  private final FileLayer disk = LocalFiles.INSTANCE;
  private final Path jobDirectory;
  private final FileJournal journal;
  private final HostLocalFiles hostLocal;
  private final UnsavableResources unsavable;
  private final FileNames names;
  private final FileGuards guards;
  private final SetUpOutputs setUp;
  private final ResourceObserver resources;
  private final WriteFence fence;
  private final ReopenedPaths reopened = new ReopenedPaths();
  private final RecentPaths programsDirectories = new RecentPaths(SAME_CALLER_NANOS);
  private volatile Map.@Nullable Entry<String, Path> temporaryDirectory;

  /** Set once native code is loaded, which could move a descriptor unseen. */
  private volatile boolean hasNativeCode;

  final ProgramDescriptors descriptors = new ProgramDescriptors();
  final WritableMappings mappings = new WritableMappings();
  final LinkedLibraries links = new LinkedLibraries(this::takeOverLibrary);

  FileTracker(
      FileJournal journal,
      HostLocalFiles hostLocal,
      UnsavableResources unsavable,
      FileNames names,
      FileGuards guards,
      SetUpOutputs setUp,
      ResourceObserver resources,
      WriteFence fence) {
    this.fence = fence;
    this.journal = journal;
    this.jobDirectory = journal.location().jobDirectory();
    this.hostLocal = hostLocal;
    this.unsavable = unsavable;
    this.names = names;
    this.guards = guards;
    this.setUp = setUp;
    this.resources = resources;
  }

  /** Journals the writes to an output that a restore has opened again. */
  void reopened(FileDescriptor file, FileName name, int flags) throws IOException {
    int number = PosixDescriptors.numberOf(file);
    ProgramOutput output =
        journal
            .contents()
            .reopened(name, FileDescriptors.appends(flags), ProgramDescriptors.via(number));
    countWrites(
        descriptors.register(number, file, output, -1),
        FileDescriptors.reads(flags),
        FileDescriptors.position(file));
  }

  /** Notes that a restore has opened a standard stream again by its name. */
  void reopenedStandardStream(FileDescriptor file, int stream) throws IOException {
    descriptors.register(PosixDescriptors.numberOf(file), file, null, stream);
  }

  /** Ends a declared job's set-up, and lets its streams go on at the ends of restored outputs. */
  void endSetUp() throws IOException {
    forgetPaths();
    Map<Path, Long> lengths = setUp.end();
    for (Map.Entry<Integer, ProgramOutput> each : descriptors.openOutputs().entrySet()) {
      Long length = lengths.get(each.getValue().name().real());
      if (length != null) {
        descriptors.seek(each.getKey(), length);
        if (setUp.wasStream(each.getValue().name().real())) {
          journal.contents().continueStream(each.getValue(), length);
        }
      }
    }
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
  private void workingBeside(Path given, FileName name) {
    if (!name.real().startsWith(jobDirectory)) {
      programsDirectories.present().add(directoryOf(given));
    }
  }

  private static Path directoryOf(Path given) {
    return Objects.requireNonNullElse(given.getParent(), WORKING_DIRECTORY);
  }

  /** Looks where the paths that were read again lead by now, and forgets all known paths. */
  void forgetPaths() {
    for (Map.Entry<Path, ReopenedPaths.Target> each : reopened.read.entrySet()) {
      try {
        FileName now = each.getValue().unchecked ? names.file(each.getKey()) : null;
        if (now != null && !now.real().equals(each.getValue().name.real())) {
          var _ = openingAnyPath(each.getKey(), OpenMode.READ);
        }
      } catch (IOException e) {
        missed(each.getKey().toString(), e);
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
    ReopenedPaths.Target known = reopened.get(path, mode);
    if (known != null && mode == OpenMode.READ) {
      known.unchecked = true;
      journal.reading(known.name);
      return CallResult.IGNORED;
    }
    return known != null && Files.exists(path)
        ? new Reopen(path, known)
        : openingAfresh(path, mode);
  }

  private CallResult openingAfresh(Path path, OpenMode mode) throws IOException {
    FileName name = names.plainEntry(path);
    FileStatus status = name == null ? null : QuickStatus.of(path);
    return name == null
            || (status != null && !status.isFile())
            || hostLocal.isOutOfReach(name.real())
        ? openingAnyPath(path, mode)
        : openingPlainPath(path, mode, name, status);
  }

  /** For a path that leads straight to a regular file, or to nothing. */
  private CallResult openingPlainPath(
      Path path, OpenMode mode, FileName name, @Nullable FileStatus status) throws IOException {
    guards.check(path, name, mode);
    if (status != null) {
      reopened.put(path, mode, name, status);
    }
    if (mode != OpenMode.READ) {
      workingBeside(path, name);
      resources.changing(name.real());
      return new Open(journalOpen(name, mode, () -> status), -1);
    } else if (status != null) {
      journal.reading(name);
    }
    return CallResult.IGNORED;
  }

  private CallResult openingAnyPath(Path path, OpenMode mode) throws IOException {
    FileName name = names.file(path);
    for (FileName link : name == null ? List.<FileName>of() : names.linksTo(path, name)) {
      if (!hostLocal.isOutOfReach(link.real())) {
        journal.following(link);
      }
    }
    if (mode == OpenMode.READ) {
      guards.check(path, name, mode);
      if (name != null
          && FileNames.typeOf(name.real()) == FileType.FILE
          && !hostLocal.isOutOfReach(name.real())) {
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
      fence.enter();
    }

    @Override
    public void accept(long descriptor) throws IOException {
      opened(null, (int) descriptor, true);
    }

    @Override
    public void opened(@Nullable FileDescriptor file, int descriptor, boolean readable)
        throws IOException {
      fence.leave();
      if (descriptor < 0) {
        return;
      }
      FileStatus status = QuickStatus.of(descriptor);
      if (status.isFile() && status.isSameFile(known.status)) {
        ProgramOutput output =
            journal.contents().opening(known.name, OpenMode.APPEND, () -> status);
        var _ = descriptors.register(descriptor, file, output, -1, status);
        journal.contents().opened(output, ProgramDescriptors.via(descriptor), () -> status);
      } else {
        descriptors.forget(descriptor);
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
      fence.enter();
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
      fence.leave();
      if (descriptor >= 0) {
        OpenDescriptor open = descriptors.register(descriptor, file, output, stream);
        if (output != null) {
          journal.contents().opened(output, ProgramDescriptors.via(descriptor), () -> open.status);
          countWrites(open, readable, 0);
        }
      }
    }
  }

  private void countWrites(OpenDescriptor open, boolean readable, long position) {
    if (!readable && open.output != null && !open.output.appends() && !hasNativeCode) {
      open.position.countFrom(position);
    }
  }

  /** Lets a change go ahead once the fence does, as the last step before the system call. */
  private CallResult fenced(CallResult result) {
    fence.enter();
    return outcome -> {
      fence.leave();
      result.accept(outcome);
    };
  }

  /** Null if the open concerns no regular file that a rollback can reach. */
  private @Nullable ProgramOutput openOutput(Path given, @Nullable FileName name, OpenMode mode)
      throws IOException {
    guards.check(given, name, mode);
    if (name == null) {
      return null;
    }
    changingResource(given, name);
    FileType type = FileNames.typeOf(name.real());
    boolean exists = type == FileType.FILE;
    if ((!exists && type != null)
        || !isJournalled(name, mode == OpenMode.APPEND || (mode == OpenMode.UPDATE && exists))) {
      return null;
    }
    return journalOpen(name, mode, () -> exists ? disk.status(name.real()) : null);
  }

  private ProgramOutput journalOpen(FileName name, OpenMode mode, StatusSource status)
      throws IOException {
    if (mode == OpenMode.REPLACE) {
      setUp.truncating(name);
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
    return fenced(
        result -> {
          if (output != null && result != CallResult.FAILED) {
            journal.contents().opened(output, output.name().real());
          }
        });
  }

  /** As {@link #openOutput}, for a call that fails if the name is taken. */
  private @Nullable ProgramOutput openIfAbsent(Path path) throws IOException {
    FileName name = names.entry(path);
    boolean free = name != null && FileNames.typeOf(name.real()) == null;
    return free ? openOutput(path, name, OpenMode.UPDATE) : null;
  }

  /** The name of an entry that the program is about to make or remove, if that is journalled. */
  private @Nullable FileName changing(Path path) throws IOException {
    FileName name = names.entry(path);
    guards.check(path, name, OpenMode.UPDATE);
    if (name != null) {
      changingResource(path, name);
    }
    return name != null
            && (FileNames.typeOf(name.real()) != FileType.SPECIAL
                || Files.exists(name.real(), NOFOLLOW_LINKS))
            && isJournalled(name, false)
        ? name
        : null;
  }

  /** A symbolic link may lead into a class-path directory, or out of one. */
  private void changingResource(Path given, FileName name) throws IOException {
    resources.changing(name.real());
    resources.changing(given.toAbsolutePath().normalize());
  }

  @Override
  public CallResult makingDirectory(Path path) throws IOException {
    FileName name = Files.isDirectory(path) ? names.file(path) : changing(path);
    if (name != null && !hostLocal.isOutOfReach(name.real())) {
      workingBeside(path, name);
      journal.names().makingDirectory(name);
    }
    return fenced(CallResult.IGNORED);
  }

  @Override
  public CallResult makingSymbolicLink(Path link, String target) throws IOException {
    FileName name = changing(link);
    if (name != null) {
      journal.names().makingSymbolicLink(name, target);
    }
    return fenced(CallResult.IGNORED);
  }

  @Override
  public CallResult linking(Path link, Path existing) throws IOException {
    FileName name = changing(link);
    FileName other = names.entry(existing);
    if (name != null && other != null) {
      journal.names().linking(name, other);
    }
    return fenced(CallResult.IGNORED);
  }

  @Override
  public CallResult removing(Path path) throws IOException {
    return takingName(path, journalRemoval(path));
  }

  /** Adds what {@link PlainDirectories} needs to a call that takes a name away. */
  private static CallResult takingName(Path path, CallResult call) {
    FileStatus status = QuickStatus.of(path);
    if (status == null || status.isFile()) {
      return call;
    }
    return result -> {
      long changedAt = System.nanoTime();
      call.accept(result);
      if (result != CallResult.FAILED) {
        PlainDirectories.awaitNewAnswers(changedAt);
      }
    };
  }

  private CallResult journalRemoval(Path path) throws IOException {
    FileName name = changing(path);
    if (name == null) {
      return CallResult.IGNORED;
    }
    reopened.clear();
    setUp.removing(name);
    return completing(journal.names().removing(name));
  }

  private CallResult completing(FileJournal.Completion completion) {
    return fenced(result -> completion.complete(result != CallResult.FAILED));
  }

  @Override
  public CallResult renaming(Path from, Path to) throws IOException {
    return takingName(from, journalRename(from, to));
  }

  private CallResult journalRename(Path from, Path to) throws IOException {
    FileName source = names.entry(from);
    guards.check(from, source, OpenMode.UPDATE);
    FileName target = changing(to);
    if (source == null || target == null) {
      return CallResult.IGNORED;
    }
    changingResource(from, source);
    reopened.clear();
    setUp.removing(source);
    setUp.removing(target);
    return completing(journal.names().renaming(source, target));
  }

  @Override
  public CallResult copying(Path target) throws IOException {
    ProgramOutput output = openIfAbsent(target);
    if (output == null) {
      return CallResult.IGNORED;
    }
    AtomicBoolean over = new AtomicBoolean();
    journal.unobserved().lend(output, 0, 0, over::get);
    return fenced(
        _ -> {
          over.set(true);
          journal.unobserved().collect();
        });
  }

  @Override
  public CallResult settingAttributes(Path path, boolean times) throws IOException {
    FileName name = names.file(path);
    if (name != null && !hostLocal.isOutOfReach(name.real())) {
      guards.check(path.startsWith("/proc") ? Path.of("") : path, name, OpenMode.UPDATE);
      journal.names().settingAttributes(name, times);
    }
    return fenced(CallResult.IGNORED);
  }

  @Override
  public void deletingOnExit(Path path) throws IOException {
    FileName name = names.entry(path);
    if (name != null) {
      journal.temporary(name);
    }
  }

  @Override
  public CallResult writing(
      FileDescriptor file, long position, long bytes, Supplier<ByteBuffer @Nullable []> payload)
      throws IOException {
    OpenDescriptor open = descriptors.find(file);
    ProgramOutput output = open == null ? null : open.output;
    return open == null || output == null
        ? CallResult.IGNORED
        : new Write(file, output, open.position, position, bytes, payload.get());
  }

  /** A write to an output, from now until it ends. */
  private final class Write implements FileWrite.Offsets, CallResult {
    private final FileDescriptor file;
    private final ProgramOutput output;
    private final DescriptorPosition current;
    private final long position;
    private final FileWrite journalled;

    Write(
        FileDescriptor file,
        ProgramOutput output,
        DescriptorPosition current,
        long position,
        long bytes,
        ByteBuffer @Nullable [] payload)
        throws IOException {
      this.file = file;
      this.output = output;
      this.current = current;
      this.position = position;
      setUp.writing(output, this, payload);
      journalled = journal.contents().writing(output, this, bytes, payload);
      fence.enter();
    }

    @Override
    public long get() throws IOException {
      if (position == CURRENT) {
        return current.of(file);
      }
      // Linux appends even what is written at a position, and then does not say where.
      return output.appends() ? Files.size(ProgramDescriptors.via(file)) : position;
    }

    @Override
    public void accept(long written) {
      fence.leave();
      if (position == CURRENT) {
        current.wrote(written);
      }
      journalled.complete(written);
    }
  }

  @Override
  public void seeking(FileDescriptor file) throws IOException {
    OpenDescriptor open = descriptors.find(file);
    if (open != null) {
      open.position.stopCounting();
    }
  }

  /** Pieces will be written, as {@link ProgramFileAccess#write} takes them. */
  CallResult writingPieces(FileDescriptor file, ByteBuffer data, long[] pieces, int count)
      throws IOException {
    ProgramOutput output = descriptors.output(file);
    if (output == null) {
      return CallResult.IGNORED;
    }
    List<ByteRange> ranges = new ArrayList<>(count);
    for (int i = 0, index = data.position(); i < count; i++) {
      long at = pieces[2 * i];
      int length = Math.toIntExact(pieces[2 * i + 1]);
      if (length > 0) {
        ranges.add(new ByteRange(at, at + length));
        if (setUp.watchesWrites()) {
          setUp.writing(output, () -> at, new ByteBuffer[] {data.slice(index, length)});
        }
      }
      index += length;
    }
    return ranges.isEmpty()
        ? CallResult.IGNORED
        : completing(journal.contents().writingPieces(output, ranges));
  }

  @Override
  public CallResult resizing(FileDescriptor file, long length) throws IOException {
    ProgramOutput output = descriptors.output(file);
    if (output == null || length < 0) {
      return CallResult.IGNORED;
    }
    if (length < Files.size(ProgramDescriptors.via(file))) {
      setUp.truncating(output.name());
    }
    return completing(journal.contents().resizing(output, length));
  }

  @Override
  public void mapped(FileDescriptor file, long position, long bytes, long address)
      throws IOException {
    ProgramOutput output = descriptors.output(file);
    if (output != null) {
      journal
          .unobserved()
          .lendToMapping(output, position, position + bytes, mappings.mapped(address, bytes));
    }
  }

  @Override
  public void unmapping(long address) {
    mappings.unmapping(address);
  }

  @Override
  public CallResult locking(FileDescriptor file, boolean shared) throws IOException {
    LockedFiles.locking(file);
    FileClaims.Use lock =
        new FileClaims.Use(FileDescriptors.path(file), FileClaims.Kind.ofLock(shared));
    ProgramOutput output = descriptors.output(file);
    // Nothing passes between ranks through a file that they only append to, or that is empty. If
    // the lock guards another file, the writes to that file are claimed.
    if (output != null && !output.appends() && Files.size(ProgramDescriptors.via(file)) > 0) {
      journal.claims().locking(lock);
    }
    return result -> {
      if (result == 0) {
        journal.claims().locked(lock);
      }
    };
  }

  @Override
  public Consumer<@Nullable Process> starting(ProcessBuilder builder) throws IOException {
    if (builder.command().isEmpty() || builder.command().stream().anyMatch(Objects::isNull)) {
      return _ -> {};
    }
    CompletableFuture<Optional<Process>> child = new CompletableFuture<>();
    BooleanSupplier ended = () -> child.isDone() && child.join().filter(Process::isAlive).isEmpty();
    journal.unobserved().collect();
    for (Map.Entry<Path, OpenMode> each : ChildCommand.redirections(builder).entrySet()) {
      ProgramOutput output = openOutput(each.getKey(), names.file(each.getKey()), each.getValue());
      if (output != null) {
        journal.unobserved().lend(output, 0, Long.MAX_VALUE, ended);
      }
    }
    setUp.startingChild();
    fenced(CallResult.IGNORED).accept(0);
    journal.unobserved().starting(ChildCommand.describe(builder.command()), ended);
    return process -> child.complete(Optional.ofNullable(process));
  }

  /** A checkpoint holds a library that the program has unpacked, in place of its stamp. */
  private boolean takeOverLibrary(Path file) {
    return unsavable.forgetLocal(file) || journal.forgetOutput(file);
  }

  @Override
  public void childPolled() {
    journal.unobserved().collect();
  }

  @Override
  public void loadedNativeLibrary() {
    linkedNativeFunction();
    journal.unobserved().loadedNativeLibrary();
  }

  @Override
  public void linkedNativeFunction() {
    hasNativeCode = true;
    descriptors.stopCounting();
  }

  @Override
  public void missed(String operation, IOException cause) {
    descriptors.stopCounting();
    journal.addGap(operation, cause);
  }

  /**
   * Whether a change is within a rollback's reach. If not, no checkpoint is taken while the file
   * exists, and no checkpoint is resumed after a change that would come out differently a second
   * time.
   */
  private boolean isJournalled(FileName name, boolean buildsOnContents) throws IOException {
    if (!hostLocal.isOutOfReach(name.real())) {
      return true;
    }
    unsavable.wroteLocally(name.real());
    if (buildsOnContents) {
      journal.addGap(
          name.real().toString(),
          new IOException("the file is on a disk that only the rank's own host can see"));
    }
    return false;
  }
}
