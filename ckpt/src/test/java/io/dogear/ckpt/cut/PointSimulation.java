package io.dogear.ckpt.cut;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Envelope;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.transport.SeededNetwork;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Ranks that cut only at points, on one thread. A seed draws the streams between them, how far each
 * lags, who runs when, when each declares, and when checkpoints are asked for and given up.
 */
final class PointSimulation {
  private static final TypeMap INT = TypeMap.of(Primitive.INT);
  private static final int ROUNDS = 24;
  private static final long TICK_NANOS = 100_000;

  /** What the programs may do beside sending eagerly and receiving no earlier than that. */
  enum Habit {
    PLAIN,
    /** Receives what is sent a round later, sends synchronously, and probes. */
    AWKWARD,
    /** A planted bug: a rank does not wait at a point for the others' proposals. */
    RUNS_ON,
    /** A planted bug: a rank does not hold back what was sent after its sender's cut. */
    LEAKS
  }

  /** One message in each round, which its receiver takes {@code lag} rounds later. */
  private record Flow(int from, int to, int lag, int ints, SendMode mode, boolean probed) {}

  private final SplittableRandom random;
  private final Habit habit;
  private final List<Flow> flows = new ArrayList<>();
  private final List<Node> nodes = new ArrayList<>();
  private long now;
  private long number;
  private boolean open;
  final List<String> declines = new ArrayList<>();
  int commits;
  int logged;
  int widestSkew;

  PointSimulation(long seed, Habit habit) {
    this.random = new SplittableRandom(seed);
    this.habit = habit;
    int size = 1 + random.nextInt(6);
    SeededNetwork network = new SeededNetwork(size, seed);
    boolean awkward = habit == Habit.AWKWARD || habit == Habit.LEAKS;
    // Where a rank may wait for a later round of another, all flows lead one way.
    boolean oneWay = awkward || random.nextBoolean();
    for (int left = random.nextInt(2 * size); left > 0; left--) {
      int a = random.nextInt(size);
      int b = random.nextInt(size);
      if (a != b || !oneWay) {
        flows.add(
            new Flow(
                oneWay ? Math.min(a, b) : a,
                oneWay ? Math.max(a, b) : b,
                awkward ? random.nextInt(-1, 2) : random.nextInt(4),
                1 + random.nextInt(300),
                SendMode.STANDARD,
                awkward && random.nextBoolean()));
      }
    }
    if (habit == Habit.AWKWARD && size > 1 && random.nextInt(3) == 0) {
      flows.clear();
      flows.add(new Flow(0, 1, random.nextInt(2), 1, SendMode.SYNCHRONOUS, false));
    }
    for (int rank = 0; rank < size; rank++) {
      nodes.add(new Node(new Engine(network.transport(rank))));
    }
  }

  /** Runs the programs to their end, with no time-out to help them. */
  PointSimulation run() {
    for (int steps = 0; nodes.stream().anyMatch(node -> node.round < ROUNDS); steps++) {
      assertThat(steps).as("steps of a job that hangs").isLessThan(3_000_000);
      now += TICK_NANOS;
      supervise();
      nodes.get(random.nextInt(nodes.size())).step();
    }
    return this;
  }

  private void supervise() {
    CutProtocol leader = nodes.getFirst().protocol;
    if (!open) {
      open = random.nextInt(20) == 0;
      if (open) {
        leader.request(++number, false);
        IntSummaryStatistics rounds = nodes.stream().mapToInt(n -> n.round).summaryStatistics();
        widestSkew = Math.max(widestSkew, rounds.getMax() - rounds.getMin());
      }
      return;
    }
    boolean whole = nodes.stream().allMatch(node -> node.drained == number);
    if (whole) {
      check();
    }
    boolean abandoned = habit == Habit.PLAIN && random.nextInt(3000) == 0;
    if (whole || abandoned || nodes.stream().anyMatch(node -> node.declined == number)) {
      leader.end(number, whole);
      open = false;
    }
  }

  /** The cut is at one point, and the logs hold just what had been sent and not received there. */
  private void check() {
    int round = nodes.getFirst().cutRound;
    assertThat(nodes).as("the point of the cut").allMatch(node -> node.cutRound == round);
    for (int tag = 0; tag < flows.size(); tag++) {
      Flow flow = flows.get(tag);
      int sent = Math.max(0, round);
      int received = round <= 0 ? 0 : Math.clamp(round - flow.lag, 0, ROUNDS);
      assertThat(received).as("messages received before the cut").isLessThanOrEqualTo(sent);
      List<Integer> stamps = nodes.get(flow.to).log.getOrDefault(tag, List.of());
      assertThat(stamps).as("the log").isEqualTo(IntStream.range(received, sent).boxed().toList());
      logged += stamps.size();
    }
    commits++;
  }

  private final class Node implements CutProtocol.Effects {
    final Engine engine;
    final CutProtocol protocol;
    final ArrayDeque<BooleanSupplier> actions = new ArrayDeque<>();
    final int[] received = new int[flows.size()];
    final int slowness = 1 + random.nextInt(8);
    Map<Integer, List<Integer>> log = Map.of();
    PointAgreement points;

    /** -1 until the rank declares. */
    int round = -1;

    int cutRound;
    int computing;
    long calls;
    long drained;
    long declined;

    Node(Engine engine) {
      this.engine = engine;
      this.protocol = new CutProtocol(engine, this);
      engine.onMarkers(protocol);
    }

    void step() {
      engine.progress();
      if (computing > 0) {
        // Only the helper is at work.
        computing--;
        return;
      }
      if (habit == Habit.LEAKS) {
        engine.releaseAll();
      }
      if (round < 0) {
        protocol.attempt(++calls, true, () -> now);
        if (random.nextInt(12) == 0) {
          points = protocol.cutAtPointsOnly();
          nextRound();
        }
        return;
      }
      protocol.attempt(++calls, true, () -> now);
      if (!actions.isEmpty() && actions.peek().getAsBoolean()) {
        actions.remove();
        computing = random.nextInt(40) == 0 ? random.nextInt(200) : random.nextInt(slowness);
        if (actions.isEmpty()) {
          nextRound();
        }
      }
    }

    private void nextRound() {
      if (++round == ROUNDS) {
        return;
      }
      actions.add(this::passPoint);
      for (int tag = 0; tag < flows.size(); tag++) {
        if (flows.get(tag).from == engine.rank()) {
          send(tag, flows.get(tag));
        }
      }
      for (int tag = 0; tag < flows.size(); tag++) {
        Flow flow = flows.get(tag);
        int due = round == ROUNDS - 1 ? ROUNDS : Math.min(ROUNDS, round + 1 - flow.lag);
        while (flow.to == engine.rank() && received[tag] < due) {
          receive(tag, flow, received[tag]++);
        }
      }
    }

    private boolean passPoint() {
      if (!points.isStanding()) {
        points.arrive();
        protocol.attempt(++calls, true, () -> now);
      }
      if (protocol.staysAtPoint() && habit != Habit.RUNS_ON) {
        return false;
      }
      points.leave();
      return true;
    }

    private void send(int tag, Flow flow) {
      Send send = new Send();
      send.region().bindSource(new int[flow.ints], 0, flow.ints, INT);
      send.to(ReservedContext.WORLD.context(), flow.to, flow.from, tag, flow.mode);
      send.callSignature(round);
      perform(() -> engine.start(send), send);
    }

    private void receive(int tag, Flow flow, int stamp) {
      if (flow.probed) {
        actions.add(
            () -> engine.probe(ReservedContext.WORLD.context(), Engine.ANY_SOURCE, tag) != null);
      }
      Receive receive = new Receive();
      receive.region().bindTarget(new int[flow.ints], 0, flow.ints, INT);
      receive.from(ReservedContext.WORLD.context(), flow.from, tag);
      perform(() -> engine.start(receive), receive);
      actions.add(() -> assertThat(receive.callSignature()).isEqualTo(stamp) != null);
    }

    private void perform(Runnable start, Operation operation) {
      actions.add(
          () -> {
            start.run();
            return true;
          });
      actions.add(operation::isComplete);
    }

    @Override
    public void wanted() {}

    @Override
    public Consumer<Traffic> capture(long checkpoint) {
      cutRound = round;
      Map<Integer, List<Integer>> fresh = new HashMap<>();
      log = fresh;
      return traffic -> {
        if (traffic instanceof Traffic.Head(Envelope envelope, long _, byte[] _)) {
          fresh
              .computeIfAbsent(envelope.tag(), _ -> new ArrayList<>())
              .add(envelope.callSignature());
        }
      };
    }

    @Override
    public void drained(long checkpoint) {
      drained = checkpoint;
    }

    @Override
    public void declined(long checkpoint, DeclineReason reason) {
      declined = checkpoint;
      declines.add(reason.text());
    }

    @Override
    public void ended(long checkpoint, boolean committed) {}
  }
}
