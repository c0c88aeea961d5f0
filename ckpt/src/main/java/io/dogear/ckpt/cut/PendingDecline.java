package io.dogear.ckpt.cut;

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
        protocol.decline(number, DeclineReason.of(Objects.requireNonNull(cause)));
        cause = null;
      }
    }
  }
}
