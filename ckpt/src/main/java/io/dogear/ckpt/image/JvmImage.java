package io.dogear.ckpt.image;

import io.dogear.ckpt.Declined;
import io.dogear.ckpt.Refused;
import io.dogear.ckpt.cut.StateSource;
import io.dogear.ckpt.environment.Surroundings;
import io.dogear.ckpt.heap.HeapReader;
import io.dogear.ckpt.heap.HeapWriter;
import io.dogear.ckpt.loader.LambdaSite;
import io.dogear.ckpt.loader.Program;
import io.dogear.ckpt.loader.WrittenResources;
import io.dogear.ckpt.part.PartSink;
import io.dogear.ckpt.part.PartSource;
import io.dogear.ckpt.stack.PendingCall;
import io.dogear.ckpt.stack.Resumption;
import io.dogear.ckpt.stack.SavedStack;
import io.dogear.ckpt.stack.StackReader;
import io.dogear.ckpt.stack.code.Site;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.state.Stateful;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Saves and restores a rank of an unchanged program: its engine, the call that it is in, its stack,
 * its statics, its surroundings, and all that these reach.
 */
public final class JvmImage implements StateSource {
  private final Rank rank;
  private final Program program;
  private final Census census;
  private final ClassHashes hashes;
  private final SavedBuild build;
  private final @Nullable Resumption resumption;
  private final SavedCall resumedCall = new SavedCall(null);
  private final Set<Site> rehearsed = new HashSet<>();
  private final Object writing = new Object();
  private volatile List<PendingCall> lastSaved = List.of();
  private @Nullable StackReader stackReader;
  private volatile boolean prepared;

  /** For a program that starts afresh. Make it before the program starts, on its thread. */
  public JvmImage(Rank rank, Program program) {
    this(rank, program, Map.of(), null);
  }

  private JvmImage(
      Rank rank, Program program, Map<String, Long> fingerprints, @Nullable Resumption resumption) {
    this.rank = rank;
    this.program = program;
    this.census = new Census(program.loader(), fingerprints);
    this.hashes = new ClassHashes(program.loader());
    this.build = new SavedBuild(program, rank.engine().rank() == 0);
    this.resumption = resumption;
    program.loader().observe(Surroundings::classLoading);
    program.moveIn();
  }

  /**
   * Checks that the ranks' images fit this program and this JDK. Loads none of the program.
   * Resources that the job has changed since are left to {@link #checkRolledBack}.
   *
   * @throws Refused if not, naming the difference
   */
  public static void check(Program program, List<PartSource> ranks) {
    WrittenResources written = program.loader().resources().written();
    Set<String> byCut = SavedBuild.written(ranks);
    for (PartSource parts : ranks) {
      Outline.read(parts).requireSame(program);
      SavedBuild.requireSame(
          program, parts, name -> written.contains(name) || WrittenResources.covers(byCut, name));
    }
  }

  /**
   * Compares the resources that the job first changed after the checkpoint, once the files have
   * been rolled back. Also lists those that it had changed before, for all ranks to read in place.
   *
   * @throws Refused if one is not as it was at the checkpoint
   */
  public static void checkRolledBack(Program program, List<PartSource> ranks) throws IOException {
    WrittenResources written = program.loader().resources().written();
    Set<String> byCut = SavedBuild.written(ranks);
    written.refresh();
    for (String name : byCut) {
      written.add(name);
    }
    if (!written.isEmpty()) {
      for (PartSource parts : ranks) {
        SavedBuild.requireSame(program, parts, name -> WrittenResources.covers(byCut, name));
      }
    }
  }

  /** The stack size of the thread that is to restore and resume an image, or 0 for the default. */
  public static long stackBytes(PartSource parts) {
    return StackRoom.bytesFor(Outline.read(parts));
  }

  /**
   * Loads an image into a new rank, on the thread that will {@link #resume} it. None of the
   * program's classes may have loaded.
   *
   * @throws Refused if it does not fit this program, this JVM or the files that it finds
   */
  public static JvmImage restore(Rank rank, Program program, PartSource parts) {
    Outline outline = Outline.read(parts);
    outline.requireSame(program);
    StackRoom.require(outline);
    Resumption resumption = new Resumption(program, outline.calls(), outline.initialised());
    JvmImage image = new JvmImage(rank, program, outline.fingerprints(), resumption);
    Surroundings surroundings = Surroundings.current();
    surroundings.beforeRestore(parts, program);
    image.build.restore(parts);
    LambdaSite.resume();
    FailedClasses failed = FailedClasses.read(program.loader(), parts);
    image.hashes.restore(parts);
    failed.failAgain();
    List<Stateful> roots =
        image.roots(image.resumedCall, resumption.stack(), outline.initialised());
    HeapReader.read(roots, surroundings.adapters(), program.loader(), parts);
    return image;
  }

  /**
   * Returns from the call that the program was saved in, and runs it to its end. What the program
   * throws passes through.
   */
  public void resume() throws Throwable {
    if (resumption == null) {
      throw new IllegalStateException("this image was not restored");
    }
    Surroundings.current().afterRestore();
    resumption.run(() -> rank.resume(resumedCall.take()));
  }

  /** Does the slow parts of a first capture. Call it off the program's thread, at any time. */
  public void prepare() {
    try {
      if (!prepared) {
        prepared = true;
        stackReader().warmUp();
        synchronized (writing) {
          WarmUp.run(program);
        }
      }
      census.warmUp();
      hashes.search();
      build.prepare();
    } catch (Declined | UncheckedIOException _) {
      // The capture finds the same, and reports it.
    }
  }

  @Override
  public void capture(long number, Call call, PartSink parts) {
    SavedStack stack = stackReader().read();
    synchronized (writing) {
      write(number, call, stack, parts);
    }
  }

  private void write(long number, Call call, SavedStack stack, PartSink parts) {
    Surroundings surroundings = Surroundings.current();
    surroundings.beforeCut(number);
    try {
      List<String> initialised = census.initialised();
      List<Stateful> roots = roots(new SavedCall(call), stack, initialised);
      hashes.write(
          HeapWriter.write(roots, surroundings.adapters(), program.loader(), parts), parts);
      new Outline(
              Runtime.version().feature(),
              program.mainClassName(),
              census.fingerprints(),
              initialised,
              stack.calls(),
              stack.slots())
          .write(parts);
      FailedClasses.write(program.loader(), stack.calls(), parts);
      build.write(parts);
      lastSaved = stack.calls();
      surroundings.save(parts);
    } finally {
      surroundings.afterCut();
    }
  }

  @Override
  public void force(long number) {
    rehearse();
  }

  private void rehearse() {
    synchronized (rehearsed) {
      List<Site> sites = lastSaved.stream().map(PendingCall::site).distinct().toList();
      if (!rehearsed.containsAll(sites)) {
        Resumption.rehearse(program.loader(), sites);
        rehearsed.addAll(sites);
      }
    }
  }

  /** Made on first use, to keep it out of the start of a job. */
  private synchronized StackReader stackReader() {
    if (stackReader == null) {
      stackReader = new StackReader(program.loader(), resumption);
    }
    return stackReader;
  }

  private List<Stateful> roots(SavedCall call, SavedStack stack, List<String> initialised) {
    List<Stateful> roots =
        new ArrayList<>(List.of(stack, census.staticsOf(initialised), call, rank));
    roots.addAll(Surroundings.current().roots());
    return roots;
  }
}
