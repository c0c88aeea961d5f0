package io.dogear.image;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.record.Stateful;
import io.dogear.datatype.objects.SentClasses;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.change.HeapDependencies;
import io.dogear.image.change.Migration;
import io.dogear.image.environment.JvmEnvironment;
import io.dogear.image.heap.HeapReader;
import io.dogear.image.heap.HeapWriter;
import io.dogear.image.jdk.agent.RewrittenClasses;
import io.dogear.image.jdk.agent.SavedCoverage;
import io.dogear.image.jdk.frames.JdkFrames;
import io.dogear.image.loader.GeneratedClasses;
import io.dogear.image.loader.LambdaSite;
import io.dogear.image.loader.Program;
import io.dogear.image.loader.WrittenResources;
import io.dogear.image.stack.PendingCall;
import io.dogear.image.stack.StackReader;
import io.dogear.image.stack.StackResumer;
import io.dogear.image.stack.StackSize;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.image.threads.SavedThreads;
import io.dogear.image.threads.ThreadResumer;
import io.dogear.image.threads.ThreadStopper;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Saves and restores the JVM of an unchanged program: its threads, its statics, its environment,
 * the records that the caller adds, and all that these reach.
 *
 * <p>A capture is {@link #beginCapture}, {@link #write} and {@link #endCapture}, on one thread.
 */
public final class JvmImage {
  private final Program program;
  private final JvmEnvironment environment;
  private final UsedClasses usedClasses;
  private final ClassHashes hashes;
  private final SavedBuild build;
  private @Nullable SavedLoaders loaders;
  private final Set<CallLocation> verified = new HashSet<>();
  private final Set<String> sentEarlier = new HashSet<>();
  private final Object writing = new Object();

  private volatile List<PendingCall> lastSaved = List.of();
  private @Nullable StackReader stackReader;
  private @Nullable ImageCapture capturing;
  private @Nullable ThreadStopper holding;
  private @Nullable Restored restored;
  private volatile boolean prepared;

  private record Restored(
      ThreadResumer threads, JvmEnvironment.Restore environment, boolean inMainConstructor) {}

  /**
   * For a program that starts afresh. Make the image before the program starts, on its thread.
   *
   * @param describesBuild whether this image lists the classes that the program could yet load. One
   *     image of a job is enough for that.
   */
  public JvmImage(Program program, JvmEnvironment environment, boolean describesBuild) {
    this(program, environment, describesBuild, Map.of());
  }

  private JvmImage(
      Program program,
      JvmEnvironment environment,
      boolean describesBuild,
      Map<String, Long> fingerprints) {
    this.program = program;
    this.environment = environment;
    this.usedClasses = new UsedClasses(program.loader(), fingerprints);
    this.hashes = new ClassHashes(program.loader());
    this.build = new SavedBuild(program, describesBuild);

    environment.beginProgram();
    program.loader().observe(environment::classLoading);
    program.loader().generated().watch();
    program.install();
  }

  /**
   * Compares the resources that the job first changed after the checkpoint, once the files have
   * been rolled back. Also lists those that it had changed before, for all ranks to read in place.
   *
   * @throws RestartRefusedException if one is not as it was at the checkpoint
   */
  public static void checkRolledBack(Program program, List<PartSource> ranks) throws IOException {
    WrittenResources written = program.loader().resources().written();
    Set<String> writtenBeforeCheckpoint = SavedBuild.written(ranks);
    written.refresh();
    for (String name : writtenBeforeCheckpoint) {
      written.add(name);
    }
    if (!written.isEmpty()) {
      for (PartSource parts : ranks) {
        SavedBuild.requireSame(
            program,
            parts,
            name ->
                !written.contains(name) || WrittenResources.covers(writtenBeforeCheckpoint, name));
      }
    }
  }

  /** The stack size of the thread that is to restore and resume an image, or 0 for the default. */
  public static long stackBytes(PartSource parts) {
    return ImageHeader.read(parts).mainStackBytes();
  }

  /**
   * Loads an image, on the thread that will {@link #resume} it. None of the program's classes may
   * have loaded.
   *
   * @param callerRoots blank records to fill, like those that {@link #write} was given
   * @param migration from the {@link BuildComparison}, if the program has changed
   * @throws RestartRefusedException if it does not fit this program, this JVM or the files that it
   *     finds
   */
  public static JvmImage restore(
      Program program,
      JvmEnvironment environment,
      boolean describesBuild,
      List<Stateful> callerRoots,
      PartSource parts,
      Migration migration) {
    ImageHeader saved = ImageHeader.read(parts);
    MigratedImage migrated =
        migration.isEmpty() ? null : new MigratedImage(saved, migration, program.loader());
    ImageHeader header = migrated == null ? saved : migrated.header();
    header.requireSame(program);
    SavedCoverage.restore(program.loader(), classesOf(header.sites()), parts);
    StackSize.require(header.mainStackBytes());

    JvmImage image = new JvmImage(program, environment, describesBuild, header.fingerprints());
    JvmEnvironment.Restore restore = environment.beginRestore(parts, program);
    image.build.restore(parts, migration.lookups());
    if (saved.heap() != null) {
      image.sentEarlier.addAll(saved.heap().sent());
      if (saved.heap().traits().contains(HeapDependencies.Trait.SERIALISED_LAMBDA)) {
        image.sentEarlier.add(HeapDependencies.ANY_LAMBDA);
      }
    }
    List<String> initialised = new ArrayList<>(image.loaders().read(parts));
    initialised.addAll(header.initialised());
    StackResumer resumer = new StackResumer(program, header.sites(), initialised);
    LambdaSite.resume();
    FailedClasses failed = FailedClasses.read(program.loader(), parts);
    image.hashes.restore(parts);
    image.loaders().define();
    failed.failAgain();
    SavedThreads threads = header.threads();
    Stateful statics =
        migrated == null
            ? image.usedClasses.staticsOf(header.initialised())
            : migrated.statics(image.usedClasses, header.initialised());
    List<Stateful> roots =
        joined(
            header.version() == 1
                ? List.of(threads.stacks().getFirst(), statics, threads.format1Call())
                : List.of(threads, statics),
            callerRoots);
    try {
      restore.read(
          (more, adapters) ->
              HeapReader.read(
                  joined(joined(roots, more), List.of(image.loaders())),
                  joined(image.loaders().adapters(), adapters),
                  program.loader(),
                  parts));
    } catch (DamagedDataException e) {
      if (migrated != null && e.getCause() instanceof LinkageError cause) {
        // The checkpoint must not be marked as bad for a fault of the new build.
        throw new RestartRefusedException("the changed classes can't be loaded: " + cause);
      }
      throw e;
    }
    image.loaders().end();
    boolean inMainConstructor =
        threads.mainIndex() >= 0
            && threads.stacks().get(threads.mainIndex()).calls().getFirst().site().inConstructor();
    image.restored =
        new Restored(
            new ThreadResumer(threads, resumer, image::stackReader), restore, inMainConstructor);
    return image;
  }

  /**
   * Resumes all threads, and runs the main thread to its end. What that thread throws passes
   * through.
   *
   * @param restOfCall finishes a call that a thread was saved in, given the caller's record of it
   * @param giveUp ends the JVM for a failure that the program must not catch
   */
  public void resume(
      Function<Object, @Nullable Object> restOfCall, Consumer<RuntimeException> giveUp)
      throws Throwable {
    Restored loaded = Objects.requireNonNull(restored, "this image was not restored");
    restored = null;
    loaded.threads.prepare(
        new ThreadResumer.Host() {
          @Override
          public @Nullable Object finish(Object call) {
            return restOfCall.apply(call);
          }

          @Override
          public void resumed() {
            try {
              loaded.environment.end();
            } catch (RuntimeException e) {
              giveUp.accept(e);
            }
          }
        });
    Object result = loaded.threads.resume(loaded.environment.install());
    if (loaded.inMainConstructor) {
      program.start(result);
    }
  }

  /** Does the slow parts of a first capture. Call it off the program's thread, at any time. */
  public void prepare() {
    try {
      if (!prepared) {
        prepared = true;
        stackReader().warmUp();
        synchronized (writing) {
          WarmUp.run(program, environment);
          loaders().warmUp();
        }
      }
      RewrittenClasses.check(program.loader());
      usedClasses.warmUp();
      hashes.search();
      build.prepare();
    } catch (CheckpointDeclinedException | UncheckedIOException _) {
      // The capture finds the same, and reports it.
    }
  }

  /** Whether a thread that is not the program's may capture, wherever the program then is. */
  public boolean isSavableOutsideCalls() {
    // The hooks may count on running inside a call of the main thread.
    return !environment.hasHooks();
  }

  /**
   * Runs the program's hooks and stops its threads. Either step may decline.
   *
   * @param call the record of the call that the calling thread is in, or null on one of Dogear's
   *     threads
   * @param whileStopping runs the wait for the other threads, which may need the caller's locks
   */
  public void beginCapture(
      long checkpoint, @Nullable Object call, Consumer<Runnable> whileStopping) {
    releaseThreads();
    RewrittenClasses.check(program.loader());
    GeneratedClasses generated = program.loader().generated();
    capturing =
        new ImageCapture(
            environment,
            stackReader(),
            checkpoint,
            call,
            stop ->
                whileStopping.accept(
                    () -> {
                      generated.requests().settle(generated.all());
                      stop.run();
                    }));
  }

  /** Writes the image, with these records of the caller's among the heap's roots. */
  public void write(List<Stateful> callerRoots, PartSink parts) {
    ImageCapture capture = Objects.requireNonNull(capturing);
    synchronized (writing) {
      SavedLoaders own = loaders();
      own.beginWrite(ImageHeader.callsOf(capture.threads()));
      try {
        capture.write(
            (roots, adapters) ->
                write(
                    capture.threads(),
                    joined(joined(callerRoots, roots), List.of(own)),
                    joined(own.adapters(), adapters),
                    parts),
            parts);
      } finally {
        own.end();
      }
    }
  }

  private void write(
      SavedThreads threads, List<Stateful> otherRoots, List<Adapter> adapters, PartSink parts) {
    List<String> initialised = usedClasses.initialised();
    List<Stateful> roots = joined(List.of(threads, usedClasses.staticsOf(initialised)), otherRoots);
    Collection<Class<?>> named = HeapWriter.write(roots, adapters, program.loader(), parts);
    hashes.write(named, parts);
    Set<String> sent = new HashSet<>(sentEarlier);
    sent.addAll(SentClasses.names());
    List<PendingCall> calls = ImageHeader.callsOf(threads);
    Map<CallLocation, Long> jdkMethods = new HashMap<>();
    for (PendingCall call : calls) {
      if (call.site().isJdks()) {
        jdkMethods.put(call.site(), JdkFrames.fingerprint(call.site()));
      }
    }
    new ImageHeader(
            ImageHeader.VERSION,
            Runtime.version().feature(),
            program.mainClassName(),
            usedClasses.fingerprints(),
            initialised,
            threads,
            jdkMethods,
            HeapDependencies.of(named, sent))
        .write(parts);
    StackListing.writeAll(threads, parts);
    // A class may have loaded since the capture began.
    RewrittenClasses.check(program.loader());
    SavedCoverage.write(
        program.loader(), classesOf(calls.stream().map(PendingCall::site).toList()), parts);
    FailedClasses.write(joined(program.loader().classes(), loaders().classes()), calls, parts);
    loaders().write(parts);
    build.write(parts);
    lastSaved = calls;
  }

  /**
   * Ends a capture, whether or not the image was written.
   *
   * @param standStill whether the other threads stay stopped until {@link #releaseThreads}
   */
  public void endCapture(boolean standStill) {
    ImageCapture capture = capturing;
    capturing = null;
    if (capture != null) {
      holding = capture.end(standStill);
    }
  }

  /** Lets the threads go on that {@link #endCapture} has left stopped, if any. */
  public void releaseThreads() {
    if (holding != null) {
      holding.release();
      holding = null;
    }
  }

  /**
   * Declines unless the JVM accepts the code that would resume the last image. Any thread may call.
   */
  public void verifyResumable() {
    synchronized (verified) {
      List<CallLocation> sites = lastSaved.stream().map(PendingCall::site).distinct().toList();
      if (!verified.containsAll(sites)) {
        StackResumer.verify(program.loader(), sites);
        verified.addAll(sites);
      }
    }
  }

  /** Made on first use, to keep it out of the start of a job. */
  private synchronized StackReader stackReader() {
    if (stackReader == null) {
      stackReader = new StackReader(program.loader());
    }
    return stackReader;
  }

  private static Set<String> classesOf(Collection<CallLocation> sites) {
    Set<String> names = new TreeSet<>();
    for (CallLocation site : sites) {
      names.add(site.className());
    }
    return names;
  }

  private synchronized SavedLoaders loaders() {
    if (loaders == null) {
      loaders = new SavedLoaders(program.loader());
    }
    return loaders;
  }

  private static <T> List<T> joined(Collection<T> first, Collection<T> second) {
    List<T> all = new ArrayList<>(first);
    all.addAll(second);
    return all;
  }
}
