package io.dogear.image;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.base.failure.RetryLaterException;
import io.dogear.files.tracking.ChildProcesses;
import io.dogear.image.environment.JvmEnvironment;
import io.dogear.image.stack.StackReader;
import io.dogear.image.threads.ChildGate;
import io.dogear.image.threads.SavedThreads;
import io.dogear.image.threads.ThreadStopper;
import io.dogear.store.part.PartSink;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One try at a checkpoint, from the program's hooks before it to its hooks after it. In between,
 * all of the program's threads stand still.
 */
final class ImageCapture {
  private final ThreadStopper stopper;
  private final JvmEnvironment.Capture environment;
  private final boolean hasHooks;
  private @Nullable SavedThreads threads;

  /**
   * Reads the calling thread's stack, runs the hooks, and stops the other threads. If any step
   * fails, the program goes on as after {@link #end}.
   *
   * @param whileStopping runs the wait for the other threads
   */
  ImageCapture(
      JvmEnvironment jvm,
      StackReader reader,
      long checkpoint,
      @Nullable Object call,
      Consumer<Runnable> whileStopping) {
    hasHooks = jvm.hasHooks();
    if (hasHooks && !jvm.roster().isMain(Thread.currentThread()) && jvm.roster().main().isAlive()) {
      throw new RetryAtNextCallException(
          "the program has org.crac resources, so the rank can be saved only while its main thread is in an MPI call or in Thread.sleep");
    }
    ChildProcesses children = jvm.children();
    if (children != null) {
      // A program with hooks is saved only in a call, which a held thread would not reach.
      ChildGate.awaitChildren(children, !hasHooks);
    }
    stopper = new ThreadStopper(reader, jvm.roster(), call);
    environment = jvm.beginCapture(checkpoint);
    try {
      whileStopping.accept(() -> threads = stopper.stopAll(environment.patienceNanos()));
      environment.threadsStopped(threads().threads());
      ChildGate.open();
    } catch (RuntimeException | Error e) {
      end(false);
      if (e instanceof RetryAtNextCallException) {
        throw postponed(e.getMessage());
      }
      throw e;
    }
  }

  SavedThreads threads() {
    return Objects.requireNonNull(threads);
  }

  /** Has the heap written, and then the rest of the environment. */
  void write(JvmEnvironment.HeapTransfer heap, PartSink parts) {
    try {
      environment.write(heap, parts);
    } catch (CheckpointDeclinedException e) {
      // Another thread may hold the obstacle only for a moment.
      throw threads().stacks().size() > 1 ? postponed(e.getMessage()) : e;
    }
  }

  /** Closing and reopening the program's resources again and again would cripple the job. */
  private CheckpointDeclinedException postponed(@Nullable String reason) {
    return hasHooks
        ? new CheckpointDeclinedException(String.valueOf(reason))
        : new RetryLaterException(String.valueOf(reason));
  }

  /**
   * Runs the hooks that follow a checkpoint.
   *
   * @param standStill whether the threads are to stay stopped, unless the hooks may need them
   * @return what lets the threads go on later
   */
  ThreadStopper end(boolean standStill) {
    threads = null;
    if (!standStill || hasHooks) {
      stopper.release();
    }
    environment.end();
    return stopper;
  }
}
