package io.dogear.ckpt.image;

import io.dogear.ckpt.Declined;
import io.dogear.ckpt.NotHere;
import io.dogear.ckpt.environment.Surroundings;
import io.dogear.ckpt.files.ProgramFiles;
import io.dogear.ckpt.loader.Program;
import io.dogear.ckpt.part.MemoryParts;
import io.dogear.ckpt.stack.hotspot.LiveFrame;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Gate;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.call.Ranks;
import io.dogear.messaging.transport.shm.SharedMemory;
import io.dogear.messaging.transport.shm.ShmTransport;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.IntPredicate;

/** One run of a test program as a lone rank, in a loader of its own, saved at some of its calls. */
public final class Run {
  /** No test program touches a file, so nothing is written here. */
  private static final Path FILES = Path.of("files");

  /** How many of the topmost frames that were saved in this JVM were compiled. */
  static long compiledFrames;

  private static Surroundings surroundings;
  private static ShmTransport transport;

  /** An image, and how many lines the program had logged since its very start. */
  record Saved(HashMap<String, byte[]> parts, int logged) implements Serializable {
    MemoryParts source() {
      MemoryParts source = new MemoryParts();
      source.contents().putAll(parts);
      return source;
    }
  }

  final List<Saved> images = new ArrayList<>();
  final List<Declined> declines = new ArrayList<>();
  List<String> log;

  private final IntPredicate saves;
  private final int loggedBefore;
  private int calls;
  private Throwable failure;

  private Run(IntPredicate saves, int loggedBefore) {
    this.saves = saves;
    this.loggedBefore = loggedBefore;
  }

  /** Runs from the start, and saves at the calls whose numbers, from 0, pass a test. */
  static Run fresh(String classPath, String main, IntPredicate saves) throws Exception {
    return new Run(saves, 0).execute(classPath, main, null);
  }

  /** Runs on from an image. Call 0 is the one that it was saved in. */
  static Run resumed(String classPath, String main, Saved from, IntPredicate saves)
      throws Exception {
    return new Run(saves, from.logged()).execute(classPath, main, from.source());
  }

  /** Installs a new rank, whose main thread is this one, that passes a gate at every call. */
  public static synchronized Rank newRank(Gate gate) throws Exception {
    if (transport == null) {
      try (SharedMemory memory = SharedMemory.create(1)) {
        transport = new ShmTransport(memory.locator(), 0, 1);
      }
    }
    Rank rank = new Rank(transport);
    rank.gate(gate);
    rank.alert();
    Ranks.install(rank, null);
    return rank;
  }

  private Run execute(String classPath, String main, MemoryParts from) throws Exception {
    Runnable body =
        () -> {
          try (Program program = Program.onClassPath(classPath, main, List.of("one", "two"))) {
            runOnThisThread(program, from);
          } catch (Throwable e) {
            failure = e;
          } finally {
            Ranks.install(null, null);
          }
        };
    Thread thread = new Thread(null, body, "main", from == null ? 0 : JvmImage.stackBytes(from));
    thread.start();
    thread.join();
    if (failure instanceof Exception e) {
      throw e;
    } else if (failure != null) {
      throw new AssertionError(main + " failed", failure);
    }
    return this;
  }

  private void runOnThisThread(Program program, MemoryParts from) throws Throwable {
    if (surroundings == null) {
      surroundings =
          Surroundings.install(
              new ProgramFiles(
                  FILES,
                  0,
                  1,
                  refusal -> {
                    throw refusal;
                  }));
    }
    List<String> lines = Probe.reset(from != null);
    JvmImage[] image = {null};
    Call[] last = {null};
    Rank rank =
        newRank(
            call -> {
              if (!call.equals(last[0]) && saves.test(calls++)) {
                save(image[0], call, loggedBefore + lines.size());
              }
              last[0] = call;
              return true;
            });
    if (from == null) {
      image[0] = new JvmImage(rank, program);
      program.start();
    } else {
      image[0] = JvmImage.restore(rank, program, from);
      image[0].resume();
    }
    log = new ArrayList<>(lines);
  }

  private void save(JvmImage image, Call call, int logged) {
    MemoryParts parts = new MemoryParts();
    compiledFrames +=
        LiveFrame.WALKER.walk(
            frames ->
                frames
                    .limit(20)
                    .filter(f -> f.getClassName().startsWith("p.") && new LiveFrame(f).isCompiled())
                    .count());
    try {
      image.capture(calls, call, parts);
      image.force(calls);
      images.add(new Saved(new HashMap<>(parts.contents()), logged));
    } catch (NotHere e) {
      declines.add(e);
    } catch (RuntimeException | Error e) {
      // The program must not see it, or its handlers would hide it.
      failure = e;
    }
  }
}
