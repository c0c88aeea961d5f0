package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompletionOutlook;
import io.dogear.messaging.engine.Engine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A probe: blocking or not, and matched if it has a {@link Message} to fill. */
final class ProbeCall extends MpiCall {
  private boolean blocks;
  private MessageContext context = ReservedContext.WORLD.context();
  private int source;
  private int tag;
  private @Nullable Message holder;

  /** Not saved: a rank that resumes finds the failure again. */
  private @Nullable MpiErrorException failure;

  static @Nullable Status probe(
      MpiMethod method, Comm comm, int source, int tag, boolean blocks, @Nullable Message holder) {
    ProbeCall call = new ProbeCall();
    call.begin(method, comm);
    Communicator on = comm.communicator(method);
    try {
      call.source = source == MPI.PROC_NULL ? source : Envelopes.source(on, source);
      call.tag = Envelopes.wantedTag(method, tag);
    } catch (MpiErrorException failure) {
      throw call.raise(failure);
    }
    call.context = on.context();
    call.blocks = blocks;
    call.holder = holder;
    return (Status) Session.await(call);
  }

  @Override
  public boolean blocks() {
    return blocks;
  }

  @Override
  public boolean isDone(Engine engine) {
    return source == MPI.PROC_NULL || failure != null || engine.probe(context, source, tag) != null;
  }

  @Override
  public CompletionOutlook outlook(Engine engine) {
    return isDone(engine) || comm().isNull()
        ? CompletionOutlook.OPEN
        : engine.finalizing().ofMessage(context, senders());
  }

  @Override
  public void giveUp(Engine engine) {
    failure = engine.finalizing().noMessage(tag, senders());
  }

  private int[] senders() {
    return Envelopes.senders(comm().communicator(method()), source);
  }

  @Override
  public List<AwaitedPeer> awaitedPeers() {
    int sender = source == Engine.ANY_SOURCE ? source : comm().worldRankOf(source);
    return List.of(new AwaitedPeer(context, sender, tag, false));
  }

  @Override
  public @Nullable Object finish() {
    if (failure != null) {
      throw raise(failure);
    }
    if (source == MPI.PROC_NULL) {
      if (holder != null) {
        holder.hold(comm(), null);
      }
      return Status.fromNobody();
    }
    Engine engine = CurrentRank.current().engine();
    var found =
        holder == null ? engine.probe(context, source, tag) : engine.claim(context, source, tag);
    if (found == null) {
      return null;
    }
    if (holder != null) {
      holder.hold(comm(), found);
    }
    return Status.of(found.source(), found.tag(), found.bytes());
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeBoolean(blocks);
    out.writeLong(context.id());
    out.writeInt(source);
    out.writeInt(tag);
    out.writeReference(holder, "message");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    blocks = in.readBoolean();
    context = new MessageContext(in.readLong());
    source = in.readInt();
    tag = in.readInt();
    holder = in.readNullable(Message.class);
  }
}
