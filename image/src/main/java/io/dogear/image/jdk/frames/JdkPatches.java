package io.dogear.image.jdk.frames;

import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.Jvmti;
import io.dogear.image.jdk.hotspot.PollHooks;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/**
 * Patches the JDK's waits, so that a waiting thread can be stopped and its deadline survives a
 * restart. A JVM that never stops a waiting thread is never patched.
 *
 * <p>A running frame keeps the code that it started with. So each poll goes at the entry of a short
 * method that a waiting thread calls again whenever it is woken.
 */
public final class JdkPatches {
  private static final String CONCURRENT = "java.util.concurrent.";

  /**
   * The methods that get a poll, by class. Fork-join workers park without {@code LockSupport}, but
   * call {@code Thread.interrupted} first. A timer's thread asks its queue after each wait.
   */
  private static final Map<String, Set<String>> WAITS =
      Map.of(
          CONCURRENT + "locks.LockSupport",
          Set.of("park", "parkNanos", "parkUntil"),
          "java.lang.Thread",
          Set.of("interrupted"),
          "java.util.TaskQueue",
          Set.of("isEmpty"));

  /** The classes whose {@code run} gets a poll in a restored JVM, to catch a restored thread. */
  private static final Set<String> THREADS =
      Set.of(
          "java.lang.Thread",
          "java.util.TimerThread",
          CONCURRENT + "ForkJoinWorkerThread",
          CONCURRENT + "DelayScheduler");

  /** The classes in {@code java.util.concurrent} that keep values of {@code System.nanoTime}. */
  private static final String CLOCK_READERS =
      """
      AbstractExecutorService CompletableFuture CompletableFuture$Signaller DelayScheduler Exchanger
      ForkJoinPool ForkJoinTask FutureTask LinkedTransferQueue$DualNode Phaser$QNode
      ScheduledThreadPoolExecutor ScheduledThreadPoolExecutor$ScheduledFutureTask
      SubmissionPublisher$BufferedSubscription ThreadPerTaskExecutor
      locks.AbstractQueuedLongSynchronizer locks.AbstractQueuedLongSynchronizer$ConditionObject
      locks.AbstractQueuedSynchronizer locks.AbstractQueuedSynchronizer$ConditionObject
      locks.StampedLock ForkJoinTask$InvokeAnyRoot""";

  private static final Map<Class<?>, byte[]> INSTALLED = new ConcurrentHashMap<>();

  /** A stack has many frames of one class, and patching a large class takes milliseconds. */
  private static final Map<Class<?>, byte[]> RESTORED = new ConcurrentHashMap<>();

  private JdkPatches() {}

  /** Gives the JDK's waits their polls, unless they have them. */
  public static synchronized void patchWaits() {
    if (INSTALLED.isEmpty()) {
      install(WAITS.keySet(), false);
    }
  }

  /**
   * Readies a restored JVM for its threads, before any of them starts.
   *
   * @param nanoTime what the clock of the JDK's waits is to show now
   */
  public static synchronized void patchForRestore(long nanoTime) {
    // This comes first, or the clock could jump under a wait of one of Dogear's own threads.
    PollHooks.setJdkNanoTime(nanoTime);
    if (!INSTALLED.containsKey(ForkJoinWorkerThread.class)) {
      Set<String> names = new HashSet<>(clockReaders());
      names.addAll(WAITS.keySet());
      names.addAll(THREADS);
      install(names, true);
    }
  }

  static List<String> clockReaders() {
    return Stream.of(CLOCK_READERS.split("\\s+")).map(CONCURRENT::concat).toList();
  }

  private static void install(Set<String> names, boolean restored) {
    Class<?> _ = PollHooks.type();
    Map<Class<?>, byte[]> patched = new HashMap<>();
    for (String name : names) {
      Class<?> type = JdkInternals.type(name);
      patched.put(type, restored ? restored(type) : patch(type, false));
    }
    INSTALLED.putAll(patched);
    Jvmti.redefine(patched);
  }

  /** The class file whose offsets a running frame of this class has. */
  public static byte[] running(Class<?> type) {
    byte[] installed = INSTALLED.get(type);
    return installed != null ? installed : JdkInternals.classFileOf(type);
  }

  /** The class file as a restored JVM has it. Its calls are numbered as in {@link #running}. */
  public static byte[] restored(Class<?> type) {
    return RESTORED.computeIfAbsent(type, each -> patch(each, true));
  }

  private static byte[] patch(Class<?> type, boolean restored) {
    Set<String> waits = WAITS.getOrDefault(type.getName(), Set.of());
    boolean catchesThreads = restored && THREADS.contains(type.getName());
    boolean shiftsClock = restored && type.getName().startsWith(CONCURRENT);
    ClassReader reader = new ClassReader(JdkInternals.classFileOf(type));
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(
        new ClassVisitor(ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access,
              String name,
              String descriptor,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
            boolean polls = waits.contains(name) || (catchesThreads && name.equals("run"));
            return polls || shiftsClock ? new MethodPatcher(next, polls, shiftsClock) : next;
          }
        },
        0);
    return writer.toByteArray();
  }

  private static final class MethodPatcher extends MethodVisitor {
    private final boolean polls;
    private final boolean shiftsClock;

    MethodPatcher(MethodVisitor next, boolean polls, boolean shiftsClock) {
      super(ASM9, next);
      this.polls = polls;
      this.shiftsClock = shiftsClock;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      if (polls) {
        super.visitMethodInsn(INVOKESTATIC, PollHooks.OWNER, PollHooks.JDK_POLL, "()V", false);
      }
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      boolean clock = shiftsClock && owner.equals("java/lang/System") && name.equals("nanoTime");
      super.visitMethodInsn(opcode, clock ? PollHooks.OWNER : owner, name, descriptor, isInterface);
    }
  }
}
