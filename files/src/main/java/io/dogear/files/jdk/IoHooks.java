package io.dogear.files.jdk;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.PosixDescriptors;
import io.dogear.base.jdk.SignalActions;
import io.dogear.files.jdk.IoObserver.CallResult;
import io.dogear.files.jdk.JdkPatcher.Moment;
import io.dogear.files.journal.OpenMode;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import jdk.internal.misc.Signal;
import org.jspecify.annotations.Nullable;

/** Turns the calls of the patched JDK into calls of the observers, and of {@link FixedMemory}. */
public final class IoHooks implements ObjIntConsumer<Object[]> {
  // Linux's flags, which x86 and ARM agree on.
  private static final int O_ACCMODE = 3;

  private static final int O_WRONLY = 1;
  private static final int O_EXCL = 0x80;
  private static final int O_TRUNC = 0x200;
  private static final int O_APPEND = 0x400;
  private static final int AT_FDCWD = -100;
  private static final int RANDOM_ACCESS_WRITES = 2;
  private static final int MAP_READ_WRITE = 1;
  private static final int IOVEC_BYTES = 16;

  private static final ThreadLocal<HookState> STATE = new ThreadLocal<>();

  /** What is left to do when a call is over. The array is null if the call threw. */
  private interface AfterCall {
    void run(Object @Nullable [] call) throws IOException;
  }

  private static final AfterCall NOTHING = _ -> {};

  private static final class HookState {
    /** Set while the thread is in the hook, whose own work with files is not the program's. */
    boolean busy;

    /** Patched methods call other patched methods, so the calls under way form a stack. */
    final Deque<AfterCall> pending = new ArrayDeque<>();
  }

  private final PatchSite[] sites = PatchSite.values();
  private final IoObserver observer;
  private final OpenObserver opens;
  private final NameObserver names;
  private final WriteObserver writes;
  private final LinkObserver links;
  private final BiConsumer<Object, String> acquired;
  private final AfterCall openedOther;
  private final ProgramCaller caller = new ProgramCaller();

  private IoHooks(IoObserver observer, LinkObserver links, BiConsumer<Object, String> acquired) {
    this.observer = observer;
    this.opens = observer.opens();
    this.names = observer.names();
    this.writes = observer.writes();
    this.links = links;
    this.acquired = acquired;
    this.openedOther = done -> opens.openedOther(descriptorOf(done));
  }

  /**
   * Patches the JDK, for the rest of this JVM's life.
   *
   * @param acquired hears of each socket, selectable channel and {@link Process} that the program
   *     makes, and of the stack frame that made it
   */
  public static void start(
      IoObserver observer, LinkObserver links, BiConsumer<Object, String> acquired)
      throws IOException {
    IoHooks hooks = new IoHooks(observer, links, acquired);
    // The hook runs while classes load, so what it needs to step aside must be loaded by then.
    for (PatchSite site : List.of(PatchSite.INPUT_OPEN, PatchSite.OPEN)) {
      Object[] call = {"", "/dev/null", 0, 0, null};
      hooks.accept(call, Moment.ENTRY.code(site));
      call[call.length - 1] = 0;
      hooks.accept(call, Moment.RETURN.code(site));
    }
    JdkPatcher.apply(hooks);
  }

  private static HookState state() {
    HookState state = STATE.get();
    if (state == null) {
      state = new HookState();
      STATE.set(state);
    }
    return state;
  }

  /** Tells an observer of a change that is about to be made. */
  public interface Announcement {
    CallResult make() throws IOException;
  }

  /** Calls of the JDK that change a file. */
  public interface Change {
    void make() throws IOException;
  }

  /** Makes a change of many calls, of which the observer hears only through one announcement. */
  public static void asOneCall(IoObserver observer, Announcement announcement, Change change)
      throws IOException {
    HookState state = state();
    state.busy = true;
    boolean interrupted = Thread.interrupted();
    try {
      CallResult result = CallResult.IGNORED;
      try {
        result = announcement.make();
      } catch (IOException e) {
        observer.missed("a write", e);
      }
      long outcome = CallResult.FAILED;
      try {
        change.make();
        outcome = 0;
      } finally {
        result.accept(outcome);
      }
    } finally {
      state.busy = false;
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void accept(Object[] call, int code) {
    HookState state = state();
    if (state.busy) {
      return;
    }
    state.busy = true;
    // An interrupt would close a channel that the journal uses.
    boolean interrupted = Thread.interrupted();
    PatchSite site = sites[Moment.siteIndex(code)];
    try {
      if (site.when != PatchSite.When.AROUND) {
        begin(site, call);
      } else if (Moment.of(code) == Moment.ENTRY) {
        AfterCall rest = begin(site, call);
        // If the hook has given the result, the method returns at once and reports nothing more.
        if (call[call.length - 1] == null) {
          state.pending.push(rest);
        }
      } else if (!state.pending.isEmpty()) {
        state.pending.pop().run(call);
      }
    } catch (IOException e) {
      observer.missed(site.method, e);
    } finally {
      state.busy = false;
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private AfterCall begin(PatchSite site, Object[] call) {
    try {
      return dispatch(site, call);
    } catch (InvalidPathException e) {
      if (site != PatchSite.INPUT_OPEN && e.getInput().indexOf('\0') < 0) {
        observer.missed(e.getInput(), new IOException(e));
      }
    } catch (IOException e) {
      observer.missed(site.method + Arrays.toString(call), e);
    }
    return site == PatchSite.OPEN || site == PatchSite.OPEN_AT ? openedOther : NOTHING;
  }

  private AfterCall dispatch(PatchSite site, Object[] call) throws IOException {
    return switch (site) {
      case OUTPUT_BYTE, RANDOM_BYTE -> write(call, new byte[] {(byte) (int) call[1]}, 0, 1);
      case OUTPUT_ARRAY -> write(call, call[1], 0, call[1] instanceof byte[] all ? all.length : 0);
      case OUTPUT_RANGE, RANDOM_RANGE -> write(call, call[1], (int) call[2], (int) call[3]);
      case WRITE, WRITE_AT -> {
        long position = site == PatchSite.WRITE ? WriteObserver.CURRENT : (long) call[4];
        yield write(
            call[1],
            position,
            (int) call[3],
            () -> new ByteBuffer[] {memory((long) call[2], (int) call[3])});
      }
      case WRITE_GATHERED -> {
        ByteBuffer[] parts = gathered((long) call[2], (int) call[3]);
        yield write(
            call[1],
            WriteObserver.CURRENT,
            Stream.of(parts).mapToLong(ByteBuffer::remaining).sum(),
            () -> parts);
      }
      case TRANSFER_TO ->
          (boolean) call[5]
              ? NOTHING
              : write(call[4], WriteObserver.CURRENT, (long) call[3], () -> null);
      case TRANSFER_FROM ->
          (boolean) call[5] ? NOTHING : write(call[2], (long) call[3], (long) call[4], () -> null);
      case RANDOM_RESIZE -> then(writes.resizing(streamFile(call), (long) call[1]), 0);
      case RESIZE -> then(writes.resizing((FileDescriptor) call[1], (long) call[2]), 0);
      case MAP -> {
        if ((int) call[2] == MAP_READ_WRITE) {
          writes.mapped((FileDescriptor) call[1], (long) call[3], (long) call[4], (long) call[6]);
        }
        yield NOTHING;
      }
      case UNMAP -> {
        writes.unmapping((long) call[1]);
        yield NOTHING;
      }
      case ALLOCATE, REALLOCATE, FREE, GLOBAL_ALLOCATE -> {
        Object result = allocate(site, call);
        if (result != null) {
          call[call.length - 1] = result;
        }
        yield NOTHING;
      }
      case JNI_OPEN, JNI_SYMBOL, LIBRARY_OPEN, LIBRARY_SYMBOL, LIBRARY_CLOSE, DOWNCALL -> {
        link(site, call);
        yield NOTHING;
      }
      case CHILD_WAIT, CHILD_EXIT_VALUE, CHILD_ALIVE -> {
        observer.childPolled();
        yield NOTHING;
      }
      case SIGNAL -> {
        if (caller.findDirect() != null) {
          SignalActions.replaced(
              (Signal) call[1], (Signal.Handler) call[3], (Signal.Handler) call[2]);
        }
        yield NOTHING;
      }
      case INPUT_OPEN, OUTPUT_OPEN, RANDOM_OPEN, OPEN, OPEN_AT -> open(site, call);
      case CHANNEL_DESCRIPTOR -> {
        opens.wrapped((FileDescriptor) call[call.length - 1]);
        yield NOTHING;
      }
      case SEEK -> {
        if ((long) call[2] >= 0) {
          writes.seeking((FileDescriptor) call[1]);
        }
        yield NOTHING;
      }
      case INPUT_SHARE -> {
        writes.seeking((FileDescriptor) call[1]);
        yield NOTHING;
      }
      default ->
          namesProgramsPath(site, call) || caller.isProgram()
              ? dispatchProgramsCall(site, call)
              : NOTHING;
    };
  }

  private boolean namesProgramsPath(PatchSite site, Object[] call) {
    return switch (site) {
      case FILE_DELETE, FILE_RENAME, FILE_MKDIR, UNLINK, RENAME, MKDIR ->
          opens.isProgramsCall(path(call[1]), OpenMode.UPDATE);
      default -> false;
    };
  }

  /** The result of a call for the program's raw memory, or null to let the JDK make the call. */
  private @Nullable Object allocate(PatchSite site, Object[] call) {
    long first = (long) call[1];
    FixedMemory memory = FixedMemory.INSTANCE;
    if (site == PatchSite.FREE) {
      memory.free(first);
      return true;
    } else if (!(site == PatchSite.REALLOCATE && FixedMemory.contains(first))
        && !caller.isProgram()) {
      return null;
    }
    return switch (site) {
      case ALLOCATE -> memory.allocate(first);
      case REALLOCATE -> memory.reallocate(first, (long) call[2]);
      // The JDK rejects any other size or alignment in its own words.
      default ->
          first >= 0 && Long.bitCount((long) call[2]) == 1 && (first | (long) call[2]) >>> 47 == 0
              ? (Object) memory.allocateAligned(first, (long) call[2], (boolean) call[5])
              : null;
    };
  }

  private void link(PatchSite site, Object[] call) throws IOException {
    Object result = call[call.length - 1];
    if (site == PatchSite.LIBRARY_CLOSE) {
      links.closing(call[0]);
      return;
    } else if (result instanceof Long address
        // The JVM itself looks for the functions of native methods.
        ? address == 0 || ((String) call[1]).startsWith("Java_")
        : result.equals(false)) {
      return;
    }
    String place = caller.findDirect();
    if (site == PatchSite.JNI_OPEN) {
      if (JdkInternals.get(call[0], "fromClass") instanceof Class<?> loading
          && !JdkInternals.isJdks(loading)
          && !JdkInternals.isDogears(loading)) {
        links.loaded(nameOf(call[0]), loading, place == null ? loading.getName() : place);
        observer.loadedNativeLibrary();
      }
    } else if (place != null && site == PatchSite.DOWNCALL) {
      observer.linkedNativeFunction();
      // Adapting a handle copies its insides, in which a checkpoint could not find the function.
      // The insides of this wrapper are the handle itself.
      MethodHandle handle = (MethodHandle) result;
      MethodHandle wrapper = MethodHandles.exactInvoker(handle.type()).bindTo(handle);
      call[call.length - 1] = wrapper;
      for (MethodHandle each : List.of(handle, wrapper)) {
        links.linked(
            each,
            call[1] instanceof MemorySegment function ? function : null,
            (FunctionDescriptor) call[call.length - 3],
            (Linker.Option[]) call[call.length - 2],
            place);
      }
    } else if (place != null && site == PatchSite.LIBRARY_OPEN) {
      links.opened(nameOf(call[0]), call[0]);
    } else if (place != null) {
      links.found(nameOf(call[0]), (String) call[1], (long) result);
    }
  }

  /** The linker's default lookup searches a stub of the JDK's, which depends on the C library. */
  private static String nameOf(Object library) {
    String name = JdkInternals.get(library, "name", String.class);
    return name.endsWith("/libsyslookup.so") ? "" : name;
  }

  private AfterCall open(PatchSite site, Object[] call) throws IOException {
    OpenMode mode =
        switch (site) {
          case INPUT_OPEN -> OpenMode.READ;
          case OUTPUT_OPEN -> (boolean) call[2] ? OpenMode.APPEND : OpenMode.REPLACE;
          case RANDOM_OPEN ->
              ((int) call[2] & RANDOM_ACCESS_WRITES) != 0 ? OpenMode.UPDATE : OpenMode.READ;
          default -> mode(flags(site, call));
        };
    Path path;
    try {
      path = site == PatchSite.OPEN_AT ? pathAt(call[1], call[2]) : path(call[1]);
    } catch (InvalidPathException e) {
      if (caller.isProgram()) {
        throw e;
      }
      return openedOther;
    }
    if (!opens.isProgramsCall(path, mode) && !caller.isProgram()) {
      return openedOther;
    } else if (mode == OpenMode.APPEND && site.modeArgument >= 0 && reopen(site, call, path)) {
      return NOTHING;
    }
    CallResult result = opens.opening(path, mode);
    if (result.equals(CallResult.IGNORED)) {
      return openedOther;
    }
    if (mode == OpenMode.REPLACE && site.modeArgument >= 0 && result.keepsContents()) {
      call[2] =
          site == PatchSite.OUTPUT_OPEN
              ? (Object) true
              : (Object) (((int) call[2] & ~O_TRUNC) | O_APPEND);
    }
    boolean readable =
        switch (site) {
          case OUTPUT_OPEN -> false;
          case OPEN, OPEN_AT -> FileDescriptors.reads(flags(site, call));
          default -> true;
        };
    return done ->
        result.opened(
            done == null || done[done.length - 1] instanceof Integer ? null : streamFile(done),
            descriptorOf(done),
            readable);
  }

  /**
   * Opens a log again in the JDK's place, and returns whether that has worked. The JDK's open could
   * create the file, so the hook would first have to ask whether the file is still there.
   */
  private boolean reopen(PatchSite site, Object[] call, Path path) throws IOException {
    int flags = site == PatchSite.OPEN ? flags(site, call) : O_WRONLY | O_APPEND;
    CallResult result = (flags & (O_EXCL | O_TRUNC)) == 0 ? opens.reopening(path) : null;
    int descriptor = result == null ? -1 : FileDescriptors.openExisting(path, flags);
    if (result == null || descriptor < 0) {
      return false;
    }
    FileDescriptor file = site == PatchSite.OPEN ? null : streamFile(call);
    if (file != null) {
      FileDescriptors.ACCESS.set(file, descriptor);
      FileDescriptors.ACCESS.setAppend(file, true);
    }
    call[call.length - 1] = descriptor;
    result.opened(file, descriptor, FileDescriptors.reads(flags));
    return true;
  }

  private static int flags(PatchSite site, Object[] open) {
    return (int) open[site == PatchSite.OPEN ? 2 : 3];
  }

  private static int descriptorOf(Object @Nullable [] open) throws IOException {
    if (open == null) {
      return -1;
    }
    return open[open.length - 1] instanceof Integer number
        ? number
        : PosixDescriptors.numberOf(streamFile(open));
  }

  private AfterCall dispatchProgramsCall(PatchSite site, Object[] call) throws IOException {
    switch (site) {
      case FILE_CREATE -> {
        return then(opens.creating(path(call[1])), 0);
      }
      case FILE_MKDIR, MKDIR -> {
        return then(names.makingDirectory(path(call[1])), 0);
      }
      case FILE_MKDIRS -> {
        if (((File) call[0]).isDirectory()) {
          names.makingDirectory(path(call[0])).accept(0);
        }
      }
      case LINK -> {
        return then(names.linking(path(call[2]), path(call[1])), 0);
      }
      case SYMLINK -> {
        return then(names.makingSymbolicLink(path(call[2]), text(call[1])), 0);
      }
      case FILE_DELETE, UNLINK, RMDIR, UNLINK_AT -> {
        return then(
            names.removing(site == PatchSite.UNLINK_AT ? pathAt(call[1], call[2]) : path(call[1])),
            0);
      }
      case FILE_RENAME, RENAME -> {
        return then(names.renaming(path(call[1]), path(call[2])), 0);
      }
      case RENAME_AT -> {
        return then(names.renaming(pathAt(call[1], call[2]), pathAt(call[3], call[4])), 0);
      }
      case COPY -> {
        return then(opens.copying(path(call[3])), 0);
      }
      case FILE_PERMISSION, FILE_TIME, FILE_READ_ONLY, CHMOD -> {
        return then(names.settingAttributes(path(call[1]), site == PatchSite.FILE_TIME), 0);
      }
      case CHMOD_OPEN, TIME_OPEN -> {
        Path open = Path.of("/proc/self/fd/" + call[1]);
        return then(names.settingAttributes(open, site == PatchSite.TIME_OPEN), 0);
      }
      case CHMOD_AT, TIME_AT -> {
        Path entry = directory(call[1]).resolve(path(call[2]));
        return then(names.settingAttributes(entry, site == PatchSite.TIME_AT), 0);
      }
      case LOCK -> {
        CallResult result = writes.locking((FileDescriptor) call[1], (boolean) call[5]);
        return done -> result.accept(done == null ? CallResult.FAILED : (int) done[6]);
      }
      case DELETE_ON_EXIT -> names.deletingOnExit(path(call[0]));
      case PROCESS -> {
        String place = String.valueOf(caller.find());
        Consumer<@Nullable Process> started = observer.starting((ProcessBuilder) call[0]);
        return done -> {
          started.accept(done == null ? null : (Process) done[2]);
          if (done != null) {
            acquired.accept(done[2], place);
          }
        };
      }
      default -> acquired.accept(call[0], String.valueOf(caller.find()));
    }
    return NOTHING;
  }

  /** Reports a call's own count if it returns one, and this number if it returns nothing. */
  private static AfterCall then(CallResult result, long ifSilent) {
    if (result.equals(CallResult.IGNORED)) {
      return NOTHING;
    }
    return done -> {
      Object returned = done == null ? false : done[done.length - 1];
      result.accept(
          Boolean.FALSE.equals(returned)
              ? CallResult.FAILED
              // A negative count means that nothing was written, and that the JDK will retry.
              : returned instanceof Number count ? Math.max(0, count.longValue()) : ifSilent);
    };
  }

  private AfterCall write(Object[] call, Object array, int offset, int length) throws IOException {
    return array instanceof byte[] bytes && offset >= 0 && length <= bytes.length - offset
        ? write(
            streamFile(call),
            WriteObserver.CURRENT,
            length,
            () -> new ByteBuffer[] {ByteBuffer.wrap(bytes, offset, length)})
        : NOTHING;
  }

  private AfterCall write(
      Object file, long position, long bytes, Supplier<ByteBuffer @Nullable []> payload)
      throws IOException {
    return bytes > 0
        ? then(writes.writing((FileDescriptor) file, position, bytes, payload), bytes)
        : NOTHING;
  }

  private static FileDescriptor streamFile(Object[] call) throws IOException {
    return call[0] instanceof FileOutputStream out
        ? out.getFD()
        : ((RandomAccessFile) call[0]).getFD();
  }

  private static ByteBuffer memory(long address, long bytes) {
    return MemorySegment.ofAddress(address).reinterpret(bytes).asByteBuffer();
  }

  private static ByteBuffer[] gathered(long vectors, int count) {
    ByteBuffer[] parts = new ByteBuffer[count];
    for (int i = 0; i < count; i++) {
      long vector = vectors + (long) i * IOVEC_BYTES;
      parts[i] = memory(UNSAFE.getLong(vector), UNSAFE.getLong(vector + Long.BYTES));
    }
    return parts;
  }

  private static OpenMode mode(int flags) {
    if ((flags & O_ACCMODE) == 0) {
      return OpenMode.READ;
    }
    if ((flags & O_APPEND) != 0) {
      return OpenMode.APPEND;
    }
    return (flags & (O_TRUNC | O_EXCL)) == O_TRUNC ? OpenMode.REPLACE : OpenMode.UPDATE;
  }

  private static Path path(Object name) {
    if (name instanceof String text) {
      return Path.of(text);
    }
    return name instanceof File file ? Path.of(file.getPath()) : (Path) name;
  }

  private static String text(Object bytes) {
    return new String((byte[]) bytes, Charset.forName(System.getProperty("sun.jnu.encoding")));
  }

  private static Path directory(Object descriptor) {
    return Path.of((int) descriptor == AT_FDCWD ? "" : "/proc/self/fd/" + descriptor);
  }

  private static Path pathAt(Object descriptor, Object name) {
    return directory(descriptor).resolve(text(name));
  }
}
