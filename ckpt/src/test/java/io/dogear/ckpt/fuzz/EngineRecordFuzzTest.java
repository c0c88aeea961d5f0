package io.dogear.ckpt.fuzz;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.fuzz.ReaderFuzzing;
import io.dogear.base.record.RecordKinds;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.collective.Collective;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.collective.construct.Constructions;
import io.dogear.messaging.comm.CartesianTopology;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.GraphTopology;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import io.dogear.messaging.reduce.BuiltinOperator;
import io.dogear.messaging.transport.Transport;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Loads the records of a busy engine from a plain encoding in which any value, kind or reference
 * can change. The heap's reader reports any exception of a record as damage, and so does this; what
 * is left to go wrong is an allocation, a loop or a recursion without bound.
 */
class EngineRecordFuzzTest extends ReaderFuzzing {
  private static final int RANKS = 3;
  private static final TypeMap INT = TypeMap.of(Primitive.INT);

  /** The buffers and types that the seeds' records refer to. */
  private final List<Object> others = new ArrayList<>();

  private final List<byte[]> seeds =
      Stream.<Consumer<Engine>>of(
              EngineRecordFuzzTest::exchange,
              engine -> reduce(engine, CollectiveKind.ALLREDUCE),
              engine -> reduce(engine, CollectiveKind.SCAN),
              engine -> Constructions.split(engine, world(), 1, 2),
              engine ->
                  Constructions.cartesian(
                      engine, world(), new CartesianTopology(new int[] {RANKS}, new boolean[1])),
              engine ->
                  Constructions.graph(engine, world(), new GraphTopology(new int[1], new int[0])))
          .map(this::save)
          .toList();

  private static Communicator world() {
    return Communicator.world(0, RANKS);
  }

  private static Rank rank() {
    return new Rank(new Jammed(0, RANKS));
  }

  private static void exchange(Engine engine) {
    for (SendMode mode : SendMode.values()) {
      Send send = new Send();
      send.region().bindSource(new int[4096], 0, 1024, TypeMap.vector(2, 1, 2, INT));
      send.to(ReservedContext.WORLD.context(), 1, 0, 7, mode);
      engine.start(send);
    }
    Receive receive = new Receive();
    receive.region().bindTarget(new int[4], 0, 4, INT);
    receive.from(ReservedContext.WORLD.context(), Engine.ANY_SOURCE, 7);
    engine.start(receive);
  }

  private static void reduce(Engine engine, CollectiveKind kind) {
    Collective collective = new Collective();
    collective.send().set(new int[1000], 0, 1000, INT);
    collective.receive().set(new int[1000], 0, 1000, INT);
    collective.start(engine, world(), kind, 0, BuiltinOperator.SUM);
  }

  @Override
  protected List<byte[]> seeds() {
    return seeds;
  }

  private byte[] save(Consumer<Engine> work) {
    Rank rank = rank();
    work.accept(rank.engine());
    List<Object> records = new ArrayList<>(List.of(rank));
    Encoder values = new Encoder();
    RecordWriter out =
        new RecordWriter() {
          @Override
          public void writeLong(long value) {
            values.putLong(value);
          }

          @Override
          public void writeBytes(byte[] value) {
            values.putBytes(value);
          }

          @Override
          public void writeReference(Object value, String role) {
            values.putInt(value instanceof Stateful ? id(records, value) : ~id(others, value));
          }
        };
    Encoder kinds = new Encoder();
    for (int i = 0; i < records.size(); i++) {
      Stateful record = (Stateful) records.get(i);
      record.saveRecord(out);
      kinds.putString(record.recordKind());
    }
    return new Encoder().putBytes(kinds.toBytes()).putBytes(values.toBytes()).toBytes();
  }

  @SuppressWarnings("ReferenceEquality") // Records keep their identity.
  private static int id(List<Object> known, Object value) {
    int id =
        IntStream.range(0, known.size())
            .filter(i -> known.get(i) == value)
            .findAny()
            .orElse(known.size());
    if (id == known.size()) {
      known.add(value);
    }
    return id;
  }

  @Override
  protected void read(byte[] input) {
    Decoder whole = new Decoder(input, "the input");
    Decoder kinds = new Decoder(whole.getBytes(), "the kinds");
    Decoder values = new Decoder(whole.getBytes(), "the values");
    try {
      List<Stateful> records = new ArrayList<>();
      while (kinds.hasMore()) {
        String kind = kinds.getString();
        records.add(records.isEmpty() ? rank() : blank(kind));
      }
      Values in = new Values(values, records, others);
      records.forEach(record -> record.loadRecord(in));
      records.forEach(Stateful::recordLoaded);
    } catch (RuntimeException e) {
      throw new DamagedDataException("a record", e);
    }
  }

  private static Stateful blank(String kind) {
    return RecordKinds.recordOf(Objects.requireNonNull(RecordKinds.blank(kind)));
  }

  /** Moves nothing, so that all that the engine starts stays in its state. */
  private record Jammed(int rank, int size) implements Transport {
    @Override
    public int maxFrameBytes(int peer) {
      return MIN_FRAME_BYTES;
    }

    @Override
    public long claim(int peer, int bytes) {
      return 0;
    }

    @Override
    public void publish(int peer, int bytes) {}

    @Override
    public int poll(FrameHandler handler) {
      return 0;
    }

    @Override
    public void close() {}
  }

  private record Values(Decoder in, List<Stateful> records, List<Object> others)
      implements RecordReader {
    @Override
    public long readLong() {
      return in.getLong();
    }

    @Override
    public byte[] readBytes() {
      return in.getBytes();
    }

    @Override
    public Object readReference() {
      int id = in.getInt();
      return id >= 0 ? records.get(id) : others.get(~id);
    }

    @Override
    public int readCount() {
      int count = in.getCount(1);
      in.require(in.getInt() == 0, "a count is too large");
      return count;
    }

    @Override
    public RuntimeException malformed(String what) {
      return in.damaged(what);
    }
  }
}
