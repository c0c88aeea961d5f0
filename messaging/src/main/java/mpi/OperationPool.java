package mpi;

import io.dogear.messaging.collective.Collective;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The operations of finished calls and requests, kept for the next ones. They hold none of the
 * program's buffers, and are in no checkpoint. Callers hold the engine lock, except where a method
 * says otherwise.
 */
final class OperationPool {
  private static final int CAPACITY = 1 << 14;

  /** Each collective keeps its scratch memory, so only a few are kept. */
  private static final int MAX_COLLECTIVES = 4;

  /** Never runs. The collectives of all calls are its siblings, and share its cached schedules. */
  private final Collective schedules = new Collective();

  private final ArrayDeque<Collective> collectives = new ArrayDeque<>();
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

  /** Needs no engine lock, since a collective takes its arguments before its call begins. */
  synchronized Collective collective() {
    Collective spare = collectives.pollLast();
    return spare == null ? schedules.sibling() : spare;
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
    } else if (operation instanceof Collective collective) {
      keepCollective(collective);
    }
  }

  private synchronized void keepCollective(Collective collective) {
    if (collectives.size() < MAX_COLLECTIVES) {
      collective.reset();
      collectives.addLast(collective);
    }
  }
}
