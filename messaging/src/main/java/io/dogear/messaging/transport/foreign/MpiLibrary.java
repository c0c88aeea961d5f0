package io.dogear.messaging.transport.foreign;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.dogear.base.jdk.Memory;
import io.dogear.base.thread.ServiceThreads;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The few calls of a native MPI that carrying frames takes, all on its world communicator. One
 * thread calls at a time.
 *
 * <p>MPI wants the thread that initialised it to finalise it, and a program may call {@code
 * Finalize} on any thread. So a thread of this class does both.
 */
final class MpiLibrary {
  /**
   * Every function here takes at most seven integers or pointers, each in a word of its own, and
   * ignores any more. So one stub serves them all, and only one has to be generated at start-up.
   */
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG,
                  JAVA_LONG));

  /**
   * Without the first four, UCX and PSM take over SIGSEGV, by which the JVM does its null checks.
   * MVAPICH2 allows only one thread while it binds ranks to cores. Cray MPICH aborts if it is to
   * support GPUs and the program was not linked for them, and frames are never in a GPU's memory.
   */
  private static final Map<String, String> REQUIRED_SETTINGS =
      Map.of(
          "UCX_ERROR_SIGNALS", "",
          "UCX_DEBUG_SIGNO", "0",
          "IPATH_NO_BACKTRACE", "1",
          "HFI_NO_BACKTRACE", "1",
          "MV2_ENABLE_AFFINITY", "0",
          "MPICH_GPU_SUPPORT_ENABLED", "0");

  /**
   * The engine has its own flow control, so Open MPI's handshake before each large frame over TCP
   * would only halve the speed. A value that is in the environment already stays.
   */
  private static final List<String> TCP_LIMITS =
      List.of(
          "OMPI_MCA_btl_tcp_eager_limit",
          "OMPI_MCA_btl_tcp_rndv_eager_limit",
          "OMPI_MCA_btl_tcp_max_send_size");

  private static final int TCP_LIMIT_BYTES = NativeTransport.FRAME_BYTES + 1024;
  private static final int MADV_HUGEPAGE = 14;
  private static final int TEXT_BYTES = 256;
  private static final Duration SETTLE = Duration.ofMillis(200);
  private static final Duration FINISH = Duration.ofSeconds(10);
  private static final int MAX_ERROR_BYTES = 4096;
  private static final int MAX_VERSION_BYTES = 8192;

  final Abi abi;
  private final String name;
  private final Consumer<String> broken;
  private final SymbolLookup symbols;
  private final MemorySegment isend;
  private final MemorySegment irecv;
  private final MemorySegment start;
  private final MemorySegment iprobe;
  private final MemorySegment test;
  private final MemorySegment getCount;
  private final long result = Arena.global().allocate(JAVA_LONG).address();
  private final Executor mainThread;
  private final int rank;
  private final int size;

  /**
   * Loads the first of these libraries that it can, each a path or a file name, and joins the job
   * that its launcher started.
   */
  MpiLibrary(List<String> candidates, Consumer<String> broken, ServiceThreads threads) {
    this.broken = broken;
    this.mainThread = threads.executor("mpi");
    MemorySegment setenv = Linker.nativeLinker().defaultLookup().findOrThrow("setenv");
    REQUIRED_SETTINGS.forEach((key, value) -> call(setenv, text(key), text(value), 1));
    TCP_LIMITS.forEach(key -> call(setenv, text(key), text("" + TCP_LIMIT_BYTES), 0));
    this.name =
        candidates.stream()
            .filter(MpiLibrary::loads)
            .findFirst()
            .orElseThrow(
                () -> new MpiLibraryException("no MPI library could be loaded from " + candidates));
    this.symbols = SymbolLookup.libraryLookup(name, Arena.global());
    this.isend = function("MPI_Isend");
    this.irecv = function("MPI_Irecv");
    this.start = function("MPI_Start");
    this.iprobe = function("MPI_Iprobe");
    this.test = function("MPI_Test");
    this.getCount = function("MPI_Get_count");
    String version = version();
    this.abi = Abi.of(name, symbols, standardVersion(), version);
    if (version.startsWith("Intel") && System.getenv("MPI_LOCALNRANKS") == null) {
      // Under any launcher but its own, Intel MPI must be told which library speaks to that one.
      String client = System.getenv("PMIX_RANK") != null ? "libpmix.so.2" : "libpmi2.so.0";
      call(setenv, text("I_MPI_PMI_LIBRARY"), text(client), 0);
    }
    boolean distrusted = ignoresSerializedOnUcx(version, System.getenv("OMPI_MCA_pml"));
    int level = distrusted ? abi.threadMultiple() : abi.threadSerialized();
    MemorySegment init = function("MPI_Init_thread");
    onMainThread(() -> call(init, 0, 0, level, result)).join();
    if (Memory.getInt(result) < abi.threadSerialized()) {
      throw new MpiLibraryException(
          name + " was built without support for threads (MPI_THREAD_SERIALIZED)");
    }
    // By default the library would have the launcher end the job, with nobody told why.
    call(function("MPI_Comm_set_errhandler"), abi.world(), abi.errorsReturn());
    call(function("MPI_Comm_rank"), abi.world(), result);
    this.rank = Memory.getInt(result);
    call(function("MPI_Comm_size"), abi.world(), result);
    this.size = Memory.getInt(result);
  }

  /** A failure there goes to the policy for all of Dogear's threads, which ends the rank. */
  private CompletableFuture<Boolean> onMainThread(Runnable task) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    mainThread.execute(
        () -> {
          task.run();
          done.complete(true);
        });
    return done;
  }

  private int standardVersion() {
    MemorySegment query = symbols.find("MPI_Abi_get_version").orElse(null);
    if (query == null) {
      return Abi.NOT_STANDARD;
    }
    call(query, result, result + Integer.BYTES);
    return Memory.getInt(result);
  }

  private String version() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment text = arena.allocate(MAX_VERSION_BYTES);
      call(function("MPI_Get_library_version"), text.address(), result);
      return text.getString(0);
    }
  }

  /**
   * Whether this may be an Open MPI that runs UCX in its single-threaded mode unless it is asked
   * for THREAD_MULTIPLE. Releases before 4.1.7, and 5.0.0 to 5.0.3, do. So may the previews of the
   * mended releases, such as 4.1.7a1, which vendors have shipped for years.
   *
   * @param pml the user's choice of messaging layers, if any; a leading ^ excludes them
   */
  static boolean ignoresSerializedOnUcx(String version, @Nullable String pml) {
    boolean mayUseUcx = pml == null || pml.isBlank() || pml.startsWith("^") != pml.contains("ucx");
    return mayUseUcx
        && version.matches(
            "(?s)Open MPI v(([1-3]|4\\.0|4\\.1\\.[0-6]|5\\.0\\.[0-3])\\D|(4\\.1\\.7|5\\.0\\.4)[a-z]).*");
  }

  private static boolean loads(String library) {
    try {
      SymbolLookup _ = SymbolLookup.libraryLookup(library, Arena.global());
      return true;
    } catch (IllegalArgumentException missing) {
      return false;
    }
  }

  String name() {
    return name;
  }

  int rank() {
    return rank;
  }

  /** The number of processes that the library has joined up. */
  int size() {
    return size;
  }

  /** Gives every rank each rank's short text. */
  List<String> exchange(String own) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(TEXT_BYTES);
      MemorySegment in = arena.allocate(JAVA_BYTE, (long) TEXT_BYTES * size);
      out.setString(0, own);
      long type = abi.byteType();
      MemorySegment allgather = function("MPI_Allgather");
      call7(
          allgather, out.address(), TEXT_BYTES, type, in.address(), TEXT_BYTES, type, abi.world());
      List<String> all = new ArrayList<>();
      for (long peer = 0; peer < size; peer++) {
        all.add(in.getString(peer * TEXT_BYTES));
      }
      return all;
    }
  }

  /** Memory that is never freed, and is one huge page if the kernel has one of this size. */
  long allocateHugePage(int bytes) {
    SymbolLookup c = Linker.nativeLinker().defaultLookup();
    if (invoke(c.findOrThrow("posix_memalign"), result, bytes, bytes, 0, 0, 0, 0) != 0) {
      throw new OutOfMemoryError("no native memory is left for " + bytes + " bytes of messages");
    }
    long page = Memory.getLong(result);
    int _ = invoke(c.findOrThrow("madvise"), page, bytes, MADV_HUGEPAGE, 0, 0, 0, 0);
    return page;
  }

  void startSend(long buffer, int bytes, int peer, int tag, long request) {
    call7(isend, buffer, bytes, abi.byteType(), peer, tag, abi.world(), request);
  }

  void startReceive(long buffer, int bytes, int peer, int tag, long request) {
    call7(irecv, buffer, bytes, abi.byteType(), peer, tag, abi.world(), request);
  }

  /** Makes a request for receives from any rank, which {@link #start} begins. */
  void prepareReceive(long buffer, int bytes, int tag, long request) {
    MemorySegment init = function("MPI_Recv_init");
    call7(init, buffer, bytes, abi.byteType(), abi.anySource(), tag, abi.world(), request);
  }

  void start(long request) {
    call7(start, request, 0, 0, 0, 0, 0, 0);
  }

  /** Whether a message has come from any rank that no receive has matched. */
  boolean probe(int tag, long status) {
    call7(iprobe, abi.anySource(), tag, abi.world(), result, status, 0, 0);
    return Memory.getInt(result) != 0;
  }

  boolean test(long request, long status) {
    call7(test, request, result, status, 0, 0, 0, 0);
    return Memory.getInt(result) != 0;
  }

  /** Withdraws a receive that nothing will match. */
  void cancel(long request) {
    call(function("MPI_Cancel"), request);
  }

  void free(long request) {
    call(function("MPI_Request_free"), request);
  }

  int receivedBytes(long status) {
    call7(getCount, status, abi.byteType(), result, 0, 0, 0, 0);
    return Memory.getInt(result);
  }

  /**
   * Leaves the job, once every rank has sent to every other and nothing is on its way.
   *
   * <p>MPICH 4.0 on UCX's TCP waits here for an answer from each peer, and stops answering when it
   * has its own. So it hangs if one rank starts while another is still in an earlier call. The
   * pause makes that rare, and the time limit makes it harmless.
   */
  void finish() {
    MemorySegment finalize = function("MPI_Finalize");
    boolean mayHang = abi.isMpich();
    CompletableFuture<Boolean> done =
        onMainThread(
            () -> {
              LockSupport.parkNanos(mayHang ? SETTLE.toNanos() : 0);
              call(finalize);
            });
    if (!mayHang) {
      done.join();
      return;
    }
    try {
      boolean _ = done.get(FINISH.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      // All frames have arrived, so the job's result does not depend on the library's end.
    }
  }

  private MemorySegment function(String symbol) {
    return symbols
        .find(symbol)
        .orElseThrow(
            () -> new MpiLibraryException(name + " is no MPI library: it lacks " + symbol));
  }

  private static long text(String value) {
    return Arena.global().allocateFrom(value).address();
  }

  private void call(MemorySegment function, long... arguments) {
    long[] a = Arrays.copyOf(arguments, 4);
    call7(function, a[0], a[1], a[2], a[3], 0, 0, 0);
  }

  private void call7(
      MemorySegment function, long a, long b, long c, long d, long e, long f, long g) {
    int code = invoke(function, a, b, c, d, e, f, g);
    if (code != 0) {
      MemorySegment text = Arena.global().allocate(MAX_ERROR_BYTES);
      int _ = invoke(function("MPI_Error_string"), code, text.address(), result, 0, 0, 0, 0);
      broken.accept(name + " failed: " + text.getString(0));
      throw new IllegalStateException("a rank went on after its native MPI had failed");
    }
  }

  private static int invoke(
      MemorySegment function, long a, long b, long c, long d, long e, long f, long g) {
    try {
      return (int) CALL.invokeExact(function, a, b, c, d, e, f, g);
    } catch (Throwable t) {
      throw new IllegalStateException("the native MPI could not be called", t);
    }
  }
}
