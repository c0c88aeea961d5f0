package io.dogear.messaging.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.transport.LendingLink;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LentBuffersTest {
  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);
  private static final EagerLimits LIMITS = new EagerLimits(1024, 8192, 8192);

  private final LendingLink link = new LendingLink();
  private final Engine sender = new Engine(link.transport(0), LIMITS);
  private final Engine receiver = new Engine(link.transport(1), LIMITS);

  @ParameterizedTest
  @ValueSource(ints = {256, 300, 1024, 5001})
  void everyByteGoesStraightFromBufferToBuffer(int bytes) {
    try (Arena confined = Arena.ofConfined();
        Arena shared = Arena.ofShared()) {
      MemorySegment out = random(confined, bytes);
      MemorySegment in = shared.allocate(bytes);
      Receive receive = receive(in, bytes);
      Send send = send(out);
      assertThat(send.isComplete()).as("the buffer has yet to be read").isFalse();
      assertThat(sender.isFlushed()).isFalse();
      settle();

      assertThat(send.isComplete() && receive.isComplete() && sender.isIdle()).isTrue();
      assertThat(in.mismatch(out)).isEqualTo(-1);
      assertThat(link.bytesInPlace()).isEqualTo(bytes);
      assertThat(sender.channelCounts().balance() + receiver.channelCounts().balance()).isZero();
    }
  }

  @Test
  void anEagerMessageNeedsNoReceiveAndMayEndInAnArray() {
    MemorySegment out = random(Arena.ofAuto(), 1000);
    Send send = send(out);
    settle();
    assertThat(send.isComplete()).isTrue();
    byte[] in = new byte[1000];
    receive(in, 1000);
    assertThat(in).isEqualTo(out.toArray(JAVA_BYTE));
  }

  @Test
  void aTruncatedReceiveLendsNothing() {
    MemorySegment in = Arena.ofAuto().allocate(600);
    Receive receive = receive(in, 600);
    send(random(Arena.ofAuto(), 601));
    settle();
    assertThat(receive.failure().errorClass()).isEqualTo(ErrorClass.TRUNCATE);
    assertThat(in.toArray(JAVA_BYTE)).containsOnly(0);
  }

  @Test
  void aCancelInTheMiddleOfAPayloadIsTooLateOnBothSides() {
    MemorySegment out = random(Arena.ofAuto(), 5000);
    MemorySegment in = Arena.ofAuto().allocate(5000);
    Receive receive = receive(in, 5000);
    Send send = send(out);
    while (!receiver.isReceivingInPlace()) {
      step();
    }
    sender.cancel(send);
    receiver.cancel(receive);
    assertThat(send.isComplete() || receive.isComplete()).isFalse();
    settle();
    assertThat(send.isCancelled() || receive.isCancelled()).isFalse();
    assertThat(in.mismatch(out)).isEqualTo(-1);
  }

  @Test
  void aReceiveWhoseArenaIsClosedBetweenTwoPayloadsFailsAlone() {
    Send send = send(random(Arena.ofAuto(), 5000));
    Receive receive;
    try (Arena arena = Arena.ofConfined()) {
      receive = receive(arena.allocate(5000), 5000);
      while (link.bytesInPlace() == 0) {
        step();
      }
    }
    settle();
    assertThat(receive.failure()).hasMessageContaining("closed");
    assertThat(send.isComplete()).isTrue();
    assertThat(send.failure()).isNull();
    assertThat(link.bytesInPlace()).isEqualTo(LendingLink.LOAN_BYTES);
  }

  @Test
  void aSendWhoseArenaIsClosedBeforeItsLoanFailsOnBothSides() {
    Send send;
    try (Arena arena = Arena.ofShared()) {
      send = send(random(arena, 5000));
    }
    Receive receive = receive(Arena.ofAuto().allocate(5000), 5000);
    settle();
    assertThat(send.failure()).hasMessageContaining("closed");
    assertThat(receive.failure()).hasMessageContaining("cut short");
  }

  private static MemorySegment random(Arena arena, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(length).nextBytes(bytes);
    return arena.allocateFrom(JAVA_BYTE, bytes);
  }

  private Send send(MemorySegment buffer) {
    Send send = new Send();
    send.region().bindSource(buffer, 0, buffer.byteSize(), BYTE);
    send.to(ReservedContext.WORLD.context(), 1, 0, 5, SendMode.STANDARD);
    sender.start(send);
    return send;
  }

  private Receive receive(Object buffer, int bytes) {
    Receive receive = new Receive();
    receive.region().bindTarget(buffer, 0, bytes, BYTE);
    receive.from(ReservedContext.WORLD.context(), 0, 5);
    receiver.start(receive);
    return receive;
  }

  private void step() {
    sender.progress();
    receiver.progress();
  }

  private void settle() {
    for (int i = 0; i < 100; i++) {
      step();
    }
  }
}
