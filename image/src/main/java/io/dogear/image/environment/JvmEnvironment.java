package io.dogear.image.environment;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.base.record.Stateful;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.adapter.Singleton;
import io.dogear.image.adapter.SingletonAdapter;
import io.dogear.image.jdk.io.IoAdapters;
import io.dogear.image.jdk.logging.JdkLogging;
import io.dogear.image.jdk.statics.JdkRegistrations;
import io.dogear.image.jdk.statics.JdkSingletons;
import io.dogear.image.jdk.statics.JdkState;
import io.dogear.image.jdk.statics.JvmDefaults;
import io.dogear.image.jdk.statics.ReadlnBuffer;
import io.dogear.image.jdk.threads.IdleThreads;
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
 * idle threads, its settings and what it has changed inside the JDK.
 *
 * <p>Some of that state is saved in the heap, through the roots and adapters that this class gives,
 * and some in parts of its own. {@link #beginCapture} and {@link #beginRestore} each take the first
 * step and return an object that has the others. Both run on the program's main thread.
 */
public final class JvmEnvironment {
  /** How long the first try at a checkpoint waits for threads that are just finishing a task. */
  private static final long FIRST_PATIENCE_NANOS = 1_000_000_000;

  private final PrintStream out = System.out;
  private final PrintStream err = System.err;
  private final StandardInput in = new StandardInput(new FileInputStream(FileDescriptor.in));
  private final ChangedProperties properties = new ChangedProperties();

  /** Made after the properties are copied: once it records, each such copy walks the stack. */
  private final RankSettings settings;

  private final ProgramFiles files;
  private final CheckpointHooks hooks;
  private final ProgramHost host;
  private @Nullable Savers savers;
  private long lastTriedCheckpoint = -1;

  /** Writes or reads the heap, with the environment's roots and adapters. */
  public interface HeapTransfer {
    void run(List<Stateful> roots, List<Adapter> adapters);
  }

  /** What only a checkpoint or a restore needs, and so is not loaded at start-up. */
  private static final class Savers {
    final IdleThreads threads = new IdleThreads();
    final JvmDefaults defaults = new JvmDefaults();
    final JdkRegistrations registrations = new JdkRegistrations();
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

  /**
   * Tells the program's hooks of a checkpoint, and waits for its other threads to become idle.
   *
   * @throws CheckpointDeclinedException after telling the hooks that the checkpoint is over
   */
  public Capture beginCapture(long checkpoint) {
    long patience = checkpoint == lastTriedCheckpoint ? 0 : FIRST_PATIENCE_NANOS;
    lastTriedCheckpoint = checkpoint;
    Capture capture = new Capture(checkpoint);
    try {
      hooks.beforeCheckpoint();
      savers().threads.await(patience);
      files.beforeCut();
      return capture;
    } catch (RuntimeException | Error e) {
      capture.end();
      // Closing and reopening resources in every call until one will do would cripple the job.
      if (e instanceof RetryAtNextCallException && hooks.hasResources()) {
        throw new CheckpointDeclinedException(String.valueOf(e.getMessage()));
      }
      throw e;
    }
  }

  /** A checkpoint whose hooks have run, and for which the heap may now be written. */
  public final class Capture {
    private final long checkpoint;

    private Capture(long checkpoint) {
      this.checkpoint = checkpoint;
    }

    /** Has the heap written, and then writes the parts that lie outside it. */
    public void write(HeapTransfer heap, PartSink parts) {
      heap.run(roots(), adapters());
      files.afterHeap();
      properties.save(parts);
      settings.save(parts);
      savers().jdk.save(parts);
      // This comes last, when nothing else can postpone the checkpoint.
      files.cut(checkpoint, parts);
    }

    /** Tells the hooks that the program runs on, whether or not it was saved. */
    public void end() {
      savers().threads.forget();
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

    /** Restarts the threads and tells the hooks, which runs the program's code. */
    public void end() {
      savers().jdk.install();
      savers().threads.restart();
      savers().jdk.continueThreadIds();
      savers().registrations.register();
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
        new ReadlnBuffer());
  }

  /** New adapters for one heap. They know the threads that the last capture found idle. */
  public List<Adapter> adapters() {

    List<Singleton> singletons = new ArrayList<>(JdkSingletons.of(out, err));
    singletons.addAll(host.singletons());
    List<Adapter> adapters = new ArrayList<>();
    adapters.add(new SingletonAdapter("jvm-singleton/1", singletons));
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

  private Savers savers() {
    if (savers == null) {
      savers = new Savers();
    }
    return savers;
  }
}
