package io.dogear.image;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.record.Stateful;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.environment.JvmEnvironment;
import io.dogear.image.heap.HeapReader;
import io.dogear.image.heap.HeapWriter;
import io.dogear.image.loader.LambdaSite;
import io.dogear.image.loader.Program;
import io.dogear.image.loader.WrittenResources;
import io.dogear.image.stack.PendingCall;
import io.dogear.image.stack.SavedStack;
import io.dogear.image.stack.StackReader;
import io.dogear.image.stack.StackResumer;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Saves and restores the JVM of an unchanged program: its stack, its statics, its environment, the
 * records that the caller adds, and all that these reach.
 *
 * <p>A capture is {@link #beginCapture}, {@link #write} and {@link #endCapture}, on the program's
 * main thread.
 */
public final class JvmImage {
  private final Program program;
  private final JvmEnvironment environment;
  private final UsedClasses usedClasses;
  private final ClassHashes hashes;
  private final SavedBuild build;
  private final Set<CallLocation> verified = new HashSet<>();
  private final Object writing = new Object();

  private volatile List<PendingCall> lastSaved = List.of();
  private @Nullable StackReader stackReader;
  private @Nullable Capturing capturing;
  private volatile @Nullable Restored restored;
  private volatile boolean prepared;

  private record Capturing(SavedStack stack, JvmEnvironment.Capture environment) {}

  private record Restored(StackResumer resumer, JvmEnvironment.Restore environment) {}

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

    program.loader().observe(environment::classLoading);
    program.install();
  }

  /**
   * Checks that the ranks' images fit this program and this JDK. Loads none of the program.
   * Resources that the job has changed since are left to {@link #checkRolledBack}.
   *
   * @throws RestartRefusedException if not, naming the difference
   */
  public static void check(Program program, List<PartSource> ranks) {
    WrittenResources written = program.loader().resources().written();
    Set<String> writtenBeforeCheckpoint = SavedBuild.written(ranks);
    for (PartSource parts : ranks) {
      ImageHeader.read(parts).requireSame(program);
      SavedBuild.requireSame(
          program,
          parts,
          name -> written.contains(name) || WrittenResources.covers(writtenBeforeCheckpoint, name));
    }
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
            program, parts, name -> WrittenResources.covers(writtenBeforeCheckpoint, name));
      }
    }
  }

  /** The stack size of the thread that is to restore and resume an image, or 0 for the default. */
  public static long stackBytes(PartSource parts) {
    return StackSize.bytesFor(ImageHeader.read(parts));
  }

  /**
   * Loads an image, on the thread that will {@link #resume} it. None of the program's classes may
   * have loaded.
   *
   * @param callerRoots blank records to fill, like those that {@link #write} was given
   * @throws RestartRefusedException if it does not fit this program, this JVM or the files that it
   *     finds
   */
  public static JvmImage restore(
      Program program,
      JvmEnvironment environment,
      boolean describesBuild,
      List<Stateful> callerRoots,
      PartSource parts) {
    ImageHeader header = ImageHeader.read(parts);
    header.requireSame(program);
    StackSize.require(header);
    StackResumer resumer = new StackResumer(program, header.calls(), header.initialised());
    JvmImage image = new JvmImage(program, environment, describesBuild, header.fingerprints());
    JvmEnvironment.Restore restore = environment.beginRestore(parts, program);
    image.restored = new Restored(resumer, restore);
    image.build.restore(parts);
    LambdaSite.resume();
    FailedClasses failed = FailedClasses.read(program.loader(), parts);
    image.hashes.restore(parts);
    failed.failAgain();
    List<Stateful> roots =
        joined(
            List.of(resumer.stack(), image.usedClasses.staticsOf(header.initialised())),
            callerRoots);
    restore.read(
        (more, adapters) ->
            HeapReader.read(joined(roots, more), adapters, program.loader(), parts));
    return image;
  }

  /**
   * Returns from the call that the program was saved in, and runs it to its end. What the program
   * throws passes through.
   */
  public void resume(Supplier<@Nullable Object> restOfCall) throws Throwable {
    Restored loaded = restored;
    if (loaded == null) {
      throw new IllegalStateException("this image was not restored");
    }
    loaded.environment().end();
    loaded.resumer().run(restOfCall);
  }

  /** Does the slow parts of a first capture. Call it off the program's thread, at any time. */
  public void prepare() {
    try {
      if (!prepared) {
        prepared = true;
        stackReader().warmUp();
        synchronized (writing) {
          WarmUp.run(program, environment);
        }
      }
      usedClasses.warmUp();
      hashes.search();
      build.prepare();
    } catch (CheckpointDeclinedException | UncheckedIOException _) {
      // The capture finds the same, and reports it.
    }
  }

  /** Reads the calling thread's stack and runs the program's hooks. Either step may decline. */
  public void beginCapture(long checkpoint) {
    SavedStack stack = stackReader().read();
    capturing = new Capturing(stack, environment.beginCapture(checkpoint));
  }

  /** Writes the image, with these records of the caller's among the heap's roots. */
  public void write(List<Stateful> callerRoots, PartSink parts) {
    Capturing capture = Objects.requireNonNull(capturing);
    synchronized (writing) {
      capture
          .environment()
          .write(
              (roots, adapters) ->
                  write(capture.stack(), joined(callerRoots, roots), adapters, parts),
              parts);
    }
  }

  private void write(
      SavedStack stack, List<Stateful> otherRoots, List<Adapter> adapters, PartSink parts) {
    List<String> initialised = usedClasses.initialised();
    List<Stateful> roots = joined(List.of(stack, usedClasses.staticsOf(initialised)), otherRoots);
    hashes.write(HeapWriter.write(roots, adapters, program.loader(), parts), parts);
    new ImageHeader(
            Runtime.version().feature(),
            program.mainClassName(),
            usedClasses.fingerprints(),
            initialised,
            stack.calls(),
            stack.slots())
        .write(parts);
    FailedClasses.write(program.loader(), stack.calls(), parts);
    build.write(parts);
    lastSaved = stack.calls();
  }

  /** Lets the program go on, whether or not the image was written. */
  public void endCapture() {
    Capturing capture = capturing;
    capturing = null;
    if (capture != null) {
      capture.environment().end();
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
      Restored loaded = restored;
      stackReader = new StackReader(program.loader(), loaded == null ? null : loaded.resumer());
    }
    return stackReader;
  }

  private static List<Stateful> joined(List<Stateful> first, List<Stateful> second) {
    List<Stateful> all = new ArrayList<>(first);
    all.addAll(second);
    return all;
  }
}
