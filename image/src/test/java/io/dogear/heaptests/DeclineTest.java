package io.dogear.heaptests;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.heap.Heaps;
import io.dogear.store.part.MemoryParts;
import java.lang.foreign.*;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.*;
import java.net.*;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.time.DayOfWeek;
import java.util.*;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import org.junit.jupiter.api.Test;

@SuppressWarnings({"UnusedVariable", "UnusedMethod"})
class DeclineTest {
  static final class Pool {
    Object socket;

    Pool(Object socket) {
      this.socket = socket;
    }
  }

  static final class Jni {
    long peer;

    native void step();
  }

  @Test
  void theMessageNamesTheThingThePathAndTheWayOut() throws Exception {
    try (Socket unconnected = new Socket()) {
      assertThatThrownBy(() -> Heaps.save(new Pool(unconnected)))
          .isExactlyInstanceOf(CheckpointDeclinedException.class)
          .hasMessage(
              "can't save a socket (java.net.Socket) at Solver.run: local 'db' -> Pool.socket;"
                  + " close it and set that variable to null when you have finished with it, or close and reopen it in an org.crac.Resource");
    }
  }

  @Test
  void allObstaclesAreListedAndThoseOfOneVariableAreCounted() throws Exception {
    try (Socket first = new Socket();
        Socket second = new Socket();
        Socket third = new Socket()) {
      Object[] held = {new Pool(List.of(first, second)), new double[9999], new Jni(), third};
      assertThatThrownBy(() -> Heaps.save(held))
          .isExactlyInstanceOf(CheckpointDeclinedException.class)
          .extracting(failure -> failure.getMessage().replaceAll(";.*", ""))
          .isEqualTo(
              """
            3 things can't be saved:
              - can't save native state (%s) at Solver.run: local 'db'[2]
              - can't save a socket (java.net.Socket) at Solver.run: local 'db'[3]
              - can't save a socket (java.net.Socket) at Solver.run: local 'db'[0] -> Pool.socket \
            -> List12.e0, and 1 more there"""
                  .formatted(Jni.class.getName()));
    }
  }

  @Test
  void aLastingObstacleOutweighsAPassingOne() {
    Iterator<DayOfWeek> days = new HashSet<>(List.of(DayOfWeek.values())).iterator();
    declines(List.of(days, new Jni()), "EnumMap", "native state");
  }

  @Test
  void anObjectThatTheJdkHasPutInAListDeclines() {
    MBeanServer registry = MBeanServerFactory.createMBeanServer();
    try {
      declines(registry, "registered in javax.management.MBeanServerFactory.mBeanServerList");
    } finally {
      MBeanServerFactory.releaseMBeanServer(registry);
    }
  }

  @Test
  void aLongPathIsShortened() {
    Object chain = new Object[] {null, new Jni()};
    for (int i = 0; i < 100_000; i++) {
      chain = new Pool(chain);
    }
    declines(chain, "Pool.socket -> (99984 more) -> Pool.socket", "Pool.socket[1];");
  }

  @Test
  void nativeStateDeclines() {
    declines(new Jni(), "native state", "Jni");
    declines(MemorySegment.ofAddress(4096).reinterpret(8).asByteBuffer(), "foreign");
    try (Arena arena = Arena.ofConfined()) {
      declines(arena.allocate(8).reinterpret(64), "foreign");
    }
    ByteBuffer freed = ByteBuffer.allocateDirect(8);
    ByteBuffer view = freed.slice();
    JdkInternals.UNSAFE.invokeCleaner(freed);
    declines(view, "was freed");
  }

  @Test
  void threadsAndProcessesDecline() throws Exception {
    declines(new Thread(() -> {}), "a thread");
    Process process = new ProcessBuilder("true").start();
    process.waitFor();
    declines(process, "a child process");
  }

  @Test
  void whatIsNotKnownToBeRestorableDeclines() throws Exception {
    try (ExecutorService pool = Executors.newFixedThreadPool(1)) {
      for (Object unknown :
          List.of(
              pool,
              new ThreadLocal<>(),
              java.lang.ref.Cleaner.create(),
              StackWalker.getInstance().walk(frames -> frames.findFirst()).orElseThrow())) {
        declines(
            new ArrayList<>(List.of(unknown)), "belongs to this JVM", "ArrayList.elementData[0]");
      }
    }
    declines(new MemoryParts(), "Dogear's own");
    declines(new MemoryParts[0], "Dogear's own");
  }

  @Test
  void anotherLoadersClassesDecline() throws Exception {
    URL classes = Pool.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes}, null)) {
      declines(loader.loadClass(Pool.class.getName()), "another class loader");
      declines(loader, "a class loader");
    }
  }

  @Test
  void anIteratorWhoseOrderMayChangePutsTheCheckpointOff() {
    Iterator<DayOfWeek> days = new HashSet<>(List.of(DayOfWeek.values())).iterator();
    assertThatThrownBy(() -> Heaps.save(days))
        .isInstanceOf(RetryAtNextCallException.class)
        .hasMessageContaining("EnumMap");
    days.forEachRemaining(_ -> {});
    Heaps.save(days);
  }

  private static void declines(Object value, String... words) {
    assertThatThrownBy(() -> Heaps.save(value))
        .isExactlyInstanceOf(CheckpointDeclinedException.class)
        .hasMessageContaining(" at Solver.run: local 'db'")
        .hasMessageContainingAll(words);
  }
}
