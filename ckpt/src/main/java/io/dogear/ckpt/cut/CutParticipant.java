package io.dogear.ckpt.cut;

import io.dogear.messaging.call.Call;
import io.dogear.store.part.PartSink;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One owner of a rank's state, such as the JVM's image or the program's files. A cut has an ordered
 * list of participants. The cut prepares them all, then saves them all, then releases them all, on
 * one thread.
 *
 * <p>{@link #prepare} and {@link #save} may throw {@link RetryAtNextCallException} to be asked
 * again in the next call. Any other exception declines the checkpoint.
 */
public interface CutParticipant {
  /** Does the slow parts of a first cut ahead of time, on one of Dogear's threads. */
  default void warmUp() {}

  /** As {@link #warmUp}, for work that shortens the pause, but takes longer than it saves. */
  default void shortenPause() {}

  /** Whether the helper may take a cut while the program makes no call. */
  default boolean isSavableOutsideCalls() {
    return true;
  }

  /**
   * Checks that the state can be saved, runs any code of the program that must come first, and
   * stops the program's other threads. It may let go of the engine meanwhile.
   *
   * @param call the call that the thread is in, or null on the helper
   */
  default void prepare(long checkpoint, @Nullable Call call) {}

  /** Writes the state. */
  default void save(long checkpoint, PartSink parts) throws IOException {}

  /**
   * Follows each {@link #prepare} that returned, whether or not the state was saved.
   *
   * @param standsStill whether the program is to stay stopped until the checkpoint has {@link
   *     #ended}
   */
  default void release(boolean standsStill) {}

  /** Makes durable whatever else the saved state depends on, on the writer's thread. */
  default void fsync(long checkpoint) throws IOException {}

  /** Is told, on any thread, that a checkpoint is over. This rank may not have cut for it. */
  default void ended(long checkpoint) {}
}
