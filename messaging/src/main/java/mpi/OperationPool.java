package mpi;

import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The sends and receives of finished requests, kept for the next ones. They hold no buffer and are
 * in no checkpoint. Callers hold the engine lock.
 */
final class OperationPool {
  private static final int CAPACITY = 1 << 14;
  private final ArrayDeque<Send> sends = new ArrayDeque<>();
  private final ArrayDeque<Receive> receives = new ArrayDeque<>();

  Send send() {
    Send spare = sends.pollLast();
    return spare == null ? new Send() : spare;
  }

  Receive receive() {
    Receive spare = receives.pollLast();
    return spare == null ? new Receive() : spare;
  }

  /** Takes an operation that no request refers to any more, if the engine is done with it too. */
  void keep(@Nullable Operation operation) {
    if (operation == null || !operation.isComplete() || operation.failure() != null) {
      return;
    }
    if (operation instanceof Send send && sends.size() < CAPACITY) {
      send.region().clear();
      sends.addLast(send);
    } else if (operation instanceof Receive receive && receives.size() < CAPACITY) {
      receive.region().clear();
      receives.addLast(receive);
    }
  }
}
