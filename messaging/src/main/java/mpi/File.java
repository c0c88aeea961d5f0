package mpi;

import static io.dogear.messaging.file.Positioning.EXPLICIT;
import static io.dogear.messaging.file.Positioning.INDIVIDUAL;
import static io.dogear.messaging.file.Positioning.SHARED;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.file.AccessArguments;
import io.dogear.messaging.file.CollectiveAccess;
import io.dogear.messaging.file.FileControl;
import io.dogear.messaging.file.FileHints;
import io.dogear.messaging.file.FileOperation;
import io.dogear.messaging.file.IndependentAccess;
import io.dogear.messaging.file.Positioning;
import io.dogear.messaging.file.SharedFile;
import io.dogear.messaging.file.View;
import java.nio.Buffer;
import java.util.function.Function;
import mpi.FileCall.Starter;
import org.jspecify.annotations.Nullable;

/**
 * A file that the ranks of a communicator have opened together.
 *
 * <p>Each rank sees the file through its {@linkplain #setView view}. An offset counts the view's
 * elementary types, which at first are bytes, and a count is in items of the call's datatype. An
 * access begins at an explicit offset, at this rank's own pointer, or at the pointer that the ranks
 * share. A pointer moves on by all that an access asks for, even if a read meets the end of the
 * file. The status tells how much was really read.
 *
 * <p>All ranks must make a collective call, in the same order. If such a call fails on one rank, or
 * the ranks disagree on an argument, it fails with the same error on all ranks. An error throws an
 * {@link MPIException} until the program sets another {@linkplain #setErrhandler handler}.
 *
 * <p>A checkpoint can be taken inside any call. A restart takes the file back to the checkpoint.
 */
public final class File {
  private SharedFile file;

  /** Holds the file's error handler, for its calls and its requests. */
  private Comm errors = MPI.COMM_NULL;

  private Info hints = new Info();

  /** Whether the file is among the rank's open files. */
  private boolean listed;

  /** The split collective that has begun, and the name of the method that ends it. */
  private @Nullable FileOperation split;

  private String splitEnd = "";

  File() {
    file = new SharedFile(null, 0, FileHints.of(_ -> null), 0);
  }

  /** With all ranks: opens a file. The mode is a sum of {@code MPI.MODE_} constants. */
  public File(Comm comm, String filename, int amode) {
    this(comm, filename, amode, MPI.INFO_NULL);
  }

  /**
   * With all ranks: opens a file. The mode is a sum of {@code MPI.MODE_} constants. Dogear acts on
   * the hints {@code cb_buffer_size} and {@code cb_nodes}.
   */
  public File(Comm comm, String filename, int amode, Info info) {
    Session.check();
    errors = defaultErrors();
    hints = Info.copyOf(info);
    file = new SharedFile(filename, amode, FileHints.of(hints::get), CurrentRank.current().calls());
    FileCall.run(
        OpenMpi.File,
        this,
        (engine, blank) -> {
          if (comm == null || comm.isNull()) {
            throw new MpiErrorException(ErrorClass.COMM, "the communicator is null or was freed");
          }
          return blank.open(engine, comm.communicator(OpenMpi.File));
        });
  }

  /** With all ranks: closes the file, once this rank's requests on it are complete. */
  public void close() {
    FileCall.run(
        OpenMpi.close,
        this,
        (engine, open) -> FileControl.close(engine, open, this::requireNoSplit));
  }

  /** Deletes a file. One rank calls this. */
  public static void delete(String filename) {
    delete(filename, MPI.INFO_NULL);
  }

  /** Deletes a file. One rank calls this. The hints have no effect. */
  public static void delete(String filename, Info info) {
    Rank rank = Session.enter();
    try {
      SharedFile.delete(filename);
    } catch (MpiErrorException failure) {
      throw Errors.raise(OpenMpi.delete, defaultErrors(), failure);
    } finally {
      rank.exit();
    }
  }

  /** With all ranks: truncates the file to this many bytes, or extends it with zeros. */
  public void setSize(long size) {
    FileCall.run(OpenMpi.setSize, this, (engine, open) -> FileControl.setSize(engine, open, size));
  }

  /** With all ranks: writes zeros from the end of the file up to this size, if that is larger. */
  public void preallocate(long size) {
    FileCall.run(
        OpenMpi.preallocate, this, (engine, open) -> FileControl.preallocate(engine, open, size));
  }

  /** The size of the file in bytes. */
  public long getSize() {
    return locally(OpenMpi.getSize, SharedFile::length);
  }

  /** The ranks that have opened the file. */
  public Group getGroup() {
    return locally(OpenMpi.getGroup, open -> new Group(open.comm().group()));
  }

  /** The mode that the file was opened with. */
  public int getAMode() {
    return locally(OpenMpi.getAMode, SharedFile::mode);
  }

  /** Adds hints to the file's. A collective access follows the hints of rank 0. */
  public void setInfo(Info info) {
    var _ = locally(OpenMpi.setInfo, open -> addHints(open, info));
  }

  /** A copy of the file's hints, with the values that Dogear uses and the {@code filename}. */
  public Info getInfo() {
    return locally(
        OpenMpi.getInfo,
        open -> {
          Info used = Info.copyOf(hints);
          int aggregators = Math.min(open.hints().aggregators(), open.comm().size());
          used.set(FileHints.BUFFER_SIZE, Integer.toString(open.hints().stripeBytes()));
          used.set(FileHints.NODES, Integer.toString(aggregators));
          if (open.name().length() <= MPI.MAX_INFO_VAL) {
            used.set("filename", open.name());
          }
          return used;
        });
  }

  /**
   * With all ranks: sets the bytes of the file that this rank sees, and puts both pointers at the
   * first of them.
   *
   * @param disp where the view begins, in bytes
   * @param etype the elementary type, which is the unit of offsets
   * @param filetype the type whose copies, one extent apart, mark the bytes; it may be empty
   * @param datarep {@code "native"}, or {@code "external32"} for big-endian values
   */
  public void setView(long disp, Datatype etype, Datatype filetype, String datarep) {
    setView(disp, etype, filetype, datarep, MPI.INFO_NULL);
  }

  /** As {@link #setView(long, Datatype, Datatype, String)}, and adds hints to the file's. */
  public void setView(long disp, Datatype etype, Datatype filetype, String datarep, Info info) {
    FileCall.run(
        OpenMpi.setView,
        this,
        (engine, open) ->
            FileControl.setView(
                engine,
                open,
                () -> {
                  requireNoSplit();
                  var _ = addHints(open, info);
                  return View.of(disp, Datatype.mapOf(etype), Datatype.mapOf(filetype), datarep);
                }));
  }

  /** This rank's view. Its derived datatypes are new objects. */
  public FileView getView() {
    View view = locally(OpenMpi.getView, SharedFile::view);
    return new FileView(
        view.displacement(),
        datatypeOf(view.etype()),
        datatypeOf(view.fileType()),
        view.representation());
  }

  /** Reads at an offset. */
  public Status readAt(long offset, Object buf, int count, Datatype type) {
    return run(OpenMpi.readAt, alone(reading(EXPLICIT, offset, buf, count, type)));
  }

  /** Starts {@link #readAt}. */
  public Request iReadAt(long offset, Buffer buf, int count, Datatype type) {
    return FileCall.start(
        OpenMpi.iReadAt, this, alone(reading(EXPLICIT, offset, buf, count, type)));
  }

  /** With all ranks: reads at an offset. */
  public Status readAtAll(long offset, Object buf, int count, Datatype type) {
    return run(OpenMpi.readAtAll, together(reading(EXPLICIT, offset, buf, count, type)));
  }

  /** Starts {@link #readAtAll}. */
  public Request iReadAtAll(long offset, Buffer buf, int count, Datatype type) {
    return FileCall.start(
        OpenMpi.iReadAtAll, this, together(reading(EXPLICIT, offset, buf, count, type)));
  }

  /** Begins {@link #readAtAll}, which {@link #readAtAllEnd} ends. */
  public void readAtAllBegin(long offset, Object buf, int count, Datatype type) {
    begin(OpenMpi.readAtAllBegin, reading(EXPLICIT, offset, buf, count, type));
  }

  /** Waits for {@link #readAtAllBegin}. */
  public Status readAtAllEnd(Object buf) {
    return end(OpenMpi.readAtAllEnd);
  }

  /** Writes at an offset. */
  public Status writeAt(long offset, Object buf, int count, Datatype type) {
    return run(OpenMpi.writeAt, alone(writing(EXPLICIT, offset, buf, count, type)));
  }

  /** Starts {@link #writeAt}. */
  public Request iWriteAt(long offset, Buffer buf, int count, Datatype type) {
    return FileCall.start(
        OpenMpi.iWriteAt, this, alone(writing(EXPLICIT, offset, buf, count, type)));
  }

  /** With all ranks: writes at an offset. */
  public Status writeAtAll(long offset, Object buf, int count, Datatype type) {
    return run(OpenMpi.writeAtAll, together(writing(EXPLICIT, offset, buf, count, type)));
  }

  /** Starts {@link #writeAtAll}. */
  public Request iWriteAtAll(long offset, Buffer buf, int count, Datatype type) {
    return FileCall.start(
        OpenMpi.iWriteAtAll, this, together(writing(EXPLICIT, offset, buf, count, type)));
  }

  /** Begins {@link #writeAtAll}, which {@link #writeAtAllEnd} ends. */
  public void writeAtAllBegin(long offset, Object buf, int count, Datatype type) {
    begin(OpenMpi.writeAtAllBegin, writing(EXPLICIT, offset, buf, count, type));
  }

  /** Waits for {@link #writeAtAllBegin}. */
  public Status writeAtAllEnd(Object buf) {
    return end(OpenMpi.writeAtAllEnd);
  }

  /** Reads at this rank's pointer. */
  public Status read(Object buf, int count, Datatype type) {
    return run(OpenMpi.read, alone(reading(INDIVIDUAL, 0, buf, count, type)));
  }

  /** Starts {@link #read}. */
  public Request iRead(Buffer buf, int count, Datatype type) {
    return FileCall.start(OpenMpi.iRead, this, alone(reading(INDIVIDUAL, 0, buf, count, type)));
  }

  /** With all ranks: reads at this rank's pointer. */
  public Status readAll(Object buf, int count, Datatype type) {
    return run(OpenMpi.readAll, together(reading(INDIVIDUAL, 0, buf, count, type)));
  }

  /** Starts {@link #readAll}. */
  public Request iReadAll(Buffer buf, int count, Datatype type) {
    return FileCall.start(
        OpenMpi.iReadAll, this, together(reading(INDIVIDUAL, 0, buf, count, type)));
  }

  /** Begins {@link #readAll}, which {@link #readAllEnd} ends. */
  public void readAllBegin(Object buf, int count, Datatype type) {
    begin(OpenMpi.readAllBegin, reading(INDIVIDUAL, 0, buf, count, type));
  }

  /** Waits for {@link #readAllBegin}. */
  public Status readAllEnd(Object buf) {
    return end(OpenMpi.readAllEnd);
  }

  /** Writes at this rank's pointer. */
  public Status write(Object buf, int count, Datatype type) {
    return run(OpenMpi.write, alone(writing(INDIVIDUAL, 0, buf, count, type)));
  }

  /** Starts {@link #write}. */
  public Request iWrite(Buffer buf, int count, Datatype type) {
    return FileCall.start(OpenMpi.iWrite, this, alone(writing(INDIVIDUAL, 0, buf, count, type)));
  }

  /** With all ranks: writes at this rank's pointer. */
  public Status writeAll(Object buf, int count, Datatype type) {
    return run(OpenMpi.writeAll, together(writing(INDIVIDUAL, 0, buf, count, type)));
  }

  /** Starts {@link #writeAll}. */
  public Request iWriteAll(Buffer buf, int count, Datatype type) {
    return FileCall.start(
        OpenMpi.iWriteAll, this, together(writing(INDIVIDUAL, 0, buf, count, type)));
  }

  /** Begins {@link #writeAll}, which {@link #writeAllEnd} ends. */
  public void writeAllBegin(Object buf, int count, Datatype type) {
    begin(OpenMpi.writeAllBegin, writing(INDIVIDUAL, 0, buf, count, type));
  }

  /** Waits for {@link #writeAllBegin}. */
  public Status writeAllEnd(Object buf) {
    return end(OpenMpi.writeAllEnd);
  }

  /** Reads at the shared pointer. */
  public Status readShared(Object buf, int count, Datatype type) {
    return run(OpenMpi.readShared, alone(reading(SHARED, 0, buf, count, type)));
  }

  /** Starts {@link #readShared}. */
  public Request iReadShared(Buffer buf, int count, Datatype type) {
    return FileCall.start(OpenMpi.iReadShared, this, alone(reading(SHARED, 0, buf, count, type)));
  }

  /** With all ranks: reads at the shared pointer, in the order of the ranks. */
  public Status readOrdered(Object buf, int count, Datatype type) {
    return run(OpenMpi.readOrdered, together(reading(SHARED, 0, buf, count, type)));
  }

  /** Begins {@link #readOrdered}, which {@link #readOrderedEnd} ends. */
  public void readOrderedBegin(Object buf, int count, Datatype type) {
    begin(OpenMpi.readOrderedBegin, reading(SHARED, 0, buf, count, type));
  }

  /** Waits for {@link #readOrderedBegin}. */
  public Status readOrderedEnd(Object buf) {
    return end(OpenMpi.readOrderedEnd);
  }

  /** Writes at the shared pointer. */
  public Status writeShared(Object buf, int count, Datatype type) {
    return run(OpenMpi.writeShared, alone(writing(SHARED, 0, buf, count, type)));
  }

  /** Starts {@link #writeShared}. */
  public Request iWriteShared(Buffer buf, int count, Datatype type) {
    return FileCall.start(OpenMpi.iWriteShared, this, alone(writing(SHARED, 0, buf, count, type)));
  }

  /** With all ranks: writes at the shared pointer, in the order of the ranks. */
  public Status writeOrdered(Object buf, int count, Datatype type) {
    return run(OpenMpi.writeOrdered, together(writing(SHARED, 0, buf, count, type)));
  }

  /** Begins {@link #writeOrdered}, which {@link #writeOrderedEnd} ends. */
  public void writeOrderedBegin(Object buf, int count, Datatype type) {
    begin(OpenMpi.writeOrderedBegin, writing(SHARED, 0, buf, count, type));
  }

  /** Waits for {@link #writeOrderedBegin}. */
  public Status writeOrderedEnd(Object buf) {
    return end(OpenMpi.writeOrderedEnd);
  }

  /** Moves this rank's pointer. {@code whence} is an {@code MPI.SEEK_} constant. */
  public void seek(long offset, int whence) {
    var _ = locally(OpenMpi.seek, open -> open.seek(offset, whence));
  }

  /** Where this rank's pointer is, in elementary types. */
  public long getPosition() {
    return locally(OpenMpi.getPosition, SharedFile::position);
  }

  /** Where in the file an offset of this rank's view lies, in bytes. */
  public long getByteOffset(long offset) {
    return locally(OpenMpi.getByteOffset, open -> open.byteOffset(offset));
  }

  /** With all ranks: moves the shared pointer. {@code whence} is an {@code MPI.SEEK_} constant. */
  public void seekShared(long offset, int whence) {
    FileCall.run(
        OpenMpi.seekShared,
        this,
        (engine, open) -> FileControl.seekShared(engine, open, offset, whence));
  }

  /** Where the shared pointer is, in elementary types. */
  public long getPositionShared() {
    return (Long)
        FileCall.run(OpenMpi.getPositionShared, this, IndependentAccess::askSharedPointer);
  }

  /** A datatype's extent in the file, in the unit of {@link Datatype#getExtent}. */
  public int getTypeExtent(Datatype type) {
    var _ = locally(OpenMpi.getTypeExtent, _ -> Datatype.mapOf(type));
    return type.getExtent();
  }

  /**
   * With all ranks: turns atomic mode on or off. In that mode, accesses never see each other half
   * done.
   */
  public void setAtomicity(boolean atomicity) {
    FileCall.run(
        OpenMpi.setAtomicity,
        this,
        (engine, open) -> FileControl.setAtomicity(engine, open, atomicity));
  }

  /** Whether the file is in atomic mode. */
  public boolean getAtomicity() {
    return locally(OpenMpi.getAtomicity, SharedFile::isAtomic);
  }

  /** With all ranks: forces what the ranks have written to the disk. */
  public void sync() {
    FileCall.run(OpenMpi.sync, this, FileControl::sync);
  }

  /** Sets what an error does: {@link MPI#ERRORS_RETURN} or {@link MPI#ERRORS_ARE_FATAL}. */
  public void setErrhandler(Errhandler errhandler) {
    errors.setErrhandler(errhandler);
  }

  /** What an error does. */
  public Errhandler getErrhandler() {
    return errors.getErrhandler();
  }

  /** Ends the job with this code if errors are fatal, and otherwise does nothing. */
  public void callErrhandler(int errorCode) {
    errors.callErrhandler(errorCode);
  }

  private static AccessArguments reading(
      Positioning positioning, long offset, Object buf, int count, Datatype type) {
    return new AccessArguments(
        false,
        positioning,
        offset,
        region -> BufferArguments.target(region, buf, 0, count, Datatype.mapOf(type)));
  }

  private static AccessArguments writing(
      Positioning positioning, long offset, Object buf, int count, Datatype type) {
    return new AccessArguments(
        true,
        positioning,
        offset,
        region -> BufferArguments.source(region, buf, 0, count, Datatype.mapOf(type)));
  }

  private static Starter alone(AccessArguments arguments) {
    return (engine, open) -> IndependentAccess.start(engine, open, arguments);
  }

  private static Starter together(AccessArguments arguments) {
    return (engine, open) -> CollectiveAccess.start(engine, open, arguments);
  }

  private Status run(MpiMethod method, Starter access) {
    return (Status) FileCall.run(method, this, access);
  }

  /** The operation is stored before the call waits, since nothing may follow a wait. */
  private void begin(MpiMethod method, AccessArguments arguments) {
    Rank rank = Session.enter();
    try {
      split =
          locally(
              method,
              open -> {
                requireNoSplit();
                return CollectiveAccess.start(rank.engine(), open, arguments);
              });
      rank.liveHandles().addUncollected(1);
      splitEnd = method.name().replace("Begin", "End");
      ReturningCall.await(rank, method, true);
    } finally {
      rank.exit();
    }
  }

  private Status end(MpiMethod method) {
    return run(
        method,
        (_, _) -> {
          FileOperation begun = split;
          if (begun == null || !splitEnd.equals(method.name())) {
            throw new MpiErrorException(
                ErrorClass.REQUEST,
                begun == null
                    ? "no split collective has begun on " + file.name()
                    : "the split collective on " + file.name() + " must end with " + splitEnd);
          }
          split = null;
          Session.addUncollected(-1);
          return begun;
        });
  }

  private void requireNoSplit() {
    if (split != null) {
      throw new MpiErrorException(
          ErrorClass.REQUEST,
          "a split collective is under way on " + file.name() + "; call " + splitEnd + " first");
    }
  }

  private Info addHints(SharedFile open, Info more) {
    hints = Info.merge(hints, more);
    open.setHints(FileHints.of(hints::get));
    return hints;
  }

  private static Comm defaultErrors() {
    Comm holder = new Intracomm();
    holder.holdErrhandler(MPI.ERRORS_RETURN);
    return holder;
  }

  private static Datatype datatypeOf(TypeMap layout) {
    return Datatype.PREDEFINED.stream()
        .filter(type -> !type.isNull() && type.typeMap().equals(layout))
        .findFirst()
        .orElseGet(() -> Datatype.of(layout));
  }

  /** Does work that needs no other rank. */
  private <T> T locally(MpiMethod method, Function<SharedFile, T> work) {
    Rank rank = Session.enter();
    try {
      return work.apply(file(method));
    } catch (MpiErrorException | DatatypeException failure) {
      throw Errors.raise(method, errors, failure);
    } finally {
      rank.exit();
    }
  }

  /** The file, which must be open unless this is the call that opens it. */
  SharedFile file(MpiMethod method) {
    if (!file.isOpen() && method != OpenMpi.File) {
      throw new MpiErrorException(ErrorClass.FILE, file.name() + " has been closed");
    }
    return file;
  }

  Comm errors() {
    return errors;
  }

  /** Is told that an attempt to open or to close the file is over. */
  void openedOrClosed() {
    Rank rank = CurrentRank.current();
    if (!file.isOpen()) {
      rank.liveHandles().files().remove(file);
    } else if (!listed) {
      rank.liveHandles().files().add(file);
      if (file.servesOthers()) {
        rank.serveWindows();
      }
    }
    listed = file.isOpen();
  }

  void saveRecord(RecordWriter out) {
    out.writeReference(file, "file");
    out.writeReference(errors, "error handler");
    out.writeReference(hints, "hints");
    out.writeReference(split, "split collective");
    out.writeString(splitEnd);
    out.writeBoolean(listed);
  }

  void loadRecord(RecordReader in) {
    file = in.read(SharedFile.class);
    errors = in.read(Comm.class);
    hints = in.read(Info.class);
    split = in.readNullable(FileOperation.class);
    splitEnd = in.readString();
    listed = in.readBoolean();
    if (listed) {
      CurrentRank.current().liveHandles().files().add(file);
    }
  }
}
