package io.dogear.messaging.collective;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Envelope;
import io.dogear.messaging.engine.Traffic;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Deals with ranks that fall out of step where no running collective can see it. */
public final class MismatchDetector {
  private MismatchDetector() {}

  /** Counts a construction that this rank refused before starting it, and tells the others. */
  public static void refuse(Engine engine, Communicator comm, RuntimeException cause) {
    FailureBroadcast.raise(
        engine, comm, Collective.nextTag(comm.reserve()), FailureBroadcast.describe(cause));
  }

  /**
   * Once all ranks have finished their collectives, the failure that an unreceived message of one
   * shows. It is null if there is no such message, or if a rank has reported a failure already.
   */
  public static @Nullable MpiErrorException leftOver(Engine engine) {
    List<Envelope> left = new ArrayList<>();
    if (engine.isIdle()) {
      engine.listInFlight(
          traffic -> {
            if (traffic instanceof Traffic.Head head && head.envelope().context().isCollective()) {
              left.add(head.envelope());
            }
          });
    }
    for (Envelope message : left) {
      if (FailureBroadcast.isTag(message.tag())) {
        return null;
      }
    }
    return left.isEmpty() ? null : unmatched(left.getFirst());
  }

  private static MpiErrorException unmatched(Envelope message) {
    String how =
        CallSignature.hasRoot(message.callSignature())
            ? " with another root than this rank, or this rank never called it; the results of that call were wrong"
            : ", but this rank never called it; all ranks must make the same collective calls in the same order";
    return new MpiErrorException(
        ErrorClass.NOT_SAME,
        "world rank "
            + message.sender()
            + " called "
            + CallSignature.name(message.callSignature())
            + how);
  }
}
