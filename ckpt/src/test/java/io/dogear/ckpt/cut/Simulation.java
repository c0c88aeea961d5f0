package io.dogear.ckpt.cut;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.engine.EagerLimits;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.transport.SeededNetwork;
import io.dogear.store.part.MemoryParts;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * One whole job on one thread, with every choice drawn from a seed: the production engine, cut
 * protocol and stored formats, under a supervisor that asks, gives up and crashes at random.
 */
final class Simulation {
  private static final long STEP_NANOS = 1_000_000;

  /** A fault to plant, to prove that the checks can fail. */
  enum Bug {
    NONE,
    SKIP_THE_DRAIN,
    REPLAY_TWICE,
    COPY_WITHOUT_THE_TYPE_MAP,
    CONSUME_BEFORE_THE_CUT
  }

  /** Something rare that a run went through. */
  enum Seen {
    RECEIVED_BY_THE_SHORTCUT,
    HELD_FRAMES,
    DECLINED_WHILE_HOLDING,
    OVERLAPPING_REQUESTS,
    STOOD_STILL,
    RESTARTED_FROM_ZERO,
    RESTARTED_TWICE,
    REPLAYED_WHOLE_MESSAGE,
    REPLAYED_PART_OF_A_MESSAGE,
    REPLAYED_WAITING_SEND,
    REPLAYED_HANDSHAKE,
    REPLAYED_BODY,
    REPLAYED_COLLECTIVE,
    RESUMED_MOVING_MESSAGE,
    CANCELLED_A_SEND
  }

  final Set<Seen> seen = EnumSet.noneOf(Seen.class);
  private final SplittableRandom random;
  private final SimulatedProgram script;
  private final EagerLimits limits;
  private final Bug bug;
  private final List<Node> nodes = new ArrayList<>();
  private SeededNetwork network;
  private long nowNanos;
  private boolean calm;
  private int restarts;

  // The supervisor.
  private long number;
  private boolean pending;
  private boolean stopping;
  private MemoryParts[] shares;
  private int sharesSaved;
  private MemoryParts[] committed;

  Simulation(long seed, Bug bug) {
    this(seed, bug, 0);
  }

  /** A run with this many ranks or, given 0, with 1 to 17 and mostly few. */
  Simulation(long seed, Bug bug, int ranks) {
    this.random = new SplittableRandom(seed);
    this.bug = bug;
    int drawn = 1 + random.nextInt(random.nextInt(8) == 0 ? 17 : 4);
    this.script = new SimulatedProgram(ranks == 0 ? drawn : ranks, random.split());
    this.limits = new EagerLimits(16L << random.nextInt(7), 256L << random.nextInt(6));
  }

  /** Plays the script to its end through random faults, and audits it. */
  void run() {
    start();
    int faults = 2 + random.nextInt(10);
    int pace = script.ranks * (2 + random.nextInt(12));
    while (faults > 0 && !isFinished()) {
      step();
      if (random.nextInt(pace) == 0 && disturb()) {
        faults--;
      }
      pace += pace / 1024 + (random.nextInt(64) == 0 ? 1 : 0);
    }
    calm = true;
    finish();
  }

  /** Plays a little, checkpoints once with nothing in the way, crashes, and plays to the end. */
  void runThroughOneRestart() {
    calm = true;
    start();
    for (int i = 0; i < 3 * script.ranks; i++) {
      step();
    }
    request(true);
    runUntil(() -> restarts == 1, "the checkpoint never committed");
    finish();
  }

  private void finish() {
    runUntil(() -> isFinished() && !pending && isQuiet(), "the job never finished");
    DeliveryLedger.audit(script, nodes.stream().map(node -> node.player).toList());
    for (SimulatedProgram.Mail mail : script.mail.values()) {
      note(nodes.get(mail.sender()).player.sent[mail.id()] < 0, Seen.CANCELLED_A_SEND);
    }
  }

  private void runUntil(BooleanSupplier condition, String otherwise) {
    for (long rounds = 0; !condition.getAsBoolean(); rounds++) {
      DeliveryLedger.require(rounds < 20_000, otherwise);
      for (int i = 0; i < script.ranks; i++) {
        step();
      }
    }
  }

  private boolean isFinished() {
    for (Node node : nodes) {
      if (!node.player.isFinished()) {
        return false;
      }
    }
    return true;
  }

  private boolean isQuiet() {
    return network.isQuiet() && nodes.stream().noneMatch(node -> node.engine.hasBacklog());
  }

  private void step() {
    nowNanos += STEP_NANOS;
    nodes.get(random.nextInt(nodes.size())).step();
    if (pending && sharesSaved == nodes.size() && random.nextBoolean()) {
      committed = shares;
      end(true);
      if (stopping || (!calm && random.nextBoolean())) {
        crash();
      }
    }
  }

  /** Perhaps does something to the job, and says whether it did. */
  private boolean disturb() {
    int roll = random.nextInt(40);
    if (!pending && roll < 36) {
      request(roll < 6);
    } else if (roll == 36) {
      note(pending, Seen.OVERLAPPING_REQUESTS);
      request(false);
    } else if (roll == 37 && pending) {
      end(false);
    } else if (roll == 38) {
      crash();
    } else {
      return false;
    }
    return true;
  }

  private void request(boolean stop) {
    number++;
    pending = true;
    stopping = stop;
    shares = new MemoryParts[nodes.size()];
    sharesSaved = 0;
    for (Node node : nodes) {
      if (node.engine.rank() == 0 || random.nextInt(8) == 0) {
        node.protocol.request(number, stop);
      }
    }
  }

  private void end(boolean wasCommitted) {
    pending = false;
    nodes.getFirst().protocol.end(number, wasCommitted);
  }

  private void crash() {
    note(committed == null, Seen.RESTARTED_FROM_ZERO);
    note(committed != null && restarts > 0, Seen.RESTARTED_TWICE);
    restarts++;
    pending = false;
    start();
  }

  /** Starts every rank anew, on another network, from nothing but the committed bytes. */
  private void start() {
    network = new SeededNetwork(script.ranks, random.nextLong());
    nodes.clear();
    for (int rank = 0; rank < script.ranks; rank++) {
      nodes.add(new Node(new Engine(network.transport(rank), limits)));
      if (committed != null) {
        nodes.getLast().restore(committed[rank]);
      }
    }
  }

  private void note(boolean happened, Seen what) {
    if (happened) {
      seen.add(what);
    }
  }

  private final class Node implements CutProtocol.Effects {
    final Engine engine;
    final Player player;
    final CutProtocol protocol;
    private final int awkwardness = random.nextInt(4) == 0 ? 60 : 10;
    private MemoryParts parts;
    private List<Traffic> log;
    private int loggedAtCut;

    Node(Engine engine) {
      this.engine = engine;
      this.player = new Player(script, engine);
      this.protocol = new CutProtocol(engine, this);
      engine.onMarkers(
          (peer, marker, missing) -> {
            protocol.onMarker(peer, marker, missing);
            if (bug == Bug.CONSUME_BEFORE_THE_CUT) {
              engine.release(peer);
            }
          });
    }

    void step() {
      note(engine.isHolding(), Seen.HELD_FRAMES);
      note(player.shortcuts > 0, Seen.RECEIVED_BY_THE_SHORTCUT);
      if (protocol.mustStandStill() || random.nextInt(4) == 0) {
        // The program computes or stands still, and at most the helper runs.
        note(protocol.mustStandStill(), Seen.STOOD_STILL);
        engine.moveFrames();
        return;
      }
      if (protocol.phase() == CutProtocol.Phase.WANTED) {
        protocol.attempt(player.call(), nowNanos);
        loggedAtCut = log == null ? 0 : log.size();
      }
      if (!protocol.mustStandStill() && !player.act()) {
        engine.progress();
      }
    }

    void restore(MemoryParts share) {
      List<Traffic> logged = StoredRank.load(player, share);
      for (Traffic traffic : logged) {
        engine.replay(traffic);
        noteReplayed(traffic);
        if (bug == Bug.REPLAY_TWICE && isWhole(traffic)) {
          engine.replay(traffic);
        }
      }
      if (bug == Bug.COPY_WITHOUT_THE_TYPE_MAP && !logged.isEmpty()) {
        player.tamper =
            receive -> {
              int[] buffer = (int[]) receive.region().buffer();
              receive.region().bindTarget(buffer, 0, buffer.length, SimulatedLayout.INT);
            };
      }
    }

    private static boolean isWhole(Traffic traffic) {
      return traffic instanceof Traffic.Head head
          && head.ticket() == 0
          && head.bytes().length == head.envelope().totalBytes();
    }

    private void noteReplayed(Traffic traffic) {
      note(isWhole(traffic), Seen.REPLAYED_WHOLE_MESSAGE);
      note(traffic instanceof Traffic.Data, Seen.REPLAYED_PART_OF_A_MESSAGE);
      note(traffic instanceof Traffic.Signal, Seen.REPLAYED_HANDSHAKE);
      note(traffic instanceof Traffic.Body, Seen.REPLAYED_BODY);
      note(traffic instanceof Traffic.Moving, Seen.RESUMED_MOVING_MESSAGE);
      if (traffic instanceof Traffic.Head head) {
        note(head.ticket() != 0, Seen.REPLAYED_WAITING_SEND);
        note(
            head.envelope().context().equals(ReservedContext.WORLD.context().collective()),
            Seen.REPLAYED_COLLECTIVE);
      }
    }

    @Override
    public void wanted() {}

    @Override
    public Consumer<Traffic> capture(long checkpoint) {
      int roll = calm ? 100 : random.nextInt(100);
      if (roll == 0) {
        throw new CheckpointDeclinedException("a socket is open");
      } else if (roll < awkwardness && !player.isFinished()) {
        throw new RetryAtNextCallException("inside a stream");
      }
      parts = StoredRank.save(player);
      log = new ArrayList<>();
      return log::add;
    }

    @Override
    public void drained(long checkpoint) {
      if (checkpoint == number && pending) {
        StoredRank.saveLog(bug == Bug.SKIP_THE_DRAIN ? log.subList(0, loggedAtCut) : log, parts);
        shares[engine.rank()] = parts;
        sharesSaved++;
      }
    }

    @Override
    public void declined(long checkpoint, String reason) {
      DeliveryLedger.require(!reason.contains("bookmark"), reason);
      note(engine.isHolding(), Seen.DECLINED_WHILE_HOLDING);
      pending &= checkpoint != number;
    }

    @Override
    public void ended(long checkpoint, boolean wasCommitted) {}
  }
}
