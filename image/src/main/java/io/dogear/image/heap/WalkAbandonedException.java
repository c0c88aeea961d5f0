package io.dogear.image.heap;

import io.dogear.base.failure.CheckpointDeclinedException;

/** Declines a checkpoint for a reason that lies in no one object, so the walk can't go on. */
final class WalkAbandonedException extends CheckpointDeclinedException {
  WalkAbandonedException(String reason) {
    super(reason);
  }
}
