package io.dogear.messaging.collective;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.PlacementHistory;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.collective.algorithm.BinomialTree;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import org.jspecify.annotations.Nullable;

/**
 * After a restart on another placement, agrees with all ranks from which collectives on to plan for
 * it. The counters of the {@link PlacementHistory} go up a tree, and the highest come down.
 *
 * <p>A rank does this before its program resumes and before it can be saved. The agreement is no
 * {@link Collective}, since the engine's progress would let the restored tasks begin collectives.
 */
public final class PlacementChange {
  private static final TypeMap LONG = TypeMap.of(Primitive.LONG);

  private final Engine engine;
  private final int[] placement;
  private final BinomialTree tree;
  private final int[] children;
  private final long[] highest;
  private final long[] incoming;
  private @Nullable Operation pending;
  private int step;

  /** Prepares the change to a placement, which must not be the one that the history is on. */
  public PlacementChange(Engine engine, int[] placement) {
    this.engine = engine;
    this.placement = placement;
    tree = BinomialTree.ofWorld(engine.rank(), engine.size());
    children = tree.childRanks();
    highest = engine.placements().counters();
    incoming = new long[highest.length];
  }

  /** Does what can be done without waiting. Call it until it returns true, and then no more. */
  public boolean advance() {
    engine.moveFrames();
    while (pending == null || pending.isComplete()) {
      MpiErrorException failure = pending == null ? null : pending.failure();
      if (failure != null) {
        throw failure;
      }
      for (int i = 0; i < highest.length; i++) {
        highest[i] = Math.max(highest[i], incoming[i]);
      }
      // The steps hear each child, tell the parent, hear the parent, and tell each child.
      int past = step++ - children.length;
      if (past < 0) {
        pending = receive(children[past + children.length]);
      } else if (past < 2 && !tree.isRoot()) {
        pending = past == 0 ? send(tree.parentRank()) : receive(tree.parentRank());
      } else if (past == 2 + children.length) {
        engine.placements().moveTo(placement, highest);
        return true;
      } else if (past >= 2) {
        pending = send(children[past - 2]);
      }
    }
    return false;
  }

  private Send send(int peer) {
    Send send = new Send();
    send.region().bindSource(highest, 0, highest.length, LONG);
    send.to(ReservedContext.PLACEMENT.context(), peer, engine.rank(), 0, SendMode.STANDARD);
    engine.start(send);
    return send;
  }

  private Receive receive(int peer) {
    Receive receive = new Receive();
    receive.region().bindTarget(incoming, 0, incoming.length, LONG);
    receive.from(ReservedContext.PLACEMENT.context(), peer, 0);
    engine.start(receive);
    return receive;
  }
}
