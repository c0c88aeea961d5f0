package io.dogear.ckpt.cut;

import io.dogear.messaging.call.Call;
import io.dogear.store.part.PartSink;
import java.io.IOException;

/**
 * One owner of a rank's state, such as the JVM's image or the program's files. A cut has an ordered
 * list of participants. The cut prepares them all, then saves them all, then releases them all, on
 * the thread that is inside the call.
 *
 * <p>{@link #prepare} and {@link #save} may throw {@link RetryAtNextCallException} to be asked
 * again in the next call. Any other exception declines the checkpoint.
 */
public interface CutParticipant {
  /** Does the slow parts of a first cut ahead of time, on one of Dogear's threads. */
  default void warmUp() {}

  /** Checks that the state can be saved, and runs any code of the program that must come first. */
  default void prepare(long checkpoint, Call call) {}

  /** Writes the state as it stands in this call. */
  default void save(long checkpoint, Call call, PartSink parts) throws IOException {}

  /** Follows each {@link #prepare} that returned, whether or not the state was saved. */
  default void release() {}

  /** Makes durable whatever else the saved state depends on, on the writer's thread. */
  default void fsync(long checkpoint) throws IOException {}

  /** Is told, on any thread, that a checkpoint is over. This rank may not have cut for it. */
  default void ended(long checkpoint) {}
}
