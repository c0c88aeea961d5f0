package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.FinalizeCall;
import io.dogear.messaging.collective.Collective;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.collective.MismatchDetector;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompletionOutlook;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Send;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finalize: once every send has left, a barrier, so that no rank ends while another needs it. */
final class FinalizingCall extends MpiCall implements FinalizeCall {
  private @Nullable Collective barrier;

  /** The failure of the first send that was given up, as no rank would ever receive it. */
  private @Nullable MpiErrorException unreceived;

  FinalizingCall() {
    begin(MpiJava.Finalize, MPI.COMM_WORLD);
  }

  @Override
  public boolean isDone(Engine engine) {
    if (barrier == null && engine.isFlushed()) {
      barrier = new Collective();
      barrier.markAsLast();
      barrier.start(engine, everyone(), CollectiveKind.BARRIER, 0, null);
    }
    return barrier != null && barrier.isComplete() && engine.isFlushed();
  }

  private Communicator everyone() {
    Communicator world = comm().communicator(method());
    return Session.finalizesOnWorld()
        ? world
        : Communicator.reserved(ReservedContext.FINALIZE, world.group(), world.rank());
  }

  @Override
  public void announce(Engine engine) {
    int own = barrier == null || barrier.isComplete() ? 0 : 1;
    engine.finalizing().announce(engine.taskCount() == own);
  }

  @Override
  public CompletionOutlook outlook(Engine engine) {
    return engine.finalizing().hopelessSends().isEmpty()
        ? CompletionOutlook.OPEN
        : CompletionOutlook.NONE;
  }

  @Override
  public void giveUp(Engine engine) {
    for (Send send : engine.finalizing().hopelessSends()) {
      unreceived = Objects.requireNonNullElse(unreceived, engine.finalizing().giveUp(send));
    }
  }

  @Override
  public List<AwaitedPeer> awaitedPeers() {
    Collective started = barrier;
    return started == null ? List.of() : started.awaitedPeers(comm()::worldRankOf);
  }

  @Override
  public @Nullable Object finish() {
    check(Objects.requireNonNull(barrier));
    // A collective that the program was told had failed leaves messages behind too.
    MpiErrorException unnoticed =
        Session.hasErred() ? null : MismatchDetector.leftOver(CurrentRank.current().engine());
    MpiErrorException failure = unreceived != null ? unreceived : unnoticed;
    MPIException error = failure == null ? null : raise(failure);
    // The other ranks have left, so a second Finalize would wait for ever.
    Session.end();
    if (error != null) {
      throw error;
    }
    return null;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeReference(barrier, "barrier");
  }

  @Override
  public void loadRecord(RecordReader in) {
    barrier = in.readNullable(Collective.class);
    if (barrier != null) {
      barrier.markAsLast();
    }
  }
}
