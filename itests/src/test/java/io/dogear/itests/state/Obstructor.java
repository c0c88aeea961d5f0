package io.dogear.itests.state;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.security.Security;
import java.util.Timer;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.net.ssl.SSLContext;
import mpi.MPI;
import org.crac.CheckpointException;
import org.crac.Core;

/** Holds one thing after another that can't be saved, and prints what a checkpoint says to it. */
public final class Obstructor {
  private static MappedByteBuffer mapped;

  private Obstructor() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    threads();
    connections();
    files();
    insideTheJdk();
    signal();
    rawMemory();
    addresses();
    attempt("nothing");
    DatagramChannel.open();
    attempt("dropped");
    System.load(System.getProperty("java.home") + "/lib/" + System.mapLibraryName("prefs"));
    attempt("jni");
    downcall();
    MPI.Finalize();
  }

  private static void threads() throws Exception {
    Semaphore release = new Semaphore(0);
    Runnable waiting = () -> release.acquireUninterruptibly();
    for (Thread.Builder kind :
        new Thread.Builder[] {
          Thread.ofPlatform().name("plain"), Thread.ofVirtual().name("light")
        }) {
      Thread thread = kind.start(waiting);
      attempt(thread.getName());
      release.release();
      thread.join();
    }
    ScheduledExecutorService scheduler = Executors.newScheduledThreadPool(1);
    var _ = scheduler.schedule(() -> {}, 1, TimeUnit.HOURS);
    attempt("scheduled");
    scheduler.shutdownNow();
    Timer timer = new Timer("ticker");
    attempt("timer");
    timer.cancel();
    ForkJoinPool.ForkJoinWorkerThreadFactory factory =
        pool ->
            new ForkJoinWorkerThread(pool) {
              @Override
              protected void onStart() {
                release.release();
              }
            };
    try (ForkJoinPool pool = new ForkJoinPool(1, factory, null, false)) {
      pool.execute(() -> {});
      release.acquire();
      attempt("worker");
    }
  }

  private static void connections() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      attempt("socket");
      server.setSoTimeout(0);
    }
    Thread listener;
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      listener = Thread.ofPlatform().name("listener").start(new FutureTask<>(server::accept));
      attempt("blocked");
    }
    listener.join();
    try (DatagramChannel _ = DatagramChannel.open()) {
      attempt("channel");
    }
    long child = new ProcessBuilder("sleep", "600").start().pid();
    attempt("child");
    ProcessHandle handle = ProcessHandle.of(child).orElseThrow();
    handle.destroyForcibly();
    handle.onExit().get();
  }

  private static void files() throws Exception {
    try (FileChannel channel = FileChannel.open(Path.of("data"), CREATE, READ, WRITE)) {
      mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 8);
      long address = MemorySegment.ofBuffer(mapped).address();
      attempt("mapping");
      mapped.putLong(address);
      mapped = null;
    }
    try (FileChannel nameless = FileChannel.open(Path.of("gone"), CREATE, WRITE, DELETE_ON_CLOSE)) {
      attempt("deleted");
      nameless.force(false);
    }
  }

  private static void insideTheJdk() throws Exception {
    NotificationEmitter memory = (NotificationEmitter) ManagementFactory.getMemoryMXBean();
    NotificationListener listener = (_, _) -> {};
    memory.addNotificationListener(listener, null, null);
    attempt("listener");
    ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
        .removeNotificationListener(listener);
    SSLContext.setDefault(SSLContext.getInstance("TLS"));
    attempt("context");
    SSLContext.setDefault(SSLContext.getInstance("Default"));
    Security.getProvider("SUN").put("MessageDigest.Mine", "Mine");
    attempt("service");
    Security.getProvider("SUN").remove("MessageDigest.Mine");
  }

  private record Cursor(long address) {}

  @SuppressWarnings("restricted")
  private static void addresses() throws Exception {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment cells = arena.allocate(ValueLayout.ADDRESS, 4);
      attempt("segment");
      long address = cells.address();
      attempt("local");
      Cursor cursor = new Cursor(address + 8);
      attempt("field");
      MemorySegment.ofAddress(cursor.address()).reinterpret(8).set(ValueLayout.ADDRESS, 0, cells);
      attempt("pointer");
    }
  }

  @SuppressWarnings("restricted")
  private static void downcall() throws Exception {
    Linker linker = Linker.nativeLinker();
    linker.downcallHandle(
        linker.defaultLookup().findOrThrow("drand48"),
        FunctionDescriptor.of(ValueLayout.JAVA_DOUBLE));
    attempt("downcall");
  }

  private static void signal() throws Exception {
    Class<?> type = Class.forName("sun.misc.Signal");
    Class<?> handler = Class.forName("sun.misc.SignalHandler");
    Method handle = type.getMethod("handle", type, handler);
    Object signal = type.getConstructor(String.class).newInstance("WINCH");
    Object own =
        Proxy.newProxyInstance(
            Obstructor.class.getClassLoader(), new Class<?>[] {handler}, (_, _, _) -> null);
    Object old = handle.invoke(null, signal, own);
    attempt("signal");
    handle.invoke(null, signal, old);
  }

  private static void rawMemory() throws Exception {
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field field = type.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    Object address = type.getMethod("allocateMemory", long.class).invoke(field.get(null), 8L);
    mapped = (MappedByteBuffer) ByteBuffer.allocateDirect(8);
    type.getMethod("putLong", long.class, long.class)
        .invoke(field.get(null), address, MemorySegment.ofBuffer(mapped).address());
    attempt("unsafe");
    mapped = null;
    type.getMethod("freeMemory", long.class).invoke(field.get(null), address);
  }

  private static void attempt(String name) throws Exception {
    try {
      Core.checkpointRestore();
      System.out.println(name + ": saved");
    } catch (CheckpointException e) {
      System.out.println(name + ": " + e.getSuppressed()[0].getMessage().replace('\n', ' '));
    }
  }
}
