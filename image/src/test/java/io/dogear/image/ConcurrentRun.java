package io.dogear.image;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.image.ImageRun.Saved;
import io.dogear.image.change.Migration;
import io.dogear.image.environment.JvmEnvironment;
import io.dogear.image.loader.Program;
import io.dogear.image.threads.Safepoint;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.call.SafepointHandler;
import io.dogear.store.part.MemoryParts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One run of a {@link ConcurrentProgram} to its end, from its start or from an image, saved at
 * random moments. As in a rank, the cut is taken either by a thread outside the program, or by one
 * of the program's threads in a {@linkplain #call call}.
 */
public final class ConcurrentRun {
  private static final int MAX_PAUSE_MILLIS = 25;

  /** A rank tries for as long before it declines. */
  private static final Duration DECLINE_AFTER = Duration.ofSeconds(2);

  private static final Duration HANG_AFTER = Duration.ofSeconds(Integer.getInteger("hang", 15));

  private static volatile ConcurrentRun current;
  private static long checkpoints;

  final List<Saved> images = new ArrayList<>();

  /** Why tries were put off, and the last such reason of each checkpoint that was given up. */
  final List<String> retries = new ArrayList<>();

  final List<String> declines = new ArrayList<>();

  private final JvmEnvironment environment = ImageRun.environment();
  private final Rank rank = ImageRun.newRank(_ -> SafepointHandler.Next.PROCEED);
  private final AtomicBoolean cutWantedInCall = new AtomicBoolean();
  private final Random random;
  private volatile JvmImage image;
  private volatile boolean called;
  private volatile boolean tried;
  private volatile Long result;
  private volatile Throwable failure;

  ConcurrentRun(Random random) throws Exception {
    this.random = random;
  }

  /** What the program calls in place of MPI. */
  public static void call() {
    ConcurrentRun run = current;
    run.called = true;
    if (run.cutWantedInCall.compareAndSet(true, false)) {
      run.tryToSave("a call");
    } else {
      Safepoint.stopIn("a call");
    }
  }

  /** The program gives its result. */
  public static void finish(long result) {
    current.result = result;
  }

  /** The program has seen a primitive break its promise. */
  public static void fail(Throwable failure) {
    if (current.failure == null) {
      current.failure = failure;
    }
  }

  /**
   * Runs the program, and throws unless it ends with the right result.
   *
   * @param from the image to resume, or null
   * @param saves how many checkpoints to take, if the program lasts that long
   */
  void execute(String classPath, ConcurrentProgram generated, Saved from, int saves)
      throws Exception {
    current = this;
    try (Program program =
        Program.onClassPath(classPath, "p." + generated.name(), List.of(), TestHost.INSTANCE)) {
      Thread main = new Thread(() -> start(program, from), "main");
      main.start();
      // Few images are to come from the start, when the program only loads its classes.
      boolean early = from != null || random.nextInt(8) == 0;
      while ((image == null || !(early || called)) && isRunning()) {
        Thread.sleep(1);
      }
      for (int i = 0; i < saves && isRunning(); i++) {
        Thread.sleep(random.nextInt(MAX_PAUSE_MILLIS));
        checkpoint();
      }
      long start = System.nanoTime();
      while (failure == null
          && (result == null
              || !environment.roster().list().stream().allMatch(ConcurrentRun::outlivesProgram))) {
        if (System.nanoTime() - start > HANG_AFTER.toNanos()) {
          throw new AssertionError("it hangs:\n" + stacks());
        }
        Thread.sleep(1);
      }
    }
    if (failure != null) {
      throw new AssertionError("it fails", failure);
    } else if (result != generated.result()) {
      throw new AssertionError("it gives " + result + " instead of " + generated.result());
    }
  }

  private static boolean outlivesProgram(Thread thread) {
    return thread.getName().startsWith("ForkJoinPool.commonPool");
  }

  private boolean isRunning() {
    return result == null && failure == null;
  }

  private void start(Program program, Saved from) {
    try {
      if (from == null) {
        image = new JvmImage(program, environment, true);
        program.start();
      } else {
        JvmImage restored =
            JvmImage.restore(
                program, environment, true, List.of(rank), from.source(), Migration.NONE);
        image = restored;
        restored.resume(_ -> null, ConcurrentRun::fail);
      }
    } catch (Throwable e) {
      fail(e);
    }
  }

  private void checkpoint() throws InterruptedException {
    checkpoints++;
    int before = images.size();
    long start = System.nanoTime();
    for (int tries = 0; isRunning() && images.size() == before; tries++) {
      if (tries > 1 && System.nanoTime() - start > DECLINE_AFTER.toNanos()) {
        declines.add(retries.getLast());
        return;
      }
      tried = false;
      if (random.nextInt(3) == 0) {
        cutWantedInCall.set(true);
        Thread.sleep(5);
        if (cutWantedInCall.getAndSet(false)) {
          tryToSave(null);
        }
      } else {
        tryToSave(null);
      }
      do {
        Thread.sleep(1);
      } while (!tried);
    }
  }

  private void tryToSave(Object call) {
    try {
      MemoryParts parts = new MemoryParts();
      image.beginCapture(checkpoints, call, Runnable::run);
      try {
        // The threads that are left once the result is out would never give it again.
        if (result == null) {
          image.write(List.of(rank), parts);
          images.add(new Saved(new HashMap<>(parts.contents()), 0));
        }
      } finally {
        image.endCapture(false);
      }
    } catch (CheckpointDeclinedException e) {
      retries.add(e.getMessage());
    } catch (RuntimeException | Error e) {
      fail(e);
    } finally {
      tried = true;
    }
  }

  private String stacks() {
    return environment.roster().list().stream()
        .map(
            thread ->
                Stream.of(thread.getStackTrace())
                    .limit(20)
                    .map(frame -> "\n    " + frame)
                    .collect(Collectors.joining("", thread + " " + thread.getState(), "")))
        .collect(Collectors.joining("\n"));
  }
}
