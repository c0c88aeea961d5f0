package io.dogear.ckpt.cut;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.store.RankReceipt;
import org.jspecify.annotations.Nullable;

/** What a rank tells its supervisor. Any thread may call. */
public interface CheckpointListener {
  /**
   * The rank wants a checkpoint and waits for it. Any with a number above {@code after} will do, so
   * ranks that ask together need only one.
   */
  void ask(@Nullable String name, long after);

  /** A try to cut has failed. The rank may try again, or may decline the checkpoint. */
  default void obstructed(long number, CheckpointDeclinedException obstacle) {}

  /** The rank has taken its cut. The program waits for this call, so it must do no I/O. */
  void cut(long number);

  /**
   * The rank has logged all messages in flight, and now writes its share. This call must do no I/O
   * either.
   */
  void drained(long number);

  /** The rank's share is whole and durable. From now on only the supervisor may delete it. */
  void saved(long number, RankReceipt receipt, CutReport report);

  /** The rank has given the checkpoint up, and has told the other ranks. */
  void declined(long number, DeclineReason reason);

  /** One of Dogear's threads has died, or frames were lost, so the rank must not go on. */
  void broken(Thread thread, Throwable cause);
}
