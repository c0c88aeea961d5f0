package io.dogear.ckpt.cut;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.ckpt.cut.WindowScript.Act;
import io.dogear.ckpt.cut.WindowScript.Step;
import io.dogear.ckpt.cut.WindowScript.Transfer;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.collective.Collective;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.reduce.BuiltinOperator;
import io.dogear.messaging.rma.Access;
import io.dogear.messaging.rma.Epochs;
import io.dogear.messaging.rma.Synchronization;
import io.dogear.messaging.rma.Verb;
import io.dogear.messaging.rma.Window;
import io.dogear.messaging.rma.WindowCreation;
import io.dogear.messaging.rma.WindowMemory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Plays one rank's part of a {@link WindowScript}, as a second thread of a {@link Player}. */
final class WindowPlayer {
  private static final TypeMap INT = SimulatedLayout.INT;
  private static final int NO_TICKET = -1;

  private final WindowScript script;
  private final Engine engine;
  private final List<Step> steps;
  private int next;
  private Window window;

  /** What the current step waits for, once it has begun. */
  private Object awaited;

  private Object barrier;
  private int[] counter = new int[1];

  // By the index of a transfer or a ticket.
  private final Object[] results;
  private final Object[] requests;
  private final Object[] tickets;

  int[] memory;

  /** A planted bug. */
  boolean skipsExclusiveLocks;

  WindowPlayer(WindowScript script, Engine engine) {
    this.script = script;
    this.engine = engine;
    this.steps = script.steps.get(engine.rank());
    this.memory = WindowScript.initialMemory(engine.rank());
    this.results = new Object[script.transfers.size()];
    this.requests = new Object[script.transfers.size()];
    this.tickets = new Object[script.ticketSources.size()];
  }

  /** A number that rises as each step begins and ends. */
  int call() {
    return 2 * next + (awaited == null ? 0 : 1);
  }

  boolean isFinished() {
    return next == steps.size();
  }

  /** The act that the rank is waiting in, if any. */
  Act waitingIn() {
    return awaited == null ? null : steps.get(next).act();
  }

  /** Begins or ends a step if that needs no waiting, and says whether it did. */
  boolean act() {
    if (isFinished()) {
      return false;
    }
    Step step = steps.get(next);
    if (awaited == null) {
      awaited = begin(step.act(), step.numbers());
      if (awaited != null) {
        return true;
      }
    } else if (!isOver(step)) {
      return false;
    }
    awaited = null;
    next++;
    return true;
  }

  private boolean isOver(Step step) {
    if (awaited instanceof Synchronization wait) {
      if (step.act() == Act.LOCK_IMPATIENTLY) {
        wait.hurry();
      }
      if (!wait.advance()) {
        awaited = step.act() == Act.TEST ? window.epochs().awaitOrigins() : wait;
        return false;
      }
      DeliveryLedger.require(wait.failure() == null, step.act() + " failed: " + wait.failure());
      return true;
    }
    Operation operation = (Operation) awaited;
    if (operation.isComplete()) {
      boolean refused =
          step.act() == Act.AWAIT_REQUEST
              && script.transfers.get(step.numbers()[0]).fetched() == null;
      DeliveryLedger.require(
          (operation.failure() != null) == refused,
          step.act() + " ended with " + operation.failure());
    }
    return operation.isComplete();
  }

  /** Returns what to wait for, if anything. */
  private Object begin(Act act, int[] numbers) {
    int number = numbers.length == 0 ? 0 : numbers[0];
    Epochs epochs = window == null ? null : window.epochs();
    return switch (act) {
      case CREATE -> create();
      case OPENING_FENCE, CLOSING_FENCE -> epochs.fence(act == Act.OPENING_FENCE);
      case POST -> epochs.post(RankGroup.of(numbers));
      case START -> epochs.start(RankGroup.of(numbers));
      case COMPLETE -> epochs.complete();
      case WAIT, TEST -> epochs.awaitOrigins();
      case LOCK_SHARED, LOCK_IMPATIENTLY -> epochs.lock(number, false, false);
      case LOCK_EXCLUSIVE -> epochs.lock(number, true, skipsExclusiveLocks);
      case LOCK_ALL, LOCK_ALL_UNCHECKED -> epochs.lockAll(act == Act.LOCK_ALL_UNCHECKED);
      case UNLOCK -> epochs.unlock(number);
      case UNLOCK_ALL -> epochs.unlockAll();
      case FLUSH -> epochs.flush(number, true);
      case FLUSH_LOCAL_ALL -> epochs.flushAll(false);
      case ACCESS -> access(number);
      case AWAIT_REQUEST -> requests[number];
      case CHECK_RESULT -> checkResult(number);
      case CHECK_MEMORY -> checkMemory(numbers);
      case TAKE_TICKET -> takeTicket(number);
      case READ_COUNTER ->
          accessCell(
              Verb.GET, BuiltinOperator.NO_OP, number, WindowScript.COUNTER_CELL, 0, counter);
      case WRITE_COUNTER ->
          accessCell(
              Verb.PUT,
              BuiltinOperator.REPLACE,
              number,
              WindowScript.COUNTER_CELL,
              counter[0] + 1,
              null);
      case JOIN_BARRIER -> joinBarrier();
      case AWAIT_BARRIER -> barrier;
      case FREE -> epochs.free();
    };
  }

  private Operation create() {
    long bytes = 4L * memory.length;
    WindowMemory exposed =
        script.dynamic ? WindowMemory.dynamic() : WindowMemory.fixed(memory, bytes, 4);
    if (script.dynamic) {
      exposed.attach(memory, bytes);
    }
    Communicator all =
        Communicator.self(0).derive(200, RankGroup.range(engine.size()), engine.rank(), null, null);
    WindowCreation creation = WindowCreation.start(engine, all, exposed);
    window = creation.window();
    return creation;
  }

  private Object joinBarrier() {
    Collective started = new Collective();
    started.start(engine, window.communicator(), CollectiveKind.BARRIER, 0, null);
    barrier = started;
    return null;
  }

  private Synchronization access(int index) {
    Transfer transfer = script.transfers.get(index);
    SimulatedLayout here = transfer.here();
    int[] values = transfer.values();
    Access access = new Access();
    if (transfer.verb() == Verb.COMPARE_AND_SWAP) {
      access.swap(new int[] {values[0]}, new int[] {values[1]}, INT);
    } else {
      int ints = (int) (here.count() * here.type().size() / 4);
      access.origin().bindSource(laidOut(here, values, ints), 0, here.count(), here.type());
    }
    if (transfer.verb().fetches()) {
      results[index] = laidOut(here, values, 0);
      access.result().bindTarget(results[index], 0, here.count(), here.type());
    }
    requests[index] = transfer.hasRequest() ? access.request() : null;
    return window.start(
        access,
        transfer.verb(),
        transfer.operator(),
        transfer.target(),
        displacement(transfer.cell()),
        transfer.there().count(),
        transfer.there().type());
  }

  private long displacement(int cell) {
    return script.dynamic ? 4L * cell : cell;
  }

  private static int[] laidOut(SimulatedLayout layout, int[] values, int ints) {
    int[] buffer = layout.holding(0, 0);
    for (int i = 0; i < ints; i++) {
      buffer[layout.indexOf().applyAsInt(i)] = values[i];
    }
    return buffer;
  }

  private Synchronization takeTicket(int index) {
    int[] ticket = {NO_TICKET};
    tickets[index] = ticket;
    int source = script.ticketSources.get(index);
    return accessCell(
        Verb.FETCH_AND_OP, BuiltinOperator.SUM, source, WindowScript.TICKET_CELL, 1, ticket);
  }

  private Synchronization accessCell(
      Verb verb, BuiltinOperator operator, int target, int cell, int value, int[] result) {
    Access access = new Access();
    access.origin().bindSource(new int[] {value}, 0, 1, INT);
    access.result().bindTarget(result, 0, result == null ? 0 : 1, INT);
    return window.start(access, verb, operator, target, displacement(cell), 1, INT);
  }

  private Object checkResult(int index) {
    Transfer transfer = script.transfers.get(index);
    if (transfer.verb().fetches()) {
      int[] fetched = transfer.fetched();
      int[] expected = laidOut(transfer.here(), fetched, fetched == null ? 0 : fetched.length);
      DeliveryLedger.require(
          Arrays.equals((int[]) results[index], expected),
          "access " + index + " has fetched other values than the model's");
      results[index] = null;
    }
    return null;
  }

  private Object checkMemory(int[] expected) {
    int from = WindowScript.FIRST_CELL;
    DeliveryLedger.require(
        Arrays.equals(memory, from, memory.length, expected, from, expected.length),
        "rank " + engine.rank() + "'s window differs from the model's");
    return null;
  }

  /** Checks, once all have finished, that each ticket went out once and that no count was lost. */
  static void audit(WindowScript script, List<WindowPlayer> players) {
    for (int source = 0; source < players.size(); source++) {
      List<Integer> taken = new ArrayList<>();
      for (WindowPlayer player : players) {
        for (int index = 0; index < player.tickets.length; index++) {
          if (script.ticketSources.get(index) == source
              && player.tickets[index] instanceof int[] ticket) {
            taken.add(ticket[0]);
          }
        }
      }
      Collections.sort(taken);
      int[] memory = players.get(source).memory;
      DeliveryLedger.require(
          taken.equals(IntStream.range(0, memory[WindowScript.TICKET_CELL]).boxed().toList()),
          "rank " + source + " has handed out the tickets " + taken);
      DeliveryLedger.require(
          memory[WindowScript.COUNTER_CELL] == script.counts[source],
          "rank " + source + "'s counter is wrong, so its lock has let two ranks in");
    }
  }

  void save(RecordWriter out) {
    out.writeInt(next);
    for (Object value : Arrays.asList(window, awaited, barrier, counter, memory)) {
      out.writeReference(value, "variable");
    }
    for (Object[] table : List.of(results, requests, tickets)) {
      for (Object entry : table) {
        out.writeReference(entry, "table");
      }
    }
  }

  void load(RecordReader in) {
    next = in.readInt();
    window = in.readNullable(Window.class);
    awaited = in.readReference();
    barrier = in.readReference();
    counter = in.read(int[].class);
    memory = in.read(int[].class);
    for (Object[] table : List.of(results, requests, tickets)) {
      Arrays.setAll(table, _ -> in.readReference());
    }
  }
}
