package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.engine.CompletionOutlook;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Receive;
import org.jspecify.annotations.Nullable;

/**
 * The root's side of an accept: it waits for a connecting root's request, and only then makes the
 * intercommunicator.
 */
final class AcceptCall extends Creation {
  private Receive request = new Receive();
  private boolean answered;

  /** Starts waiting at a port of this rank. */
  void listen(Engine engine, Port port) {
    request.from(ReservedContext.PORTS.context(), Engine.ANY_SOURCE, port.number());
    engine.start(request);
  }

  @Override
  public boolean isDone(Engine engine) {
    if (request.failure() != null) {
      return true;
    } else if (!answered && request.isComplete()) {
      Communicator local = comm().communicator(method());
      follow(Port.bridge(engine, local, local.rank(), request.source()));
      answered = true;
    }
    return answered && super.isDone(engine);
  }

  @Override
  public CompletionOutlook outlook(Engine engine) {
    return engine.finalizing().of(request, outsiders(engine));
  }

  @Override
  public void giveUp(Engine engine) {
    engine.finalizing().giveUp(request, outsiders(engine));
  }

  /** The world ranks that could connect. */
  private int[] outsiders(Engine engine) {
    return RankGroup.range(engine.size())
        .difference(comm().communicator(method()).group())
        .members();
  }

  @Override
  public @Nullable Object finish() {
    check(request);
    return super.finish();
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(request, "connection");
    out.writeBoolean(answered);
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    request = in.read(Receive.class);
    answered = in.readBoolean();
  }
}
