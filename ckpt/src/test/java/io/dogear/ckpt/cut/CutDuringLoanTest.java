package io.dogear.ckpt.cut;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.image.heap.HeapReader;
import io.dogear.image.heap.HeapWriter;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.engine.EagerLimits;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.transport.LendingLink;
import io.dogear.store.part.MemoryParts;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two ranks cut at every pair of moments in a message that moves from buffer to buffer. */
class CutDuringLoanTest {
  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);
  private static final int MOMENTS = 24;
  private static final int STEPS = 120;

  private static final class Side implements CutProtocol.Effects, Stateful {
    final Engine engine;
    final CutProtocol protocol;
    final MemoryParts share = new MemoryParts();
    final List<Traffic> log = new ArrayList<>();
    ByteBuffer buffer;
    Operation operation;
    boolean drained;

    Side(LendingLink link, int rank) {
      engine = new Engine(link.transport(rank), new EagerLimits(1024, 8192, 8192));
      protocol = new CutProtocol(engine, this);
      engine.onMarkers(protocol);
    }

    @Override
    public Consumer<Traffic> capture(long number) {
      if (operation instanceof Receive) {
        int written = 0;
        while (written < buffer.capacity() && buffer.get(written) != 0) {
          written++;
        }
        assertThat(written % LendingLink.LOAN_BYTES).as("bytes of a torn payload").isZero();
      }
      HeapWriter.write(List.of(this), List.of(), Side.class.getClassLoader(), share);
      return log::add;
    }

    Side restart(LendingLink link) {
      Side next = new Side(link, engine.rank());
      HeapReader.read(List.of(next), List.of(), Side.class.getClassLoader(), share);
      log.forEach(next.engine::replay);
      return next;
    }

    @Override
    public void wanted() {}

    @Override
    public void drained(long number) {
      drained = true;
    }

    @Override
    public void declined(long number, DeclineReason reason) {
      throw new AssertionError(reason.text());
    }

    @Override
    public void ended(long number, boolean committed) {}

    @Override
    public String recordKind() {
      return "side/1";
    }

    @Override
    public void saveRecord(RecordWriter out) {
      out.writeReference(buffer, "buffer");
      out.writeReference(operation, "operation");
      engine.save(out);
    }

    @Override
    public void loadRecord(RecordReader in) {
      buffer = in.read(ByteBuffer.class);
      operation = in.read(Operation.class);
      engine.load(in);
    }

    @Override
    public void recordLoaded() {
      engine.loaded();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {512, 1536})
  void theRunAndItsRestartBothDeliverTheBytesThatWereSent(int length) {
    byte[] sent = new byte[length];
    SplittableRandom random = new SplittableRandom(length);
    for (int i = 0; i < length; i++) {
      sent[i] = (byte) random.nextInt(1, 256);
    }
    int cutsInPayload = 0;
    for (int moments = 0; moments < MOMENTS * MOMENTS; moments++) {
      int[] cutAt = {moments / MOMENTS, moments % MOMENTS};
      LendingLink link = new LendingLink();
      List<Side> sides = List.of(new Side(link, 0), new Side(link, 1));
      start(sides.get(0), sides.get(1), sent);
      for (int step = 0; step < STEPS; step++) {
        for (Side side : sides) {
          if (step >= cutAt[side.engine.rank()]) {
            side.protocol.request(1, false);
            cutsInPayload += side.protocol.wants(1) && side.engine.isReceivingInPlace() ? 1 : 0;
            side.protocol.attempt(step, true, () -> 0);
          }
        }
        step(sides);
      }
      assertThat(sides).allMatch(side -> side.drained);
      requireDelivered(sides, sent);

      LendingLink again = new LendingLink();
      List<Side> restarted = sides.stream().map(side -> side.restart(again)).toList();
      for (int step = 0; step < STEPS; step++) {
        step(restarted);
      }
      requireDelivered(restarted, sent);
    }
    assertThat(cutsInPayload).isPositive();
  }

  private static void start(Side sender, Side receiver, byte[] bytes) {
    Receive receive = new Receive();
    receiver.operation = receive;
    receiver.buffer = ByteBuffer.allocateDirect(bytes.length);
    receive.region().bindTarget(receiver.buffer, 0, bytes.length, BYTE);
    receive.from(ReservedContext.WORLD.context(), 0, 5);
    receiver.engine.start(receive);
    Send send = new Send();
    sender.operation = send;
    sender.buffer = ByteBuffer.allocateDirect(bytes.length).put(0, bytes);
    send.region().bindSource(sender.buffer, 0, bytes.length, BYTE);
    send.to(ReservedContext.WORLD.context(), 1, 0, 5, SendMode.STANDARD);
    sender.engine.start(send);
  }

  /** The sender's program overwrites its buffer as soon as it may. */
  private static void step(List<Side> sides) {
    Side sender = sides.getFirst();
    if (sender.operation.isComplete()) {
      sender.buffer.put(0, new byte[sender.buffer.capacity()]);
    }
    sides.forEach(side -> side.engine.progress());
  }

  private static void requireDelivered(List<Side> sides, byte[] sent) {
    assertThat(sides).allMatch(side -> side.operation.isComplete() && side.engine.isIdle());
    assertThat(sides.getLast().buffer).isEqualTo(ByteBuffer.wrap(sent));
  }
}
