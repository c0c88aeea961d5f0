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
 * All of a program's state that is not on its stack, in its statics or in its heap.
 *
 * <p>A cut is {@link #beforeCut}, the heap with {@link #roots} and {@link #adapters}, {@link #save}
 * and {@link #afterCut}. A restore is {@link #beforeRestore}, the heap and {@link #afterRestore}.
 * Both run on the program's main thread.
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
  private long number = -1;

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
   * Tells the program's resources of the checkpoint, and checks what the heap does not show.
   *
   * @throws CheckpointDeclinedException after telling the resources that the checkpoint is over
   */
  public void beforeCut(long checkpoint) {
    long patience = checkpoint == number ? 0 : FIRST_PATIENCE_NANOS;
    number = checkpoint;
    try {
      hooks.beforeCheckpoint();
      savers().threads.await(patience);
      files.beforeCut();
    } catch (RuntimeException | Error e) {
      afterCut();
      // Closing and reopening resources in every call until one will do would cripple the job.
      if (e instanceof RetryAtNextCallException && hooks.hasResources()) {
        throw new CheckpointDeclinedException(String.valueOf(e.getMessage()));
      }
      throw e;
    }
  }

  /** The roots to add to the heap's. */
  public List<Stateful> roots() {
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

  /** The adapters for one checkpoint, after {@link #beforeCut}, or for one restore. */
  public List<Adapter> adapters() {
    List<Adapter> adapters = new ArrayList<>();
    List<Singleton> singletons = new ArrayList<>(JdkSingletons.of(out, err));
    singletons.addAll(host.singletons());
    adapters.add(new SingletonAdapter("jvm-singleton/1", singletons));
    adapters.addAll(IoAdapters.of(files));
    adapters.addAll(savers().threads.adapters());
    adapters.addAll(savers().jdk.adapters());
    adapters.add(settings.adapter());
    adapters.addAll(JdkLogging.adapters());
    return adapters;
  }

  /** Takes the cut. It comes last, when nothing else can put the cut off. */
  public void save(PartSink parts) {
    files.afterHeap();
    properties.save(parts);
    settings.save(parts);
    savers().jdk.save(parts);
    files.cut(number, parts);
  }

  /**
   * Takes a cut of the files and settings alone, for a program that sets all else up again by
   * itself.
   */
  public void cutFiles(long checkpoint, PartSink parts) {
    settings.save(parts);
    files.cutUnsaved(checkpoint, parts);
  }

  /** Tells the program's resources that it runs on, whether or not it was saved. */
  public void afterCut() {
    savers().threads.forget();
    hooks.afterCheckpoint();
  }

  /** Restores what must be in place before the heap is read. */
  public void beforeRestore(PartSource parts, Program program) {
    settings.restore(parts, program);
    properties.restore(parts);
    savers().jdk.beforeRestore(parts);
    files.resume(parts);
  }

  /** Restarts threads and tells resources, which runs the program's code. */
  public void afterRestore() {
    savers().jdk.install();
    savers().threads.restart();
    savers().jdk.continueThreadIds();
    savers().registrations.register();
    hooks.afterRestore();
  }

  private Savers savers() {
    if (savers == null) {
      savers = new Savers();
    }
    return savers;
  }
}
