package io.dogear.messaging.collective.construct;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.collective.Collective;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.ContextHash;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.engine.Engine;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Joins two groups. The leaders swap descriptions of their groups, and each leader broadcasts the
 * description that it got. A description is the two halves of the group's seed, the group's size,
 * and its members, padded to the size of the world.
 */
final class IntercommConstruction extends Construction {

  private static final int HEADER = 3;

  private Communicator local = Communicator.self(0);
  private long seed;
  private int leader;
  private boolean broadcasting;
  private int[] description = {};

  /**
   * Starts the task.
   *
   * @param leaders the intercommunicator of the two leaders, on the leader; otherwise null
   */
  Construction start(
      Engine engine, Communicator local, int leader, @Nullable Communicator leaders) {
    this.local = local;
    // Every rank's COMM_SELF has the same context, so only the members tell such groups apart.
    this.seed = ContextHash.mix(local.seed(), local.group().members());
    this.leader = leader;
    description = new int[HEADER + engine.size()];
    if (leaders == null) {
      broadcast(engine);
    } else {
      int[] own = new int[description.length];
      own[0] = (int) (seed >>> Integer.SIZE);
      own[1] = (int) seed;
      own[2] = local.size();
      System.arraycopy(local.group().members(), 0, own, HEADER, local.size());
      Collective swap = exchange(0);
      setInts(swap.send(), own, own.length);
      setInts(swap.receive(), description, description.length);
      swap.start(engine, leaders, CollectiveKind.ALLGATHER, 0, null);
    }
    return started(engine);
  }

  private void broadcast(Engine engine) {
    broadcasting = true;
    Collective broadcast = exchange(0);
    setInts(broadcast.receive(), description, description.length);
    broadcast.start(engine, local, CollectiveKind.BROADCAST, leader, null);
  }

  @Override
  void exchanged(Engine engine) {
    if (!broadcasting) {
      broadcast(engine);
      return;
    }
    long theirs = ((long) description[0] << Integer.SIZE) | Integer.toUnsignedLong(description[1]);
    RankGroup remote =
        RankGroup.of(Arrays.copyOfRange(description, HEADER, HEADER + description[2]));
    description = new int[0];
    if (remote.intersection(local.group()).size() > 0) {
      throw overlap();
    }
    long hash = ContextHash.mix(Math.min(seed, theirs), Math.max(seed, theirs));
    result(local.derive(hash, local.group(), local.rank(), remote, null));
  }

  static MpiErrorException overlap() {
    return new MpiErrorException(
        ErrorClass.ARG, "the two groups of an intercommunicator must have no rank in common");
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(local, "local communicator");
    out.writeLong(seed);
    out.writeInt(leader);
    out.writeBoolean(broadcasting);
    out.writeReference(description, "remote group");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    local = in.read(Communicator.class);
    seed = in.readLong();
    leader = in.readInt();
    broadcasting = in.readBoolean();
    description = in.read(int[].class);
  }
}
