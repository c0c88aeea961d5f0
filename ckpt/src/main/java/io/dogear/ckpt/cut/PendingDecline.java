package io.dogear.ckpt.cut;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.messaging.MpiErrorException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The failure of a checkpoint, kept until the holder of the engine can decline that checkpoint. Any
 * thread may note a failure, and noting allocates nothing, since the heap may be full.
 */
final class PendingDecline {
  private volatile @Nullable Throwable cause;
  private long number;

  /** Keeps the first failure of the newest checkpoint. */
  synchronized void note(long checkpoint, Throwable failure) {
    if (cause == null || checkpoint > number) {
      number = checkpoint;
      cause = failure;
    }
  }

  boolean isPending() {
    return cause != null;
  }

  synchronized boolean isPendingFor(long checkpoint) {
    return cause != null && number == checkpoint;
  }

  /** Declines the checkpoint that failed, if any. If this throws, the failure stays pending. */
  void decline(CutProtocol protocol) {
    if (cause != null) {
      synchronized (this) {
        protocol.decline(number, reasonOf(Objects.requireNonNull(cause)));
        cause = null;
      }
    }
  }

  /** The reason to give for a checkpoint that this failure ended. */
  static String reasonOf(Throwable failure) {
    OutOfMemoryError shortage = OutOfMemory.behind(failure);
    return switch (failure) {
      case CheckpointDeclinedException _, MpiErrorException _ ->
          String.valueOf(failure.getMessage());
      case Throwable _ when shortage != null ->
          "it ran out of memory while it was being saved. " + OutOfMemory.advice(shortage);
      case UncheckedIOException e ->
          "its files could not be written: " + Objects.requireNonNull(e.getCause()).getMessage();
      case IOException e -> "its files could not be written: " + e.getMessage();
      default -> "saving it failed: " + failure;
    };
  }
}
