package io.dogear.messaging.rma;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.collective.Collective;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompositeOperation;
import io.dogear.messaging.engine.Engine;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The making of a window, in which the ranks tell each other the sizes of their memory. So an
 * origin can refuse an access outside the window in the very call that makes it.
 */
public final class WindowCreation extends CompositeOperation {
  // What ranks must agree that they are making. These travel in call signatures, so they are
  // stored.
  private static final long FIXED = 101;
  private static final long DYNAMIC = 102;

  private static final TypeMap LONG = TypeMap.of(Primitive.LONG);

  private @Nullable Window window;
  private @Nullable Collective exchange;

  WindowCreation() {}

  /** With all ranks of an intracommunicator: starts making a window. */
  public static WindowCreation start(Engine engine, Communicator parent, WindowMemory memory) {
    if (parent.isInter()) {
      throw new MpiErrorException(ErrorClass.COMM, "an intercommunicator can't have a window");
    }
    long[] shapes = new long[2 * parent.size()];
    Communicator own = parent.derive(parent.seed(), parent.group(), parent.rank(), null, null);
    WindowCreation creation = new WindowCreation();
    // Another rank may be done, and send its first access, while this rank still waits.
    creation.window = new Window(own, memory, shapes);
    Windows.add(engine, creation.window);
    Collective exchange = Collective.forConstruction(memory.isDynamic() ? DYNAMIC : FIXED);
    exchange.send().set(new long[] {memory.bytes(), memory.unitBytes()}, 0, 2, LONG);
    exchange.receive().set(shapes, 0, 2, LONG);
    exchange.start(engine, parent, CollectiveKind.ALLGATHER, 0, null);
    creation.exchange = exchange;
    engine.start(creation);
    return creation;
  }

  /** The new window, which can be used once this task has completed without a failure. */
  public Window window() {
    return requireNonNull(window);
  }

  @Override
  protected boolean advance(Engine engine) {
    Collective running = requireNonNull(exchange);
    if (!running.isComplete()) {
      return false;
    }
    MpiErrorException failure = running.failure();
    if (failure == null) {
      complete();
    } else {
      window().close();
      fail(failure);
    }
    return true;
  }

  @Override
  public List<AwaitedPeer> awaitedPeers(IntUnaryOperator worldRanks) {
    return requireNonNull(exchange).awaitedPeers(worldRanks);
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(window, "window");
    out.writeReference(exchange, "collective");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    window = in.read(Window.class);
    exchange = in.read(Collective.class);
  }
}
