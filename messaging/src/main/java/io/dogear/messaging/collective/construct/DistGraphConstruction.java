package io.dogear.messaging.collective.construct;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.collective.Collective;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.DistGraphTopology;
import io.dogear.messaging.engine.Engine;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a distributed graph from edges that any rank may name, by telling both ends of each: first
 * how much is coming, then the notes. A note is a direction, the other end and a weight.
 */
final class DistGraphConstruction extends Construction {

  private static final int NOTE = 3;
  private static final int INCOMING = 0;
  private static final int OUTGOING = 1;

  /** A private copy of the new communicator, which carries the notes. */
  private Communicator carrier = Communicator.self(0);

  private boolean weighted;
  private int[] outgoing = {};
  private int[] outgoingCounts = {};
  private int[] incomingCounts = {};
  private int @Nullable [] incoming;

  /** Starts the task for edges from {@code from[i]} to {@code to[i]}. */
  Construction start(
      Engine engine, Communicator parent, int[] from, int[] to, int @Nullable [] givenWeights) {
    int[] weights = DistGraphTopology.weights(givenWeights, from.length);
    weighted = givenWeights != null;
    carrier = parent.derive(parent.seed(), parent.group(), parent.rank(), null, null);
    IntStream.Builder[] notes = new IntStream.Builder[parent.size()];
    Arrays.setAll(notes, rank -> IntStream.builder());
    for (int i = 0; i < from.length; i++) {
      notes[from[i]].add(OUTGOING).add(to[i]).add(weights[i]);
      notes[to[i]].add(INCOMING).add(from[i]).add(weights[i]);
    }
    int[][] byRank = Arrays.stream(notes).map(each -> each.build().toArray()).toArray(int[][]::new);
    outgoing = Arrays.stream(byRank).flatMapToInt(Arrays::stream).toArray();
    outgoingCounts = Arrays.stream(byRank).mapToInt(each -> each.length).toArray();
    incomingCounts = new int[parent.size()];
    Collective counts = exchange(0);
    setInts(counts.send(), outgoingCounts, 1);
    setInts(counts.receive(), incomingCounts, 1);
    counts.start(engine, parent, CollectiveKind.ALLTOALL, 0, null);
    return started(engine);
  }

  @Override
  void exchanged(Engine engine) {
    if (incoming == null) {
      incoming = new int[Arrays.stream(incomingCounts).sum()];
      Collective notes = exchange(0);
      notes.send().set(outgoing, 0, outgoingCounts, null, 0, TypeMap.of(Primitive.INT));
      notes.receive().set(incoming, 0, incomingCounts, null, 0, TypeMap.of(Primitive.INT));
      notes.start(engine, carrier, CollectiveKind.ALLTOALLV, 0, null);
      return;
    }
    DistGraphTopology graph =
        new DistGraphTopology(
            column(incoming, INCOMING, 1),
            weighted ? column(incoming, INCOMING, 2) : null,
            column(incoming, OUTGOING, 1),
            weighted ? column(incoming, OUTGOING, 2) : null);
    result(carrier.derive(carrier.seed(), carrier.group(), carrier.rank(), null, graph));
  }

  private static int[] column(int[] notes, int direction, int field) {
    return IntStream.range(0, notes.length / NOTE)
        .filter(note -> notes[note * NOTE] == direction)
        .map(note -> notes[note * NOTE + field])
        .toArray();
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(carrier, "communicator");
    out.writeBoolean(weighted);
    out.writeReference(outgoing, "edges");
    out.writeReference(outgoingCounts, "edge counts");
    out.writeReference(incomingCounts, "edge counts");
    out.writeReference(incoming, "edges");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    carrier = in.read(Communicator.class);
    weighted = in.readBoolean();
    outgoing = in.read(int[].class);
    outgoingCounts = in.read(int[].class);
    incomingCounts = in.read(int[].class);
    incoming = in.readNullable(int[].class);
  }
}
