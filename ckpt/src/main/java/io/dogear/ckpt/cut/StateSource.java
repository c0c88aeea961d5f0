package io.dogear.ckpt.cut;

import io.dogear.messaging.call.Call;
import io.dogear.store.part.PartSink;

/** Where a rank's state comes from: an image of its JVM, or what the program has declared. */
public interface StateSource {
  /**
   * Writes the rank's state as it stands in this call. Runs on the program's main thread.
   *
   * @throws io.dogear.base.failure.RetryAtNextCallException to be asked again at the next call
   * @throws io.dogear.base.failure.CheckpointDeclinedException to give this checkpoint up
   */
  void capture(long number, Call call, PartSink parts);

  /** Makes durable whatever else the captured state depends on. Runs in the background. */
  default void force(long number) {}

  /** Is told, on any thread, that a checkpoint is over. This rank may not have cut for it. */
  default void ended(long number, boolean committed) {}
}
