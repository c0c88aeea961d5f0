package mpi;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.rma.Epochs;
import io.dogear.messaging.rma.Verb;
import io.dogear.messaging.rma.Window;
import io.dogear.messaging.rma.WindowMemory;
import java.nio.Buffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A window: memory that each rank of a communicator exposes, so that the other ranks can read and
 * write it with no matching call on its owner's side.
 *
 * <p>The rank that makes an access is its <em>origin</em>, and the rank whose memory it reaches is
 * its <em>target</em>. An access must lie in an <em>epoch</em>, which is opened by {@link #fence},
 * {@link #start}, {@link #lock} or {@link #lockAll}. The program must leave the buffers of an
 * access alone until the epoch has ended, a flush has returned, or the access's request is
 * complete.
 *
 * <p>A target's displacement is in the unit that the target gave when the window was made. A count
 * is in items of its datatype. A buffer is used from its element 0, and need not be direct.
 *
 * <p>An error in a window's method ends the job, unless {@link #setErrhandler} says otherwise. An
 * access that reaches outside the target's window fails with {@link MPI#ERR_RMA_RANGE}, and writes
 * nothing.
 */
public final class Win implements Freeable {
  /** The handle of no window, in Open MPI. No method takes it. */
  public static final int WIN_NULL = 0;

  /** An allocated window whose memory the other ranks reach through this class's methods. */
  public static final int FLAVOR_PRIVATE = 0;

  /**
   * The same as {@link #FLAVOR_PRIVATE}, as the Java API has no way to load a neighbour's memory.
   */
  public static final int FLAVOR_SHARED = 1;

  private final Attributes attributes = new Attributes();

  /** Has the window's ranks, and holds its error handler and its hints. */
  private Comm handle = new Intracomm();

  private @Nullable Window window;
  private @Nullable Buffer buffer;
  private long sizeBytes;
  private long unitBytes = 1;
  private boolean forbidsLocks;

  Win() {}

  /**
   * With all ranks: exposes the start of a buffer.
   *
   * @param base the memory, which may be null if the size is 0
   * @param size how many of the buffer's elements to expose. Elements past the buffer's capacity
   *     can't be accessed
   * @param dispUnit how many of the buffer's elements one unit of displacement is
   */
  public Win(@Nullable Buffer base, int size, int dispUnit, @Nullable Info info, Comm comm) {
    takeHints(info);
    WindowCreatingCall.create(this, comm, () -> expose(base, size, dispUnit));
  }

  /**
   * With all ranks: exposes new memory, which {@link #getBuffer} gives.
   *
   * @param size how many elements of the base's kind to expose
   * @param dispUnit how many such elements one unit of displacement is
   * @param base becomes the memory if it has room for the size. Otherwise it only says what kind of
   *     elements the memory has, and the memory starts as zeros
   * @param flavor {@link #FLAVOR_PRIVATE} or {@link #FLAVOR_SHARED}
   */
  public Win(
      int size, int dispUnit, @Nullable Info info, Comm comm, @Nullable Buffer base, int flavor) {
    takeHints(info);
    WindowCreatingCall.create(
        this, comm, () -> expose(WindowBuffers.allocate(base, size, flavor), size, dispUnit));
  }

  /**
   * With all ranks: makes a dynamic window, which exposes the buffers that are {@linkplain #attach
   * attached} to it. Its displacements are in bytes.
   */
  public Win(@Nullable Info info, Comm comm) {
    takeHints(info);
    WindowCreatingCall.create(this, comm, WindowMemory::dynamic);
  }

  private WindowMemory expose(@Nullable Buffer base, int size, int dispUnit) {
    if (dispUnit <= 0) {
      throw new MpiErrorException(
          ErrorClass.DISP, "the displacement unit must be at least 1, not " + dispUnit);
    }
    buffer = base;
    sizeBytes = WindowBuffers.bytes(base, size);
    unitBytes = WindowBuffers.bytes(base, dispUnit);
    // Open MPI's own tests give every rank the size of the one rank that has a buffer for it.
    long usableBytes = WindowBuffers.bytes(base, base == null ? size : base.capacity());
    return WindowMemory.fixed(base, Math.min(sizeBytes, usableBytes), unitBytes);
  }

  /**
   * Exposes the first elements of a buffer in a dynamic window. The buffer's displacement is the
   * end of the last buffer that is attached now, or 0 if there is none.
   *
   * @see #displacementOf
   */
  public void attach(Buffer base, int size) {
    var _ =
        withMemory(
            OpenMpi.attach,
            memory -> {
              memory.attach(base, WindowBuffers.bytes(base, size));
              return true;
            });
  }

  /** Stops exposing a buffer in a dynamic window. */
  public void detach(Buffer base) {
    var _ =
        withMemory(
            OpenMpi.detach,
            memory -> {
              memory.detach(base);
              return true;
            });
  }

  /**
   * The displacement at which other ranks reach a buffer that is attached to this rank's dynamic
   * window. It stands in for {@code MPI_Get_address}, and stays right across a restart. Open MPI
   * does not have this method.
   */
  public int displacementOf(Buffer base) {
    return withMemory(OpenMpi.displacementOf, memory -> (int) memory.displacementOf(base));
  }

  private <T> T withMemory(MpiMethod method, Function<WindowMemory, T> work) {
    Rank rank = Session.enter();
    try {
      WindowMemory memory = window(method).memory();
      return Errors.guard(method, handle, () -> work.apply(memory));
    } finally {
      rank.exit();
    }
  }

  /**
   * This rank's memory, or null for a dynamic window. Open MPI does not have this method, and gives
   * no way to reach the memory of an allocated window.
   */
  public @Nullable Buffer getBuffer() {
    window(OpenMpi.getBuffer);
    return buffer;
  }

  /** The ranks of the window. */
  public Group getGroup() {
    return new Group(window(OpenMpi.getGroup).communicator().group());
  }

  /** Starts copying data to a target's window. */
  public void put(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType) {
    new AccessCall(OpenMpi.put, this, Verb.PUT)
        .origin(origin, orgCount, orgType)
        .run(targetRank, targetDisp, targetCount, targetType, MPI.REPLACE);
  }

  /** As {@link #put}. The request completes once the origin's buffer may be used again. */
  public final Request rPut(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType) {
    return new AccessCall(OpenMpi.rPut, this, Verb.PUT)
        .origin(origin, orgCount, orgType)
        .start(targetRank, targetDisp, targetCount, targetType, MPI.REPLACE);
  }

  /** Starts copying data from a target's window into the origin's buffer. */
  public void get(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType) {
    new AccessCall(OpenMpi.get, this, Verb.GET)
        .result(origin, orgCount, orgType)
        .run(targetRank, targetDisp, targetCount, targetType, MPI.NO_OP);
  }

  /** As {@link #get}. The request completes once the data is in the origin's buffer. */
  public final Request rGet(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType) {
    return new AccessCall(OpenMpi.rGet, this, Verb.GET)
        .result(origin, orgCount, orgType)
        .start(targetRank, targetDisp, targetCount, targetType, MPI.NO_OP);
  }

  /**
   * Starts combining data into a target's window, with a predefined operator or {@link
   * MPI#REPLACE}. Each element is updated atomically, and one origin's updates stay in order.
   */
  public void accumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op) {
    new AccessCall(OpenMpi.accumulate, this, Verb.ACCUMULATE)
        .origin(origin, orgCount, orgType)
        .run(targetRank, targetDisp, targetCount, targetType, op);
  }

  /** As {@link #accumulate}. The request completes once the origin's buffer may be used again. */
  public Request rAccumulate(
      Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op) {
    return new AccessCall(OpenMpi.rAccumulate, this, Verb.ACCUMULATE)
        .origin(origin, orgCount, orgType)
        .start(targetRank, targetDisp, targetCount, targetType, op);
  }

  /**
   * As {@link #accumulate}, and fetches the values that the target had before. With {@link
   * MPI#NO_OP} it only fetches, and ignores the origin's buffer, count and datatype.
   */
  public void getAccumulate(
      @Nullable Buffer origin,
      int orgCount,
      @Nullable Datatype orgType,
      Buffer resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op) {
    new AccessCall(OpenMpi.getAccumulate, this, Verb.GET_ACCUMULATE)
        .origin(origin, orgCount, orgType)
        .result(resultAddr, resultCount, resultType)
        .run(targetRank, targetDisp, targetCount, targetType, op);
  }

  /** As {@link #getAccumulate}. The request completes once the result is in its buffer. */
  public Request rGetAccumulate(
      @Nullable Buffer origin,
      int orgCount,
      @Nullable Datatype orgType,
      Buffer resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op) {
    return new AccessCall(OpenMpi.rGetAccumulate, this, Verb.GET_ACCUMULATE)
        .origin(origin, orgCount, orgType)
        .result(resultAddr, resultCount, resultType)
        .start(targetRank, targetDisp, targetCount, targetType, op);
  }

  /** As {@link #getAccumulate}, for one item. */
  public void fetchAndOp(
      @Nullable Buffer origin,
      Buffer resultAddr,
      Datatype dataType,
      int targetRank,
      int targetDisp,
      Op op) {
    new AccessCall(OpenMpi.fetchAndOp, this, Verb.FETCH_AND_OP)
        .origin(origin, 1, dataType)
        .result(resultAddr, 1, dataType)
        .run(targetRank, targetDisp, 1, dataType, op);
  }

  /**
   * Starts an atomic update of one primitive: the target's value is fetched, and is replaced by the
   * origin's if it has the same bits as the value to compare.
   */
  public void compareAndSwap(
      Buffer origin,
      Buffer compareAddr,
      Buffer resultAddr,
      Datatype targetType,
      int targetRank,
      int targetDisp) {
    new AccessCall(OpenMpi.compareAndSwap, this, Verb.COMPARE_AND_SWAP)
        .origin(origin, 1, targetType)
        .expecting(compareAddr)
        .result(resultAddr, 1, targetType)
        .run(targetRank, targetDisp, 1, targetType, MPI.REPLACE);
  }

  /**
   * With all ranks: completes all accesses since the last fence, and opens the next epoch.
   *
   * @param assertion 0, or a sum of {@link MPI#MODE_NOSTORE}, {@link MPI#MODE_NOPUT}, {@link
   *     MPI#MODE_NOPRECEDE} and {@link MPI#MODE_NOSUCCEED}. With the last, no epoch is opened
   */
  public void fence(int assertion) {
    int allowed = MPI.MODE_NOSTORE | MPI.MODE_NOPUT | MPI.MODE_NOPRECEDE | MPI.MODE_NOSUCCEED;
    requireAssertion(OpenMpi.fence, assertion, allowed);
    WindowCall.run(
        OpenMpi.fence, this, epochs -> epochs.fence((assertion & MPI.MODE_NOSUCCEED) == 0));
  }

  /**
   * Opens an epoch of access to a group, and waits until each of its ranks has called {@link
   * #post}.
   *
   * @param assertion 0 or {@link MPI#MODE_NOCHECK}
   */
  public void start(Group group, int assertion) {
    requireAssertion(OpenMpi.start, assertion, MPI.MODE_NOCHECK);
    WindowCall.run(OpenMpi.start, this, epochs -> epochs.start(Group.membersOf(group)));
  }

  /** Ends the epoch of {@link #start}, and waits until its accesses are done with their buffers. */
  public void complete() {
    WindowCall.run(OpenMpi.complete, this, Epochs::complete);
  }

  /**
   * Lets a group access this rank's memory, until {@link #waitFor} or {@link #test} ends that. It
   * does not wait.
   *
   * @param assertion 0, or a sum of {@link MPI#MODE_NOCHECK}, {@link MPI#MODE_NOSTORE} and {@link
   *     MPI#MODE_NOPUT}
   */
  public void post(Group group, int assertion) {
    requireAssertion(OpenMpi.post, assertion, MPI.MODE_NOCHECK | MPI.MODE_NOSTORE | MPI.MODE_NOPUT);
    WindowCall.run(OpenMpi.post, this, epochs -> epochs.post(Group.membersOf(group)));
  }

  /** Waits until all ranks of {@link #post}'s group have called {@link #complete}. */
  public void waitFor() {
    WindowCall.run(OpenMpi.waitFor, this, Epochs::awaitOrigins);
  }

  /** As {@link #waitFor}, but returns false in place of waiting. */
  public boolean test() {
    return (Boolean) requireNonNull(WindowCall.run(OpenMpi.test, this, Epochs::awaitOrigins));
  }

  /**
   * Waits for the lock on a rank's memory, and opens an epoch of access to that rank. The target
   * need not call MPI meanwhile.
   *
   * @param lockType {@link MPI#LOCK_EXCLUSIVE} or {@link MPI#LOCK_SHARED}
   * @param assertion 0, or {@link MPI#MODE_NOCHECK} if no rank holds or asks for a conflicting lock
   */
  public void lock(int lockType, int rank, int assertion) {
    requireLocks(OpenMpi.lock, assertion);
    if (lockType != MPI.LOCK_EXCLUSIVE && lockType != MPI.LOCK_SHARED) {
      throw Errors.raise(
          OpenMpi.lock,
          handle,
          ErrorClass.LOCKTYPE,
          "the lock type must be MPI.LOCK_EXCLUSIVE or MPI.LOCK_SHARED, not " + lockType);
    }
    WindowCall.run(
        OpenMpi.lock,
        this,
        epochs -> epochs.lock(rank, lockType == MPI.LOCK_EXCLUSIVE, assertion != 0));
  }

  /** Completes the accesses to a rank, here and at that rank, and gives its lock back. */
  public void unlock(int rank) {
    WindowCall.run(OpenMpi.unlock, this, epochs -> epochs.unlock(rank));
  }

  /** As {@link #lock}, with a shared lock on every rank. The other ranks need not call it. */
  public void lockAll(int assertion) {
    requireLocks(OpenMpi.lockAll, assertion);
    WindowCall.run(OpenMpi.lockAll, this, epochs -> epochs.lockAll(assertion != 0));
  }

  /** Completes all accesses, and gives back the locks of {@link #lockAll}. */
  public void unlockAll() {
    WindowCall.run(OpenMpi.unlockAll, this, Epochs::unlockAll);
  }

  /** Completes the accesses to a locked rank, here and at that rank. */
  public void flush(int targetRank) {
    WindowCall.run(OpenMpi.flush, this, epochs -> epochs.flush(targetRank, true));
  }

  /** As {@link #flush}, for all locked ranks. */
  public void flushAll() {
    WindowCall.run(OpenMpi.flushAll, this, epochs -> epochs.flushAll(true));
  }

  /** Waits until the accesses to a locked rank are done with their buffers. */
  public void flushLocal(int targetRank) {
    WindowCall.run(OpenMpi.flushLocal, this, epochs -> epochs.flush(targetRank, false));
  }

  /** As {@link #flushLocal}, for all locked ranks. */
  public void flushLocalAll() {
    WindowCall.run(OpenMpi.flushLocalAll, this, epochs -> epochs.flushAll(false));
  }

  /** Makes what other ranks have written to this rank's memory visible to the calling thread. */
  public void sync() {
    WindowCall.run(OpenMpi.sync, this, _ -> null);
  }

  /** With all ranks: completes all accesses, and frees the window. Its buffer stays usable. */
  @Override
  public void free() {
    WindowCall.run(OpenMpi.free, this, Epochs::free);
  }

  private void requireAssertion(MpiMethod method, int assertion, int allowed) {
    window(method);
    if ((assertion & ~allowed) != 0) {
      throw Errors.raise(
          method,
          handle,
          ErrorClass.ASSERT,
          "%d is not a sum of the MPI.MODE_ constants that %s takes; 0 is always right"
              .formatted(assertion, method));
    }
  }

  private void requireLocks(MpiMethod method, int assertion) {
    requireAssertion(method, assertion, MPI.MODE_NOCHECK);
    if (forbidsLocks) {
      throw Errors.raise(
          method, handle, ErrorClass.RMA_SYNC, "the window has the hint no_locks set to true");
    }
  }

  /** Chooses what errors in this window's methods do. */
  public void setErrhandler(Errhandler errhandler) {
    window(OpenMpi.setErrhandler);
    handle.setErrhandler(errhandler);
  }

  /**
   * What errors do. A new window has {@link MPI#ERRORS_ARE_FATAL}, whatever its communicator has.
   */
  public Errhandler getErrhandler() {
    window(OpenMpi.getErrhandler);
    return handle.getErrhandler();
  }

  /** Ends the job with this error if errors are fatal here, and otherwise does nothing. */
  public void callErrhandler(int errorCode) {
    window(OpenMpi.callErrhandler);
    handle.callErrhandler(errorCode);
  }

  /** A new key for attributes. */
  public static int createKeyval() {
    return Session.createKey();
  }

  /** Frees a key. The values under it stay until they are deleted. */
  public static void freeKeyval(int keyval) {
    Session.freeKey(keyval);
  }

  /** Keeps a reference to a value, under a key from {@link #createKeyval}. */
  public void setAttr(int keyval, @Nullable Object value) {
    window(OpenMpi.setAttr);
    attributes.set(OpenMpi.setAttr, handle, keyval, value);
  }

  /**
   * The value under a key, or null. {@link MPI#WIN_SIZE} and {@link MPI#WIN_DISP_UNIT} give an
   * {@code Integer}, or a {@code Long} from 2 GiB on. {@link MPI#WIN_BASE} gives the {@code Long}
   * 0.
   */
  public @Nullable Object getAttr(int keyval) {
    window(OpenMpi.getAttr);
    return switch (keyval) {
      case MPI.WIN_BASE -> Long.valueOf(0);
      case MPI.WIN_SIZE -> boxed(sizeBytes);
      case MPI.WIN_DISP_UNIT -> boxed(unitBytes);
      default -> attributes.get(OpenMpi.getAttr, handle, keyval);
    };
  }

  private static Object boxed(long bytes) {
    if (bytes > Integer.MAX_VALUE) {
      return bytes;
    }
    return (int) bytes;
  }

  /** Removes the value under a key. */
  public void deleteAttr(int keyval) {
    window(OpenMpi.deleteAttr);
    attributes.delete(OpenMpi.deleteAttr, handle, keyval);
  }

  /** A copy of the hints. */
  public Info getInfo() {
    window(OpenMpi.getInfo);
    return handle.getInfo();
  }

  /** Sets hints over the present ones. The only hint with an effect is {@code no_locks}. */
  public void setInfo(Info info) {
    window(OpenMpi.setInfo);
    takeHints(info);
  }

  private void takeHints(@Nullable Info info) {
    handle.setInfo(Info.copyOf(info));
    forbidsLocks = Boolean.parseBoolean(handle.getInfo().get("no_locks"));
  }

  /** The window's name, which is empty until the program sets one. */
  public String getName() {
    window(OpenMpi.getName);
    return attributes.name();
  }

  /** Gives the window a name. */
  public void setName(String name) {
    window(OpenMpi.setName);
    attributes.name(name);
  }

  Window window(MpiMethod method) {
    Session.check();
    if (window == null) {
      throw Errors.raise(method, handle, ErrorClass.WIN, "the window was freed");
    }
    return window;
  }

  Comm handle() {
    return handle;
  }

  /** Makes this the handle of a window, or of none. */
  void bind(@Nullable Window made) {
    window = made;
    handle.bind(made == null ? null : made.communicator());
    buffer = made == null ? null : buffer;
  }

  void saveRecord(RecordWriter out) {
    out.writeReference(handle, "communicator");
    out.writeReference(window, "window");
    out.writeReference(buffer, "window memory");
    out.writeLong(sizeBytes);
    out.writeLong(unitBytes);
    out.writeBoolean(forbidsLocks);
    attributes.save(out);
  }

  void loadRecord(RecordReader in) {
    handle = in.read(Comm.class);
    window = in.readNullable(Window.class);
    buffer = in.readNullable(Buffer.class);
    sizeBytes = in.readLong();
    unitBytes = in.readLong();
    forbidsLocks = in.readBoolean();
    attributes.load(in);
  }
}
