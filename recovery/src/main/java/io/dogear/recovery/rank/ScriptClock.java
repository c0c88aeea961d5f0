package io.dogear.recovery.rank;

/** The host's monotonic clock, stopped for as long as a script holds the rank in a call. */
final class ScriptClock {
  private long heldNanos;
  private long stoppedAt;
  private boolean stopped;

  synchronized long nanos() {
    return (stopped ? stoppedAt : System.nanoTime()) - heldNanos;
  }

  synchronized void stop() {
    if (!stopped) {
      stopped = true;
      stoppedAt = System.nanoTime();
    }
  }

  synchronized void resume() {
    if (stopped) {
      stopped = false;
      heldNanos += System.nanoTime() - stoppedAt;
    }
  }
}
