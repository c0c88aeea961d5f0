package mpi;

import io.dogear.messaging.engine.CompletionOutlook;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import org.jspecify.annotations.Nullable;

/**
 * Judges and ends the sends and receives that wait for a rank in {@code Finalize}. A collective
 * does the same for itself.
 */
final class FinalizeWaits {
  private FinalizeWaits() {}

  /** The outlook of an operation that was started on this communicator. */
  static CompletionOutlook outlook(Engine engine, Comm comm, @Nullable Operation operation) {
    return switch (operation) {
      case Send send -> engine.finalizing().of(send);
      case Receive receive when !receive.isComplete() ->
          engine.finalizing().of(receive, senders(comm, receive));
      case null, default -> CompletionOutlook.OPEN;
    };
  }

  /** Ends an operation whose outlook is not open with an error. */
  static void giveUp(Engine engine, Comm comm, @Nullable Operation operation) {
    if (operation instanceof Send send) {
      var _ = engine.finalizing().giveUp(send);
    } else if (operation instanceof Receive receive) {
      engine.finalizing().giveUp(receive, senders(comm, receive));
    }
  }

  /** A handle that has been freed no longer knows its ranks, so any rank might be the sender. */
  private static int[] senders(Comm comm, Receive receive) {
    return comm.isNull()
        ? Envelopes.senders(MPI.COMM_WORLD.communicator(OpenMpi.waitFor), Engine.ANY_SOURCE)
        : Envelopes.senders(comm.communicator(OpenMpi.waitFor), receive.source());
  }
}
