package io.dogear.image;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.base.file.WriteFence;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.change.Migration;
import io.dogear.image.environment.CheckpointHooks;
import io.dogear.image.environment.JvmEnvironment;
import io.dogear.image.jdk.hotspot.LiveFrame;
import io.dogear.image.loader.Program;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.call.SafepointHandler;
import io.dogear.messaging.transport.shm.SharedMemory;
import io.dogear.messaging.transport.shm.ShmTransport;
import io.dogear.store.part.MemoryParts;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.IntPredicate;

/** One run of a test program as a lone rank, in a loader of its own, saved at some of its calls. */
public final class ImageRun {
  /** No test program touches a file, so nothing is written here. */
  private static final Path FILES = Path.of("files");

  /** How many of the topmost frames that were saved in this JVM were compiled. */
  static long compiledFrames;

  private static JvmEnvironment environment;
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
  final List<CheckpointDeclinedException> declines = new ArrayList<>();
  List<String> log;

  private final IntPredicate saves;
  private final int loggedBefore;
  private Migration migration = Migration.NONE;
  private int calls;
  private Throwable failure;

  private ImageRun(IntPredicate saves, int loggedBefore) {
    this.saves = saves;
    this.loggedBefore = loggedBefore;
  }

  /** Runs from the start, and saves at the calls whose numbers, from 0, pass a test. */
  static ImageRun fresh(String classPath, String main, IntPredicate saves) throws Exception {
    return new ImageRun(saves, 0).execute(classPath, main, null);
  }

  /** Runs on from an image. Call 0 is the one that it was saved in. */
  static ImageRun resumed(String classPath, String main, Saved from, IntPredicate saves)
      throws Exception {
    return new ImageRun(saves, from.logged()).execute(classPath, main, from.source());
  }

  /** As {@link #resumed}, on classes that have changed. */
  static ImageRun migrated(
      String classPath, String main, Saved from, Migration migration, IntPredicate saves)
      throws Exception {
    ImageRun run = new ImageRun(saves, from.logged());
    run.migration = Migration.fromBytes(migration.toBytes());
    return run.execute(classPath, main, from.source());
  }

  /** Installs a new rank, whose main thread is this one, and whose handler runs at every call. */
  public static synchronized Rank newRank(SafepointHandler handler) throws Exception {
    if (transport == null) {
      try (SharedMemory memory = SharedMemory.create(1)) {
        transport = new ShmTransport(memory.locator(), 0, 1);
      }
    }
    Rank rank = new Rank(transport);
    rank.setSafepointHandler(handler);
    rank.arm();
    CurrentRank.install(rank, null);
    return rank;
  }

  private ImageRun execute(String classPath, String main, MemoryParts from) throws Exception {
    Runnable body =
        () -> {
          try (Program program =
              Program.onClassPath(classPath, main, List.of("one", "two"), TestHost.INSTANCE)) {
            runOnThisThread(program, from);
          } catch (Throwable e) {
            failure = e;
          } finally {
            CurrentRank.install(null, null);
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

  /** The environment that all runs in this JVM share. */
  static JvmEnvironment environment() {
    if (environment == null) {
      environment =
          new JvmEnvironment(
              new ProgramFiles(
                  FILES,
                  0,
                  1,
                  false,
                  WriteFence.NONE,
                  _ -> {},
                  refusal -> {
                    throw refusal;
                  }),
              new NoHooks(),
              TestHost.INSTANCE);
    }
    return environment;
  }

  private void runOnThisThread(Program program, MemoryParts from) throws Throwable {
    JvmEnvironment environment = environment();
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
              return SafepointHandler.Next.PROCEED_ARMED;
            });
    if (from == null) {
      image[0] = new JvmImage(program, environment, true);
      program.start();
    } else {
      image[0] = JvmImage.restore(program, environment, true, List.of(rank), from, migration);
      image[0].resume(
          call -> rank.resume((Call) call),
          e -> {
            throw e;
          });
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
      image.beginCapture(calls, call, Runnable::run);
      try {
        image.write(List.of(CurrentRank.current()), parts);
      } finally {
        image.endCapture(false);
      }
      image.verifyResumable();
      images.add(new Saved(new HashMap<>(parts.contents()), logged));
    } catch (RetryAtNextCallException e) {
      declines.add(e);
    } catch (RuntimeException | Error e) {
      // The program must not see it, or its handlers would hide it.
      failure = e;
    }
  }

  private static final class NoHooks implements CheckpointHooks {
    @Override
    public boolean hasResources() {
      return false;
    }

    @Override
    public void beforeCheckpoint() {}

    @Override
    public void afterCheckpoint() {}

    @Override
    public void afterRestore() {}

    @Override
    public String recordKind() {
      return "test-hooks/1";
    }

    @Override
    public void saveRecord(RecordWriter out) {}

    @Override
    public void loadRecord(RecordReader in) {}
  }
}
