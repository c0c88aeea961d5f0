package io.dogear.messaging.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.transport.SeededNetwork;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReadmissionTest {
  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);
  private static final int BYTES = 128;
  private static final int WINDOW_MESSAGES = 8;
  private static final int WINDOW_BYTES = WINDOW_MESSAGES * (BYTES + EagerLimits.OVERHEAD_BYTES);

  private final SeededNetwork network = new SeededNetwork(2, 1);
  private final EagerLimits limits = new EagerLimits(BYTES, WINDOW_BYTES, WINDOW_BYTES);
  private final Engine sender = new Engine(network.transport(0), limits);
  private final Engine receiver = new Engine(network.transport(1), limits);

  @Test
  void receivingAnEarlierRunsMessagesLeavesTheWindowAsItWas() {
    for (int i = 0; i < 20; i++) {
      Envelope envelope =
          new Envelope(0, 1, ReservedContext.WORLD.context(), 0, 0, 0, BYTE, BYTES, BYTES);
      receiver.readmit(new Traffic.Head(envelope, 0, new byte[BYTES]));
      Receive receive = new Receive();
      receive.region().bindTarget(new byte[BYTES], 0, BYTES, BYTE);
      receive.from(ReservedContext.WORLD.context(), 0, 0);
      receiver.start(receive);
      assertThat(receive.isComplete()).isTrue();
    }
    assertThat(IntStream.range(0, 40).filter(_ -> goesAhead())).hasSize(WINDOW_MESSAGES);
  }

  private boolean goesAhead() {
    Send send = new Send();
    send.region().bindSource(new byte[BYTES], 0, BYTES, BYTE);
    send.to(ReservedContext.WORLD.context(), 1, 0, 0, SendMode.STANDARD);
    sender.start(send);
    while (!network.isQuiet() || sender.hasBacklog() || receiver.hasBacklog()) {
      sender.progress();
      receiver.progress();
    }
    return send.isComplete();
  }
}
