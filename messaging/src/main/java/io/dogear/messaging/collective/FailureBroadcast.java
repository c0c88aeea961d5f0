package io.dogear.messaging.collective;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.FinalizingRanks;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import io.dogear.messaging.engine.UnexpectedMessage;
import org.jspecify.annotations.Nullable;

/**
 * Tells the other ranks that a collective has failed on this rank. A failure notice is an empty
 * message with the odd tag that follows the collective's tag. The low byte of its call signature is
 * the error class. If the cause is a rank that is in {@code Finalize}, the other bytes hold that
 * world rank plus 1.
 */
final class FailureBroadcast {
  private FailureBroadcast() {}

  /** The failure to report for something that was thrown. */
  static MpiErrorException describe(Throwable thrown) {
    return MpiErrorException.describe("a collective", thrown);
  }

  static boolean isTag(int tag) {
    return (tag & 1) != 0;
  }

  static void raise(Engine engine, Communicator comm, int tag, MpiErrorException cause) {
    broadcast(engine, comm, tag, cause.errorClass().code());
  }

  /** Tells the others that a rank is in {@code Finalize}, and gives this rank's own failure. */
  static MpiErrorException raiseForMissing(
      Engine engine, Communicator comm, int tag, int signature, int missing) {
    MpiErrorException failure = missing(signature, missing);
    broadcast(engine, comm, tag, failure.errorClass().code() | ((missing + 1) << Byte.SIZE));
    return failure;
  }

  private static MpiErrorException missing(int signature, int worldRank) {
    return FinalizingRanks.failure(CallSignature.name(signature) + " cannot finish", worldRank);
  }

  private static void broadcast(Engine engine, Communicator comm, int tag, int signature) {
    for (int peer : comm.everyone().members()) {
      if (peer != engine.rank()) {
        Send send = new Send();
        send.region().bindSource(null, 0, 0, BufferSlice.NOTHING.type());
        send.to(comm.collectiveContext(), peer, engine.rank(), tag | 1, SendMode.STANDARD);
        send.callSignature(signature);
        engine.start(send);
      }
    }
  }

  /** The failure that another rank has announced, or null. */
  static @Nullable MpiErrorException heard(
      Engine engine, Communicator comm, int tag, int signature) {
    UnexpectedMessage notice = engine.probe(comm.collectiveContext(), Engine.ANY_SOURCE, tag | 1);
    if (notice == null) {
      return null;
    }
    int missing = (notice.callSignature() >>> Byte.SIZE) - 1;
    if (missing >= 0) {
      return missing(signature, missing);
    }
    ErrorClass errorClass = ErrorClass.of(notice.callSignature());
    return new MpiErrorException(
        errorClass,
        "%s cannot finish, because it failed on world rank %d with MPI_ERR_%s"
            .formatted(CallSignature.name(signature), notice.source(), errorClass));
  }
}
