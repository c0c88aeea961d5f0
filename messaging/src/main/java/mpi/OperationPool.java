package mpi;

import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The sends and receives of finished requests, kept for the next ones. They hold no buffer and are
 * in no checkpoint. Callers hold the engine.
 */
final class OperationPool {
  private static final int KEPT = 1 << 14;
  private static final ArrayDeque<Send> SENDS = new ArrayDeque<>();
  private static final ArrayDeque<Receive> RECEIVES = new ArrayDeque<>();

  private OperationPool() {}

  static Send send() {
    Send spare = SENDS.pollLast();
    return spare == null ? new Send() : spare;
  }

  static Receive receive() {
    Receive spare = RECEIVES.pollLast();
    return spare == null ? new Receive() : spare;
  }

  /** Takes an operation that no request refers to any more, if the engine is done with it too. */
  static void keep(@Nullable Operation operation) {
    if (operation == null || !operation.isComplete() || operation.failure() != null) {
      return;
    }
    if (operation instanceof Send send && SENDS.size() < KEPT) {
      send.region().clear();
      SENDS.addLast(send);
    } else if (operation instanceof Receive receive && RECEIVES.size() < KEPT) {
      receive.region().clear();
      RECEIVES.addLast(receive);
    }
  }
}
