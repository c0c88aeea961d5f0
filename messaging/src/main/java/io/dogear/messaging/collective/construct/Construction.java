package io.dogear.messaging.collective.construct;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.collective.BlockArguments;
import io.dogear.messaging.collective.Collective;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompositeOperation;
import io.dogear.messaging.engine.Engine;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The making of a communicator: one or more collectives, each followed by local work. */
public abstract class Construction extends CompositeOperation {
  private @Nullable Collective exchange;
  private @Nullable Communicator result;

  Construction() {}

  /** The new communicator, or null if this rank is not in it. Usable once the task is complete. */
  public final @Nullable Communicator result() {
    return result;
  }

  final void result(@Nullable Communicator made) {
    result = made;
  }

  /** The collective to start next, in which all ranks must pass the same hash. */
  final Collective exchange(long agreed) {
    exchange = Collective.forConstruction(agreed);
    return exchange;
  }

  /** Goes on after a collective. The task ends unless this starts another. */
  abstract void exchanged(Engine engine);

  /** Hands the task to the engine, once its first collective, if any, has started. */
  final Construction started(Engine engine) {
    engine.start(this);
    return this;
  }

  @Override
  public final List<AwaitedPeer> awaitedPeers(IntUnaryOperator worldRanks) {
    Collective current = exchange;
    return current == null ? List.of() : current.awaitedPeers(worldRanks);
  }

  static void setInts(BlockArguments blocks, int[] values, int count) {
    blocks.set(values, 0, count, TypeMap.of(Primitive.INT));
  }

  @Override
  protected final boolean advance(Engine engine) {
    if (exchange != null && !exchange.isComplete()) {
      return false;
    }
    MpiErrorException failure = exchange == null ? null : exchange.failure();
    exchange = null;
    if (failure == null) {
      try {
        exchanged(engine);
      } catch (MpiErrorException e) {
        failure = e;
        exchange = null;
      }
    }
    if (failure != null) {
      fail(failure);
    } else if (exchange == null) {
      complete();
    }
    return true;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(exchange, "collective");
    out.writeReference(result, "new communicator");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    exchange = in.readNullable(Collective.class);
    result = in.readNullable(Communicator.class);
  }
}
