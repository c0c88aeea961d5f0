package io.dogear.image.environment;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.Obstacles;
import io.dogear.base.record.Stateful;
import io.dogear.files.tracking.ChildProcesses;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.adapter.Singleton;
import io.dogear.image.adapter.SingletonAdapter;
import io.dogear.image.jdk.foreign.NativeState;
import io.dogear.image.jdk.io.IoAdapters;
import io.dogear.image.jdk.logging.JdkLogging;
import io.dogear.image.jdk.statics.JdkRegistrations;
import io.dogear.image.jdk.statics.JdkSingletons;
import io.dogear.image.jdk.statics.JdkState;
import io.dogear.image.jdk.statics.JvmDefaults;
import io.dogear.image.jdk.statics.ReadlnBuffer;
import io.dogear.image.jdk.threads.ThreadRoster;
import io.dogear.image.jdk.threads.ThreadSavers;
import io.dogear.image.loader.Program;
import io.dogear.image.loader.ProgramHost;
import io.dogear.image.settings.RankSettings;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All of a program's state that is not on its stack, in its statics or in its heap: its files, its
 * thread objects, its settings and what it has changed inside the JDK.
 *
 * <p>Some of that state is saved in the heap, through the roots and adapters that this class gives,
 * and some in parts of its own. {@link #beginCapture} and {@link #beginRestore} each take the first
 * step and return an object that has the others.
 */
public final class JvmEnvironment {
  /** How long the first try at a checkpoint waits for a thread to stop. */
  private static final long FIRST_PATIENCE_NANOS = 1_000_000_000;

  private static final long LATER_PATIENCE_NANOS = 250_000_000;

  /** The way out of any obstacle, since a declared job saves only what it names. */
  private static final String DECLARE_STATE =
      "If you can't change that code, as when it is a library's, declare the program's state (see docs/declared-state.md)";

  private final PrintStream out = System.out;
  private final PrintStream err = System.err;
  private final StandardInput in = new StandardInput(new FileInputStream(FileDescriptor.in));
  private final ChangedProperties properties = new ChangedProperties();

  /** Made after the properties are copied: once it records, each such copy walks the stack. */
  private final RankSettings settings;

  private final ProgramFiles files;
  private final CheckpointHooks hooks;
  private final ProgramHost host;
  private ThreadRoster roster = new ThreadRoster();
  private @Nullable Savers savers;
  private long lastTriedCheckpoint = -1;
  private boolean foundLastingObstacle;

  /** Writes or reads the heap, with the environment's roots and adapters. */
  public interface HeapTransfer {
    void run(List<Stateful> roots, List<Adapter> adapters);
  }

  /** What only a checkpoint or a restore needs, and so is not loaded at start-up. */
  private final class Savers {
    final ThreadSavers threads = new ThreadSavers(roster);
    final JvmDefaults defaults = new JvmDefaults(roster.main());
    final JdkRegistrations registrations = new JdkRegistrations();
    final NativeState natives = new NativeState(files);
    final JdkLogging logging = new JdkLogging();
    final JdkState jdk = new JdkState(threads.cleanups());
  }

  /**
   * Takes the JVM as it is now for what a program starts with, and replaces {@code System.in}. No
   * class of the program may have been loaded.
   */
  public JvmEnvironment(ProgramFiles files, CheckpointHooks hooks, ProgramHost host) {
    this.settings = new RankSettings(host);
    this.host = host;
    this.files = files;
    this.hooks = hooks;
    System.setIn(in);
  }

  /** The stream that the program starts with as {@code System.in}. */
  public StandardInput standardInput() {
    return in;
  }

  /** Is shown each of the program's class files before it is defined. */
  public void classLoading(byte[] classFile) {
    files.classLoading(classFile);
    in.classLoading(classFile);
  }

  /** Whether the program has registered hooks to run around a checkpoint. */
  public boolean hasHooks() {
    return hooks.hasResources();
  }

  /** Notes that a program is about to start, or to be restored, on the calling thread. */
  public synchronized void beginProgram() {
    roster = new ThreadRoster();
    savers = null;
  }

  /** The program's child processes, or null if it can't have any. */
  public @Nullable ChildProcesses children() {
    return files.children();
  }

  /** Which threads are the program's. */
  public ThreadRoster roster() {
    return roster;
  }

  /**
   * Tells the program's hooks of a checkpoint.
   *
   * @throws CheckpointDeclinedException after telling the hooks that the checkpoint is over
   */
  public Capture beginCapture(long checkpoint) {
    Capture capture = new Capture(checkpoint, checkpoint != lastTriedCheckpoint);
    lastTriedCheckpoint = checkpoint;
    hooks.beforeCheckpoint();
    return capture;
  }

  /** A checkpoint whose hooks have run. */
  public final class Capture {
    private final long checkpoint;
    private final boolean isFirstTry;
    private final Obstacles obstacles = new Obstacles();

    private Capture(long checkpoint, boolean isFirstTry) {
      this.checkpoint = checkpoint;
      this.isFirstTry = isFirstTry;
    }

    /** How long to wait for a thread that does not stop. */
    public long patienceNanos() {
      return isFirstTry ? FIRST_PATIENCE_NANOS : LATER_PATIENCE_NANOS;
    }

    /** Checks what the heap does not show, once these threads stand still. */
    public void threadsStopped(List<Thread> threads) {
      savers().threads.begin(threads, isFirstTry ? FIRST_PATIENCE_NANOS : 0);
      obstacles.check(files::beforeCut);
      // A later try looks for more obstacles only if an earlier one has found a lasting obstacle.
      if (!isFirstTry && !foundLastingObstacle && !obstacles.isLasting()) {
        obstacles.throwIfAny();
      }
    }

    /** Has the heap written, and then writes the parts that lie outside it. */
    public void write(HeapTransfer heap, PartSink parts) {
      List<Stateful> roots = new ArrayList<>(roots());
      if (!obstacles.isEmpty()) {
        roots.add(new KnownObstacles(obstacles));
      }
      obstacles.check(() -> heap.run(roots, adapters()));
      files.afterHeap(obstacles);
      foundLastingObstacle = obstacles.isLasting();
      boolean saysDeclare =
          obstacles.reasons().stream().allMatch(text -> text.contains("declare the"));
      obstacles.throwIfAny(foundLastingObstacle && !saysDeclare ? DECLARE_STATE : "");
      properties.save(parts);
      settings.save(parts);
      savers().jdk.save(parts);
      // This comes last, when nothing else can postpone the checkpoint.
      files.cut(checkpoint, parts);
    }

    /** Tells the hooks that the program runs on, whether or not it was saved. */
    public void end() {
      savers().threads.end();
      hooks.afterCheckpoint();
    }
  }

  /** Restores what the JDK reads while the program's classes load and its objects are made. */
  public Restore beginRestore(PartSource parts, Program program) {
    settings.restore(parts, program);
    properties.restore(parts);
    savers().jdk.beforeRestore(parts);
    files.resume(parts);
    return new Restore();
  }

  /** A restore whose settings are in place, and for which the heap may now be read. */
  public final class Restore {
    private Restore() {}

    /** Has the heap read. */
    public void read(HeapTransfer heap) {
      heap.run(roots(), adapters());
    }

    /**
     * Gives the JDK back what the program had set in it, and returns the saved threads' starter.
     */
    public ThreadSavers install() {
      savers().jdk.install();
      savers().threads.restartServices();
      savers().jdk.continueThreadIds();
      savers().registrations.register();
      return savers().threads;
    }

    /** Tells the hooks, once the program's threads go on. */
    public void end() {
      hooks.afterRestore();
    }
  }

  /** The order of the roots is part of the stored format. */
  private List<Stateful> roots() {
    Savers all = savers();
    return List.of(
        files,
        in,
        all.defaults,
        all.registrations,
        all.logging,
        hooks,
        all.jdk,
        new ReadlnBuffer(),
        all.natives);
  }

  /** New adapters for one heap. They know the threads that the last capture stopped. */
  public List<Adapter> adapters() {

    List<Singleton> singletons = new ArrayList<>(JdkSingletons.of(out, err));
    singletons.addAll(host.singletons());
    List<Adapter> adapters = new ArrayList<>();
    adapters.add(new SingletonAdapter("jvm-singleton/1", singletons));
    adapters.addAll(savers().natives.adapters());
    adapters.addAll(IoAdapters.of(files));
    adapters.addAll(savers().threads.adapters());
    adapters.addAll(savers().jdk.adapters());
    adapters.add(settings.adapter());
    adapters.addAll(JdkLogging.adapters());
    return adapters;
  }

  /** Saves only the files and the settings, for a program that sets all else up again by itself. */
  public void cutFiles(long checkpoint, PartSink parts) {
    settings.save(parts);
    files.cutUnsaved(checkpoint, parts);
  }

  private synchronized Savers savers() {
    if (savers == null) {
      savers = new Savers();
    }
    return savers;
  }
}
