package io.dogear.messaging.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.check.MessageChecker;
import io.dogear.messaging.transport.SeededNetwork;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EngineTest {
  private static final TypeMap INT = TypeMap.of(Primitive.INT);
  private static final TypeMap OBJECT = TypeMap.of(Primitive.OBJECT);
  private static final EagerLimits LIMITS = new EagerLimits(1024, 8192, 8192);

  private final SeededNetwork network = new SeededNetwork(2, 1);
  private final Engine sender = new Engine(network.transport(0), LIMITS);
  private final Engine receiver = new Engine(network.transport(1), LIMITS);

  @Test
  void aTruncatedReceiveFailsWritesNothingAndLeavesTheChannelUsable() {
    send(new int[500], 500, INT, SendMode.STANDARD);
    send(new int[] {7}, 1, INT, SendMode.STANDARD);
    int[] small = {-1, -1};
    Receive truncated = receive(small, 1, INT);
    int[] next = new int[1];
    receive(next, 1, INT);
    settle();
    assertThat(truncated.failure().errorClass()).isEqualTo(ErrorClass.TRUNCATE);
    assertThat(truncated.failure()).hasMessageContainingAll("2000 bytes", "room for 4");
    assertThat(small).containsExactly(-1, -1);
    assertThat(next).containsExactly(7);
  }

  @Test
  void unexpectedMessagesStayWithinTheWindowAndTheRestWaitForTheirReceives() {
    List<Send> sends = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      sends.add(send(IntStream.range(i, i + 200).toArray(), 200, INT, SendMode.STANDARD));
    }
    settle();
    long[] buffered = {0};
    receiver.listInFlight(
        traffic -> {
          Traffic.Head head = (Traffic.Head) traffic;
          assertThat(INT.values(head.bytes(), 2)).as("even a waiting one shows values").hasSize(2);
          buffered[0] += head.ticket() == 0 ? head.bytes().length : 0;
        });
    assertThat(buffered[0]).isBetween(LIMITS.windowBytes() / 2, LIMITS.windowBytes());
    assertThat(sends.getLast().isComplete()).isFalse();
    for (int i = 0; i < 100; i++) {
      int[] buffer = new int[200];
      receive(buffer, 200, INT);
      settle();
      assertThat(buffer).isEqualTo(IntStream.range(i, i + 200).toArray());
    }
    Send afterwards = send(new int[200], 200, INT, SendMode.STANDARD);
    settle();
    assertThat(afterwards.isComplete()).as("the credit has come back").isTrue();
  }

  @Test
  void theShortcutTakesTheNextMessageOnlyIfAnOrdinaryReceiveWouldAndNothingIsWrongWithIt() {
    int[] in = {-1, -1};
    assertThat(sendNow(5, 1, 2, 3)).isTrue();
    assertThat(receiveNow(in, 5)).as("too long").isFalse();
    assertThat(in).containsExactly(-1, -1);
    assertThat(sendNow(5, 4)).isTrue();
    assertThat(receiveNow(in, 5)).as("behind an unexpected one").isFalse();
    Receive truncated = receive(in, 2, INT);
    assertThat(truncated.failure().errorClass()).isEqualTo(ErrorClass.TRUNCATE);

    assertThat(receiveNow(in, Engine.ANY_TAG)).isTrue();
    assertThat(in).containsExactly(4, -1);
    assertThat(receiver.shortcut().tag()).isEqualTo(5);
    assertThat(receiver.shortcut().bytes()).isEqualTo(4);

    receive(in, 2, INT);
    assertThat(sendNow(5, 6)).isTrue();
    assertThat(receiveNow(new int[1], 5)).as("behind a posted receive").isFalse();
    settle();
    assertThat(in).containsExactly(6, -1);
  }

  @Test
  void theShortcutSpendsCreditAndGivesItBack() {
    for (int i = 0; i < 1000; i++) {
      assertThat(sendNow(5, i)).isTrue();
      assertThat(receiveNow(new int[1], 5)).isTrue();
      settle();
    }
    int unreceived = 0;
    for (; unreceived < 1000 && sendNow(5, 0); unreceived++) {
      settle();
    }
    assertThat(unreceived * (4L + EagerLimits.OVERHEAD_BYTES))
        .isBetween(LIMITS.windowBytes() / 2, LIMITS.windowBytes());
  }

  @Test
  void theShortcutLeavesReceivesToTheOrdinaryPathWhileATaskNeedsProgress() {
    CompositeOperation task = new Countdown(3, () -> {});
    receiver.start(task);
    assertThat(sendNow(5, 1)).isTrue();
    assertThat(receiveNow(new int[1], 5)).as("just started").isFalse();
    receive(new int[1], 1, INT);
    settle();
    while (!task.isComplete()) {
      receiver.progress();
    }
    assertThat(sendNow(5, 2)).isTrue();
    assertThat(receiveNow(new int[1], 5)).as("complete").isTrue();

    receiver.start(new Countdown(3, () -> {}));
    receiver.progress();
    assertThat(sendNow(5, 3)).isTrue();
    assertThat(receiveNow(new int[1], 5)).as("under way").isFalse();
  }

  private boolean sendNow(int tag, int... values) {
    return sender
        .shortcut()
        .send(values, 0, values.length, INT, 1, ReservedContext.WORLD.context(), 0, tag, 0);
  }

  private boolean receiveNow(int[] buffer, int tag) {
    receiver.shortcut().expect(ReservedContext.WORLD.context(), 0, tag, 0, 0);
    return receiver.shortcut().receive(buffer, 0, buffer.length, INT, 1000);
  }

  @Test
  void aSynchronousSendWaitsForItsReceive() {
    Send send = send(new int[1], 1, INT, SendMode.SYNCHRONOUS);
    settle();
    assertThat(send.isComplete()).isFalse();
    receive(new int[1], 1, INT);
    settle();
    assertThat(send.isComplete()).isTrue();
  }

  @Test
  void aBufferedSendIsNotChangedByLaterWritesToItsBuffer() {
    int[] out = IntStream.range(0, 1000).toArray();
    send(out, 1000, INT, SendMode.BUFFERED);
    out[999] = -1;
    int[] in = new int[1000];
    receive(in, 1000, INT);
    settle();
    assertThat(in[999]).isEqualTo(999);
  }

  @Test
  void moreTypesThanAChannelRemembersEachArriveWithTheirOwnDescriptor() {
    for (int round = 0; round < 2; round++) {
      for (int stride = 1; stride <= 600; stride++) {
        TypeMap type = TypeMap.vector(2, 1, stride, INT);
        send(IntStream.rangeClosed(0, stride).toArray(), 1, type, SendMode.STANDARD);
        int[] in = new int[2];
        Receive receive = receive(in, 2, INT);
        settle();
        assertThat(in).containsExactly(0, stride);
        assertThat(receive.senderType()).isEqualTo(type);
      }
    }
  }

  @Test
  void objectsAreCountedAsObjectsAndMatchOnlyObjects() {
    send(new String[] {"a", "b".repeat(5000)}, 2, OBJECT, SendMode.STANDARD);
    send(new String[] {"c"}, 1, OBJECT, SendMode.STANDARD);
    String[] in = new String[3];
    Receive objects = receive(in, 3, OBJECT);
    Receive ints = receive(new int[100], 100, INT);
    settle();
    assertThat(in).containsExactly("a", "b".repeat(5000), null);
    assertThat(objects.receivedBytes()).isEqualTo(2);
    assertThat(ints.failure().errorClass()).isEqualTo(ErrorClass.TYPE);
  }

  @Test
  void signaturesThatDifferAreReportedWhenAskedFor() {
    List<String> errors = new ArrayList<>();
    MessageChecker.attachTo(receiver, errors::add);
    send(new int[2], 2, INT, SendMode.STANDARD);
    Receive receive = receive(new double[1], 1, TypeMap.of(Primitive.DOUBLE));
    settle();
    assertThat(receive.failure()).hasMessageContaining("type signature");
    assertThat(errors).containsExactly(receive.failure().getMessage());
  }

  @Test
  void withheldMessagesStayInFlightAndAreMatchedInOrderOnceReleased() {
    MessageChecker checker = MessageChecker.attachTo(receiver, _ -> {});
    checker.withhold(0, 5);
    send(new int[] {1}, 1, INT, SendMode.STANDARD);
    send(new int[] {2}, 1, INT, SendMode.STANDARD);
    int[] first = new int[1];
    Receive early = receive(first, 1, INT);
    settle();
    List<Traffic> inFlight = new ArrayList<>();
    receiver.listInFlight(inFlight::add);
    assertThat(inFlight).hasSize(2);
    assertThat(early.isComplete()).isFalse();

    checker.releaseWithheld();
    int[] second = new int[1];
    receive(second, 1, INT);
    assertThat(first).containsExactly(1);
    assertThat(second).containsExactly(2);
  }

  @Test
  void aSendWhoseArenaIsClosedFailsWithItsReceiveAndTheChannelGoesOn() {
    Send lost;
    try (Arena arena = Arena.ofConfined()) {
      lost = send(arena.allocate(4000), 1000, INT, SendMode.STANDARD);
      settle();
    }
    send(new int[] {7}, 1, INT, SendMode.STANDARD);
    Receive broken = receive(new int[1000], 1000, INT);
    int[] next = new int[1];
    receive(next, 1, INT);
    settle();
    assertThat(lost.failure()).hasMessageContaining("closed");
    assertThat(broken.failure()).hasMessageContaining("cut short");
    assertThat(next).containsExactly(7);
    assertThat(sender.isIdle() && receiver.isIdle()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUnmatchedMessageThatIsCutShortIsNeverDelivered(boolean probed) {
    Engine self = new Engine(new SeededNetwork(1, 1, 128).transport(0));
    int[][] rows = new int[2][50_000];
    Send lost = new Send();
    lost.region().bindSource(rows, 0, 100_000, INT);
    lost.to(ReservedContext.WORLD.context(), 0, 0, 5, SendMode.STANDARD);
    self.start(lost);
    while (self.probe(ReservedContext.WORLD.context(), 0, 5) == null) {
      self.progress();
    }
    UnexpectedMessage claimed = probed ? self.claim(ReservedContext.WORLD.context(), 0, 5) : null;
    rows[1] = null;
    for (int i = 0; i < 100_000; i++) {
      self.progress();
    }
    assertThat(lost.failure()).hasMessageContaining("ragged");
    assertThat(self.probe(ReservedContext.WORLD.context(), 0, 5)).isNull();
    if (probed) {
      Receive receive = new Receive();
      receive.region().bindTarget(new int[100_000], 0, 100_000, INT);
      self.start(receive, claimed);
      assertThat(receive.failure()).hasMessageContaining("cut short");
    }
    assertThat(self.isIdle()).isTrue();
  }

  @Test
  void anErrorInReadObjectFailsThatReceiveAndNoOtherCall() {
    send(new Object[] {new Unreadable()}, 1, OBJECT, SendMode.STANDARD);
    Receive receive = receive(new Object[1], 1, OBJECT);
    settle();
    assertThat(receive.failure()).hasMessageContaining("not today");
  }

  private static final class Unreadable implements Serializable {
    private void readObject(ObjectInputStream in) {
      throw new AssertionError("not today");
    }
  }

  @Test
  void aTaskThatDrivesTheEngineItselfLosesNoOtherTask() {
    Countdown earlier = new Countdown(3, () -> {});
    Countdown calling = new Countdown(2, sender::progress);
    Countdown later = new Countdown(9, () -> {});
    List.of(earlier, calling, later).forEach(sender::start);
    for (int i = 0; i < 9; i++) {
      sender.progress();
    }
    assertThat(List.of(earlier, calling, later)).allMatch(CompositeOperation::isComplete);
    assertThat(sender.isIdle()).isTrue();
  }

  /** Runs some code when it is advanced for the last time, as a user operator would be run. */
  private static final class Countdown extends CompositeOperation {
    private final Runnable last;
    private int left;

    Countdown(int advances, Runnable last) {
      this.left = advances;
      this.last = last;
    }

    @Override
    protected boolean advance(Engine engine) {
      if (--left == 0) {
        last.run();
        complete();
      }
      return true;
    }

    @Override
    public String recordKind() {
      return "countdown";
    }
  }

  @Test
  void aSenderWithALargerHeapLearnsTheReceiversWindow() {
    SeededNetwork uneven = new SeededNetwork(2, 2);
    Engine large = new Engine(uneven.transport(0), EagerLimits.of(2, 8L << 30));
    Engine small = new Engine(uneven.transport(1), EagerLimits.of(2, 1 << 20));
    int eager = 0;
    for (boolean complete = true; complete && eager < 5000; eager++) {
      Send send = new Send();
      send.region().bindSource(new int[1], 0, 1, INT);
      send.to(ReservedContext.WORLD.context(), 1, 0, 5, SendMode.STANDARD);
      large.start(send);
      while (!uneven.isQuiet() || large.hasBacklog()) {
        large.progress();
        small.progress();
      }
      complete = send.isComplete();
    }
    assertThat(eager - 1).isEqualTo((1 << 20) / 8 / (4 + EagerLimits.OVERHEAD_BYTES));
  }

  @Test
  void aFrameWhoseHandlerFailedHalfWayIsNeverHandledAgain() {
    List<Traffic> tapped = new ArrayList<>();
    receiver.tap(
        0,
        traffic -> {
          tapped.add(traffic);
          throw new IllegalArgumentException("half way");
        });
    send(new int[1], 1, INT, SendMode.STANDARD);
    assertThatThrownBy(this::settle).hasMessage("half way");
    assertThatThrownBy(this::settle).hasMessageContaining("no more from rank 0");
    assertThat(tapped).hasSize(1);
  }

  private Send send(Object buffer, int count, TypeMap type, SendMode mode) {
    Send send = new Send();
    send.region().bindSource(buffer, 0, count, type);
    send.to(ReservedContext.WORLD.context(), 1, 0, 5, mode);
    sender.start(send);
    return send;
  }

  private Receive receive(Object buffer, int count, TypeMap type) {
    Receive receive = new Receive();
    receive.region().bindTarget(buffer, 0, count, type);
    receive.from(ReservedContext.WORLD.context(), 0, 5);
    receiver.start(receive);
    return receive;
  }

  private void settle() {
    do {
      sender.progress();
      receiver.progress();
    } while (!network.isQuiet() || sender.hasBacklog() || receiver.hasBacklog());
  }
}
