package io.dogear.ckpt.cut;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.messaging.collective.Collective;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import io.dogear.messaging.engine.Shortcut;
import io.dogear.messaging.engine.UnexpectedMessage;
import io.dogear.messaging.reduce.BuiltinOperator;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Plays one rank's part of a {@link SimulatedProgram} on a real engine. It is all of that rank's
 * state.
 */
final class Player implements Stateful {
  static final int CANCELLED = -1;

  final Engine engine;

  /** Null unless the program has a window. */
  final WindowPlayer window;

  private final SimulatedProgram script;
  private final List<SimulatedProgram.Action> actions;
  private Communicator world;
  private int next;

  // By event id: what this rank has under way, and the buffers that are being filled.
  private final Object[] sending;
  private final Object[] receiving;
  private final Object[] buffers;

  /** By event id: CANCELLED, or else the id of the message that the receive got. */
  int[] received;

  int[] sent;

  /** How many receives took the shortcut. */
  int shortcuts;

  /** Sees each receive before it starts, so that a bug can be planted in it. */
  Consumer<Receive> tamper = _ -> {};

  Player(SimulatedProgram script, Engine engine) {
    this.script = script;
    this.engine = engine;
    this.window = script.window == null ? null : new WindowPlayer(script.window, engine);
    this.actions = script.actions.get(engine.rank());
    this.world = Communicator.world(engine.rank(), engine.size());
    this.sending = new Object[script.events + 1];
    this.receiving = new Object[script.events + 1];
    this.buffers = new Object[script.events + 1];
    this.received = new int[script.events + 1];
    this.sent = new int[script.events + 1];
  }

  /** The number of the call that the rank is in. */
  int call() {
    return next + (window == null ? 0 : window.call());
  }

  boolean isFinished() {
    return next == actions.size() && (window == null || window.isFinished());
  }

  /** Does the next action if it needs no waiting, and says whether it did. */
  boolean act() {
    boolean windowFirst = window != null && call() % 3 > 0;
    return (windowFirst && window.act()) || actOnMessages() || (window != null && window.act());
  }

  private boolean actOnMessages() {
    if (next == actions.size() || !perform(actions.get(next).verb(), actions.get(next).id())) {
      return false;
    }
    next++;
    return true;
  }

  private boolean perform(SimulatedProgram.Verb verb, int id) {
    SimulatedProgram.Mail mail = script.mail.get(id);
    switch (verb) {
      case SEND -> send(mail);
      case POST -> post(mail);
      case PROBE -> {
        receiving[id] = engine.claim(mail.matching().context(), mail.sender(), mail.tag());
        return receiving[id] != null;
      }
      case RECEIVE_PROBED -> {
        UnexpectedMessage message = (UnexpectedMessage) receiving[id];
        engine.start(newReceive(mail), message);
      }
      case CANCEL_SEND -> {
        if (sending[id] instanceof Send send) {
          engine.cancel(send);
        }
      }
      case CANCEL_RECEIVE -> {
        if (receiving[id] instanceof Receive receive) {
          engine.cancel(receive);
        }
      }
      case JOIN -> join(script.meetings.get(id));
      case WAIT_SEND -> {
        return await(sending, id, done -> sent[id] = done.isCancelled() ? CANCELLED : id);
      }
      case WAIT_RECEIVE -> {
        return await(receiving, id, done -> received[id] = check(mail, (Receive) done));
      }
      case WAIT_MEETING -> {
        return await(receiving, id, _ -> check(script.meetings.get(id)));
      }
    }
    return true;
  }

  private boolean await(Object[] operations, int id, Consumer<Operation> check) {
    Operation operation = (Operation) operations[id];
    if (operation == null) {
      // It took the shortcut.
      return true;
    }
    if (!operation.isComplete()) {
      return false;
    }
    if (operation.failure() != null) {
      throw operation.failure();
    }
    check.accept(operation);
    operations[id] = null;
    return true;
  }

  private void send(SimulatedProgram.Mail mail) {
    SimulatedLayout layout = mail.sent();
    int[] buffer = layout.holding(mail.id(), mail.ints());
    if (mail.id() % 2 == 0
        && mail.mode() == SendMode.STANDARD
        && engine
            .shortcut()
            .send(
                buffer,
                0,
                layout.count(),
                layout.type(),
                mail.receiver(),
                mail.matching().context(),
                mail.sender(),
                mail.tag(),
                0)) {
      sent[mail.id()] = mail.id();
      return;
    }
    Send send = new Send();
    send.region().bindSource(buffer, 0, layout.count(), layout.type());
    send.to(mail.matching().context(), mail.receiver(), mail.sender(), mail.tag(), mail.mode());
    sending[mail.id()] = send;
    engine.start(send);
  }

  private void post(SimulatedProgram.Mail mail) {
    SimulatedLayout layout = mail.received();
    int[] buffer = layout.holding(0, 0);
    Shortcut shortcut = engine.shortcut();
    shortcut.expect(mail.matching().context(), wantedSource(mail), wantedTag(mail), 0, 0);
    if (shortcut.receive(buffer, 0, layout.count(), layout.type(), 0)) {
      received[mail.id()] =
          identify(mail, buffer, shortcut.source(), shortcut.tag(), shortcut.bytes()).id();
      shortcuts++;
    } else {
      engine.start(newReceive(mail));
    }
  }

  private static int wantedSource(SimulatedProgram.Mail mail) {
    return mail.matching() == SimulatedProgram.Matching.WILD ? Engine.ANY_SOURCE : mail.sender();
  }

  private static int wantedTag(SimulatedProgram.Mail mail) {
    return mail.matching() == SimulatedProgram.Matching.WILD ? Engine.ANY_TAG : mail.tag();
  }

  private Receive newReceive(SimulatedProgram.Mail mail) {
    Receive receive = new Receive();
    SimulatedLayout layout = mail.received();
    buffers[mail.id()] = layout.holding(0, 0);
    receive.region().bindTarget(buffers[mail.id()], 0, layout.count(), layout.type());
    receive.from(mail.matching().context(), wantedSource(mail), wantedTag(mail));
    receiving[mail.id()] = receive;
    tamper.accept(receive);
    return receive;
  }

  private int check(SimulatedProgram.Mail posted, Receive receive) {
    int[] buffer = (int[]) buffers[posted.id()];
    buffers[posted.id()] = null;
    SimulatedLayout layout = posted.received();
    if (receive.isCancelled()) {
      DeliveryLedger.require(
          Arrays.equals(buffer, layout.holding(0, 0)), "a cancelled receive wrote");
      return CANCELLED;
    }
    SimulatedProgram.Mail got =
        identify(posted, buffer, receive.source(), receive.tag(), receive.receivedBytes());
    DeliveryLedger.require(
        receive.senderType().equals(got.sent().type()), "wrong type in receive " + posted.id());
    return got.id();
  }

  private SimulatedProgram.Mail identify(
      SimulatedProgram.Mail posted, int[] buffer, int source, int tag, long bytes) {
    SimulatedLayout layout = posted.received();
    SimulatedProgram.Mail got =
        posted.matching() == SimulatedProgram.Matching.WILD
            ? script.mail.get(buffer[layout.indexOf().applyAsInt(0)] / 1000)
            : posted;
    DeliveryLedger.require(
        got != null && Arrays.equals(buffer, layout.holding(got.id(), got.ints())),
        "wrong data in receive " + posted.id());
    DeliveryLedger.require(
        source == got.sender() && tag == got.tag() && bytes == 4L * got.ints(),
        "wrong status in receive " + posted.id());
    return got;
  }

  private void join(SimulatedProgram.Meeting meeting) {
    int[] in = new int[meeting.ints() * script.ranks];
    int[] out = new int[in.length];
    Arrays.setAll(in, i -> CollectiveModel.input(meeting, engine.rank(), i));
    Arrays.fill(out, SimulatedLayout.GAP);
    if (meeting.kind() == CollectiveKind.BROADCAST && meeting.root() == engine.rank()) {
      System.arraycopy(in, 0, out, 0, meeting.ints());
    }
    Collective collective = new Collective();
    collective.send().set(in, 0, meeting.ints(), SimulatedLayout.INT);
    collective.receive().set(out, 0, meeting.ints(), SimulatedLayout.INT);
    buffers[meeting.id()] = out;
    receiving[meeting.id()] = collective;
    BuiltinOperator operator = CollectiveModel.reduces(meeting.kind()) ? BuiltinOperator.SUM : null;
    collective.start(engine, world, meeting.kind(), meeting.root(), operator);
  }

  private void check(SimulatedProgram.Meeting meeting) {
    int[] expected = CollectiveModel.output(meeting, engine.rank(), script.ranks);
    DeliveryLedger.require(
        Arrays.equals((int[]) buffers[meeting.id()], expected), "wrong data from " + meeting);
    buffers[meeting.id()] = null;
  }

  @Override
  public String recordKind() {
    return "player";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeInt(next);
    out.writeReference(world, "world");
    out.writeInts(received);
    out.writeInts(sent);
    for (Object[] table : List.of(sending, receiving, buffers)) {
      for (Object entry : table) {
        out.writeReference(entry, "table");
      }
    }
    if (window != null) {
      window.save(out);
    }
    engine.save(out);
  }

  @Override
  public void loadRecord(RecordReader in) {
    next = in.readInt();
    world = in.read(Communicator.class);
    received = in.readInts();
    sent = in.readInts();
    for (Object[] table : List.of(sending, receiving, buffers)) {
      Arrays.setAll(table, _ -> in.readReference());
    }
    if (window != null) {
      window.load(in);
    }
    engine.load(in);
  }

  @Override
  public void recordLoaded() {
    engine.loaded();
  }
}
