package io.dogear.messaging.collective.construct;

import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Engine;
import org.jspecify.annotations.Nullable;

/** A communicator that each rank can work out alone. A barrier checks that they meant the same. */
final class LocalConstruction extends Construction {

  /** Starts the barrier, for a result that is there from the start. */
  Construction start(Engine engine, Communicator among, long agreed, @Nullable Communicator made) {
    result(made);
    exchange(agreed).start(engine, among, CollectiveKind.BARRIER, 0, null);
    return started(engine);
  }

  @Override
  void exchanged(Engine engine) {
    // The barrier was all there is to do.
  }
}
