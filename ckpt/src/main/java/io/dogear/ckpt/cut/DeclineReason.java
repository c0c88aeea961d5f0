package io.dogear.ckpt.cut;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.messaging.MpiErrorException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;

/**
 * Why a checkpoint was given up. It has no static initialiser, since it may first be needed when
 * the heap is full.
 *
 * @param text the words for the user
 * @param blamesDisk whether a rank's files could not be written, or not in time
 */
public record DeclineReason(String text, boolean blamesDisk) {
  /** A reason that has nothing to do with a disk. */
  public static DeclineReason other(String text) {
    return new DeclineReason(text, false);
  }

  /** The reason to give for a checkpoint that this failure ended. */
  static DeclineReason of(Throwable failure) {
    OutOfMemoryError shortage = OutOfMemory.behind(failure);
    return switch (failure) {
      case Carrier carrier -> carrier.reason;
      case CheckpointDeclinedException _, MpiErrorException _ ->
          other(String.valueOf(failure.getMessage()));
      case Throwable _ when shortage != null ->
          other("it ran out of memory while it was being saved. " + OutOfMemory.advice(shortage));
      case UncheckedIOException e -> unwritten(Objects.requireNonNull(e.getCause()));
      case IOException e -> unwritten(e);
      default -> other("saving it failed: " + failure);
    };
  }

  private static DeclineReason unwritten(IOException e) {
    return new DeclineReason("its files could not be written: " + e.getMessage(), true);
  }

  /** An exception from which {@link #of} gives this reason back. */
  CheckpointDeclinedException toException() {
    return new Carrier(this);
  }

  private static final class Carrier extends CheckpointDeclinedException {
    private final transient DeclineReason reason;

    Carrier(DeclineReason reason) {
      super(reason.text);
      this.reason = reason;
    }
  }
}
