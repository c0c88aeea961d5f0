package io.dogear.messaging.collective.construct;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.collective.Collective;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.comm.AlgorithmVersion;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.ContextHash;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.engine.Engine;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Gathers every rank's colour and key, and groups the ranks of one colour in the keys' order. */
final class SplitConstruction extends Construction {

  private AlgorithmVersion algorithms = AlgorithmVersion.SECOND;
  private long seed;
  private RankGroup everyone = RankGroup.empty();

  /** Empty unless the result is to be an intercommunicator. */
  private RankGroup remote = RankGroup.empty();

  /** A colour and a key for each of everyone. */
  private int[] table = {};

  /** The blank for a record of the first version. */
  static SplitConstruction ofFirstKind() {
    SplitConstruction blank = new SplitConstruction();
    blank.algorithms = AlgorithmVersion.FIRST;
    return blank;
  }

  Construction start(
      Engine engine, Communicator among, RankGroup remote, long agreed, int colour, int key) {
    this.algorithms = among.algorithms();
    this.seed = among.seed();
    this.everyone = among.group();
    this.remote = remote;
    table = new int[2 * among.size()];
    table[2 * among.rank()] = colour;
    table[2 * among.rank() + 1] = key;
    Collective allgather = exchange(agreed);
    allgather.send().inPlace();
    setInts(allgather.receive(), table, 2);
    allgather.start(engine, among, CollectiveKind.ALLGATHER, 0, null);
    return started(engine);
  }

  @Override
  void exchanged(Engine engine) {
    int[] entries = table;
    table = new int[0];
    // Checked only now, so that all ranks fail together.
    for (int rank = 0; rank < everyone.size(); rank++) {
      if (entries[2 * rank] < 0 && entries[2 * rank] != RankGroup.UNDEFINED) {
        throw new MpiErrorException(
            ErrorClass.ARG,
            "world rank %d gave the colour %d; a colour is 0 or more, or MPI.UNDEFINED"
                .formatted(everyone.worldRank(rank), entries[2 * rank]));
      }
    }
    int colour = entries[2 * everyone.rankOf(engine.rank())];
    RankGroup alike =
        everyone.include(
            IntStream.range(0, everyone.size())
                .filter(rank -> entries[2 * rank] == colour)
                .boxed()
                .sorted(Comparator.comparingInt(rank -> entries[2 * rank + 1]))
                .mapToInt(Integer::intValue)
                .toArray());
    RankGroup near = alike.difference(remote);
    RankGroup far = remote.size() == 0 ? null : alike.intersection(remote);
    if (colour != RankGroup.UNDEFINED && (far == null || far.size() > 0)) {
      result(
          new Communicator(
              algorithms,
              ContextHash.mix(seed, colour),
              near,
              near.rankOf(engine.rank()),
              far,
              null));
    }
  }

  @Override
  public String recordKind() {
    return algorithms.recordKind("construct-split");
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeLong(seed);
    out.writeReference(everyone, "group");
    out.writeReference(remote, "remote group");
    out.writeReference(table, "colours and keys");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    seed = in.readLong();
    everyone = in.read(RankGroup.class);
    remote = in.read(RankGroup.class);
    table = in.read(int[].class);
  }
}
