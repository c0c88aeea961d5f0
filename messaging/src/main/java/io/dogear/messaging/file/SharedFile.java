package io.dogear.messaging.file;

import static java.util.Objects.requireNonNull;

import io.dogear.base.file.ProgramFileAccess;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.collective.construct.Construction;
import io.dogear.messaging.collective.construct.Constructions;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.ContextHash;
import io.dogear.messaging.engine.Engine;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One rank's handle on a file that the ranks of a communicator have opened together. All changes go
 * through {@link ProgramFileAccess}, and so through the file journal. Callers hold the engine.
 */
public final class SharedFile implements Stateful {
  /**
   * A pointer that a declared job's restart could not put back. It stays negative as it is moved.
   */
  static final long LOST = Long.MIN_VALUE / 2;

  private String name = "";
  private int mode;
  private long openedInCall;
  private FileHints hints = FileHints.DEFAULT;
  private @Nullable Communicator comm;
  private @Nullable FileChannel channel;
  private FileWindow window = new FileWindow();
  private View view = View.BYTES;
  private long pointer;
  private boolean atomic;
  private int accesses;

  // These matter only from a declared job's first point on, so no image holds them.
  private boolean viewFromSetUp;
  private boolean viewLost;

  /** Set from when the file is {@linkplain #reopenedLate reopened late} until it is accessed. */
  private boolean keepsContents;

  /** The cursor of such a file, until the program sets the cursor's view again. */
  private @Nullable FileCursor missed;

  SharedFile() {}

  /**
   * A handle that has yet to be opened.
   *
   * @param openedInCall the number of the rank's present call
   */
  public SharedFile(@Nullable String name, int mode, FileHints hints, long openedInCall) {
    this.name = name == null ? "" : name;
    this.mode = mode;
    this.hints = hints;
    this.openedInCall = openedInCall;
  }

  /** Starts to open the file with the other ranks of a communicator. */
  public FileOperation open(Engine engine, Communicator parent) {
    if (parent.isInter()) {
      throw new MpiErrorException(
          ErrorClass.COMM, "a file can't be opened on an intercommunicator");
    }
    Construction duplicate = Constructions.dup(engine, parent);
    comm = duplicate.result();
    FileOpening opening = new FileOpening(this, duplicate);
    engine.start(opening);
    return opening;
  }

  /** Deletes the file of this name. */
  public static void delete(@Nullable String name) {
    Path path = pathOf(name);
    try {
      requireNoDirectory(path);
      ProgramFileAccess.current().delete(path);
    } catch (IOException e) {
      throw FileErrors.of(requireNonNull(name), e);
    }
  }

  static Path pathOf(@Nullable String name) {
    if (name == null || name.isEmpty()) {
      throw new MpiErrorException(ErrorClass.BAD_FILE, "the file's name is null or empty");
    }
    try {
      return Path.of(name);
    } catch (InvalidPathException e) {
      throw new MpiErrorException(
          ErrorClass.BAD_FILE, "no file can have this name: " + e.getMessage());
    }
  }

  private static void requireNoDirectory(Path path) throws IOException {
    if (Files.isDirectory(path)) {
      throw new FileSystemException(path.toString(), null, "Is a directory");
    }
  }

  public String name() {
    return name;
  }

  /** The sum of {@code MPI.MODE_} constants that the file was opened with. */
  public int mode() {
    return mode;
  }

  long openedInCall() {
    return openedInCall;
  }

  public FileHints hints() {
    return hints;
  }

  public void setHints(FileHints hints) {
    this.hints = hints;
  }

  /** Whether other ranks need this one for the shared pointer and for atomic mode. */
  public boolean servesOthers() {
    return comm().rank() == 0 && comm().size() > 1;
  }

  /** The file's own duplicate of the communicator that it was opened on. */
  public Communicator comm() {
    return requireNonNull(comm);
  }

  /** The communicator of the next collective call, which all ranks start in the same order. */
  Communicator nextCollective() {
    Communicator all = comm();
    long hash = ContextHash.mix(all.identity(), all.nextCollective());
    return all.derive(hash, all.group(), all.rank(), null, null);
  }

  public boolean isOpen() {
    return channel != null;
  }

  public boolean isAtomic() {
    return atomic;
  }

  void setAtomic(boolean atomic) {
    this.atomic = atomic;
  }

  FileWindow window() {
    return window;
  }

  boolean hasAccesses() {
    return accesses > 0;
  }

  void countAccess(int change) {
    accesses += change;
    keepsContents = false;
  }

  void requireAllowed(boolean writes) {
    if (writes && AccessMode.RDONLY.isIn(mode)) {
      throw new MpiErrorException(ErrorClass.READ_ONLY, name + " was opened with MODE_RDONLY");
    } else if (!writes && AccessMode.WRONLY.isIn(mode)) {
      throw new MpiErrorException(ErrorClass.ACCESS, name + " was opened with MODE_WRONLY");
    }
  }

  void requireRandomAccess() {
    if (AccessMode.SEQUENTIAL.isIn(mode)) {
      throw new MpiErrorException(
          ErrorClass.UNSUPPORTED_OPERATION,
          name + " was opened with MODE_SEQUENTIAL, which allows only shared and ordered access");
    }
  }

  /** The view, which must not have been lost in a restart. */
  public View view() {
    if (viewLost) {
      throw new MpiErrorException(
          ErrorClass.FILE,
          "the view of %s is not known, because the job has resumed from declared state, and its set-up has not set the view that the checkpoint had. Call setView first"
              .formatted(name));
    }
    return view;
  }

  View viewAsSet() {
    return view;
  }

  void setView(View view) {
    this.view = view;
    pointer = startOf(view, false);
    missed = missed == null || missed.mayBeIn(view) ? null : missed;
    viewFromSetUp = false;
    viewLost = false;
  }

  /**
   * Where a new view puts a pointer. If a file that was reopened late gets the checkpoint's view,
   * the unbroken run may have set that view only once, and gone on from there.
   */
  long startOf(View next, boolean shared) {
    return missed != null && missed.mayBeIn(next) ? missed.startOrLost(shared) : 0;
  }

  /** This rank's pointer, as a position in the view. */
  long pointer() {
    return requireKnown(pointer, false);
  }

  void setPointer(long position) {
    pointer = position;
  }

  /** Moves the pointer back, unless a later call has moved it on. */
  void takeBackPointer(long from, long to) {
    pointer = pointer == from ? to : pointer;
  }

  long requireKnown(long position, boolean shared) {
    if (position < 0) {
      throw new MpiErrorException(
          ErrorClass.FILE,
          "the %s pointer of %s is not known, because the job has resumed from declared state with another view or number of ranks, or its set-up has not opened the file. Call %s after the first checkpoint point, or give explicit offsets"
              .formatted(shared ? "shared" : "individual", name, shared ? "seekShared" : "seek"));
    }
    return position;
  }

  /** This rank's pointer, in elementary types. */
  public long position() {
    requireRandomAccess();
    return pointer() / view().etype().size();
  }

  /** Moves this rank's pointer, and returns its new position. */
  public long seek(long offset, int whence) {
    requireRandomAccess();
    pointer = sought(pointer, offset, whence, false);
    return pointer;
  }

  /** The position that a seek of a pointer leads to. */
  long sought(long from, long offset, int whence, boolean shared) {
    long origin =
        switch (SeekOrigin.of(whence)) {
          case SET -> 0;
          case CUR -> requireKnown(from, shared);
          case END -> view().endOf(length());
        };
    return view().move(origin, offset);
  }

  /** Where in the file an elementary type of the view begins. */
  public long byteOffset(long offset) {
    return view().offsetOf(view().move(0, offset));
  }

  /** The size of the file in bytes. */
  public long length() {
    try {
      return channel().size();
    } catch (IOException e) {
      throw FileErrors.of(name, e);
    }
  }

  private FileChannel channel() {
    return requireNonNull(channel);
  }

  void openChannel(boolean first) throws IOException {
    requireNoDirectory(pathOf(name));
    channel = ProgramFileAccess.current().open(pathOf(name), AccessMode.options(mode, first));
  }

  void closeChannel() throws IOException {
    FileChannel open = channel;
    channel = null;
    if (open != null) {
      open.close();
    }
  }

  /** Fills a buffer unless the file ends first, and returns how many bytes it has read. */
  int read(ByteBuffer target, long offset) throws IOException {
    boolean more = true;
    while (more && target.hasRemaining()) {
      more = channel().read(target, offset + target.position()) > 0;
    }
    return target.position();
  }

  void write(ByteBuffer data, Extents extents) throws IOException {
    if (extents.count() > 0) {
      ProgramFileAccess.current().write(channel(), data, extents.pairs(), extents.count());
    }
  }

  void resize(long size) throws IOException {
    if (size <= length()) {
      channel().truncate(size);
    } else {
      Extents lastByte = new Extents();
      lastByte.run(size - 1, 1);
      write(ByteBuffer.allocate(1), lastByte);
    }
  }

  void force() throws IOException {
    if (!AccessMode.RDONLY.isIn(mode)) {
      channel().force(false);
    }
  }

  void endSetUp() {
    viewFromSetUp = true;
  }

  FileCursor cursor(int ranks) {
    return new FileCursor(
        name,
        comm().size() == ranks,
        viewLost ? FileCursor.UNKNOWN_VIEW : view.identity(),
        viewLost || !viewFromSetUp,
        pointer,
        comm().rank() == 0 ? window.pointer() : LOST,
        atomic);
  }

  /**
   * Goes on from a declared checkpoint. A pointer counts in a view, so it is put back only under
   * the same view. The view itself is set-up's, which may have decomposed the data in a new way.
   */
  void restore(@Nullable FileCursor saved, int ranks, boolean resized) {
    if (saved == null) {
      if (resized) {
        pointer = LOST;
        window.setPointer(LOST);
      }
      return;
    }
    boolean sameView = saved.view() == view.identity();
    boolean sameGroup = !resized || (saved.onAllRanks() && comm().size() == ranks);
    viewLost = !sameView && saved.viewFromLoop();
    pointer = sameView && !resized ? saved.pointer() : LOST;
    window.setPointer(sameView && sameGroup ? saved.sharedPointer() : LOST);
    atomic = saved.atomic();
  }

  /** The file was open at a declared checkpoint, and may be meant to go on where it was then. */
  void reopenedLate(FileCursor saved) {
    if (!AccessMode.APPEND.isIn(mode)) {
      pointer = saved.startOrLost(false);
      window.setPointer(saved.startOrLost(true));
    }
    keepsContents = true;
    missed = saved;
  }

  /** Refuses to cut off what the job had written before the checkpoint that it has resumed. */
  void requireMayShrinkTo(long size) {
    if (keepsContents && size < length()) {
      throw new MpiErrorException(
          ErrorClass.FILE,
          "%s was open at the checkpoint that the job has resumed, and this would cut off what the job had written. Open the file before the first checkpoint point, or close the file before each point"
              .formatted(name));
    }
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeString(name);
    out.writeInt(mode);
    out.writeLong(openedInCall);
    out.writeInt(hints.stripeBytes());
    out.writeInt(hints.aggregators());
    out.writeReference(comm, "communicator");
    out.writeReference(channel, "file");
    out.writeReference(window, "shared pointer");
    view.save(out);
    out.writeLong(pointer);
    out.writeBoolean(atomic);
    out.writeInt(accesses);
  }

  @Override
  public void loadRecord(RecordReader in) {
    name = in.readString();
    mode = in.readInt();
    openedInCall = in.readLong();
    hints = new FileHints(in.readInt(), in.readInt());
    comm = in.readNullable(Communicator.class);
    channel = in.readNullable(FileChannel.class);
    window = in.read(FileWindow.class);
    view = View.load(in);
    pointer = in.readLong();
    atomic = in.readBoolean();
    accesses = in.readInt();
  }
}
