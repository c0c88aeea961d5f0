package io.dogear.messaging.file;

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
import io.dogear.messaging.engine.Engine;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All ranks move their small pieces together, so that the file system sees large requests. One
 * phase exchanges the pieces between the ranks and the aggregators, and the other reads or writes
 * stripes.
 *
 * <p>The ranks first tell each aggregator their first offset in its {@linkplain FileDomains
 * domain}, and each request names its sender's next. So there are no common rounds, no rank learns
 * another's view, and a rank holds only a few stripes at a time.
 */
final class TwoPhaseTransfer extends FileTransfer {
  private final Contributor contributor = new Contributor();
  private final Aggregator aggregator = new Aggregator();
  private @Nullable FileDomains domains;
  private @Nullable StripeMessages messages;

  /** The exchange of the first offsets, until it is over, and what it receives. */
  private @Nullable Collective introduction;

  private long[] firstOffsets = {};

  TwoPhaseTransfer() {}

  /** The offsets of every rank's data must ascend. */
  TwoPhaseTransfer(
      Engine engine, Communicator comm, SharedFile file, FileData data, FileDomains domains) {
    super(file, data);
    this.domains = domains;
    messages = new StripeMessages(comm);
    firstOffsets = new long[comm.size()];
    TypeMap offset = TypeMap.of(Primitive.LONG);
    introduction = new Collective();
    introduction.send().set(contributor.begin(data, domains), 0, 1, offset);
    introduction.receive().set(firstOffsets, 0, 1, offset);
    introduction.start(engine, comm, CollectiveKind.ALLTOALL, 0, null);
  }

  FileDomains domains() {
    return requireNonNull(domains);
  }

  StripeMessages messages() {
    return requireNonNull(messages);
  }

  @Override
  protected boolean advance(Engine engine) {
    if (introduction != null) {
      if (!introduction.isComplete()) {
        return false;
      }
      MpiErrorException failure = introduction.failure();
      introduction = null;
      if (failure != null) {
        fail(failure);
        return true;
      }
      aggregator.expect(firstOffsets);
    }
    try {
      boolean contributed = contributor.advance(engine, this);
      boolean aggregated = aggregator.advance(engine, this);
      if (contributor.isDone() && aggregator.isDone()) {
        complete();
      }
      return contributed || aggregated;
    } catch (OutOfMemoryError e) {
      // After a lost request, the aggregator would put the next one into the wrong stripe.
      fail(
          new MpiErrorException(
              ErrorClass.OTHER,
              "the heap has no room for the stripes of %s; raise -J-Xmx, or lower the hint %s"
                  .formatted(file().name(), FileHints.BUFFER_SIZE)));
      return true;
    }
  }

  @Override
  public List<AwaitedPeer> awaitedPeers(IntUnaryOperator worldRanks) {
    Collective first = introduction;
    return first != null
        ? first.awaitedPeers(worldRanks)
        : Stream.concat(
                contributor.awaitedPeers(messages()).stream(),
                aggregator.awaitedPeers(messages()).stream())
            .toList();
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    domains().save(out);
    out.writeReference(messages().comm(), "communicator");
    out.writeReference(introduction, "collective");
    out.writeReference(firstOffsets, "offsets");
    contributor.save(out);
    aggregator.save(out);
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    domains = FileDomains.load(in);
    messages = new StripeMessages(in.read(Communicator.class));
    introduction = in.readNullable(Collective.class);
    firstOffsets = in.read(long[].class);
    contributor.load(in);
    aggregator.load(in);
  }
}
