package io.dogear.image.environment;

import io.dogear.base.record.Stateful;

/** The program's own code that runs around a checkpoint. The registered hooks are saved too. */
public interface CheckpointHooks extends Stateful {
  /** Whether the program has registered any hook. */
  boolean hasResources();

  /** Runs before the heap is saved, and may decline the checkpoint. */
  void beforeCheckpoint();

  /** Runs in a JVM that goes on after {@link #beforeCheckpoint}, whether or not it was saved. */
  void afterCheckpoint();

  /** Runs in a restored JVM before the program goes on, and may refuse the restart. */
  void afterRestore();
}
