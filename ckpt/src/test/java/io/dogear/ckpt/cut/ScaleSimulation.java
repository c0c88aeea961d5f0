package io.dogear.ckpt.cut;

import static io.dogear.ckpt.cut.DeliveryLedger.require;

import io.dogear.messaging.MessageContext;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.collective.Collective;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.engine.CompletionOutlook;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Marker;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.engine.UnexpectedMessage;
import io.dogear.messaging.transport.foreign.ClosingHandshake;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * A large job on a {@link TimedNetwork}, with the production engine, cut protocol, notices of
 * {@code Finalize} and closing handshake. It checks each cut against a ledger of messages, and
 * counts what each rank needs beside the program's own messages.
 *
 * <p>Each rank sends to two ranks all the time. Just before its cut and just after it, the rank
 * also sends to a rank that it has never dealt with. So it has {@link #NEIGHBOURS} neighbours.
 */
final class ScaleSimulation {
  static final int NEIGHBOURS = 8;

  private static final MessageContext WORLD = ReservedContext.WORLD.context();

  /** A fault to plant, with the words of the check that must catch it. */
  enum Bug {
    NONE(""),
    LATE_BOOKMARKS_ARE_LOST("sent after its sender's cut"),
    RECEIPTS_ARE_NOT_AWAITED("neither received nor logged"),
    NEW_SENDERS_ARE_NOT_TAPPED("neither received nor logged"),
    A_SUBTREES_PROPOSAL_IS_FORGOTTEN("cut at different points"),
    THE_END_IS_NOT_PASSED_ON("never heard the end"),
    A_RANK_MARKS_ALL_CHANNELS("connections");

    final String symptom;

    Bug(String symptom) {
      this.symptom = symptom;
    }
  }

  /** The most that any one rank has needed. */
  record Cost(int markers, int connections) {}

  private final SplittableRandom random;
  private final Bug bug;
  private final TimedNetwork network;
  private final List<Node> nodes = new ArrayList<>();
  private final int depth;

  // By message id, which is the message's tag.
  private final BitSet sentBeforeCut = new BitSet();
  private final BitSet receivedBeforeCut = new BitSet();
  private final BitSet logged = new BitSet();
  private int messages;
  private int messagesReceived;

  ScaleSimulation(int ranks, long seed, boolean declared, Bug bug) {
    this.random = new SplittableRandom(seed);
    this.bug = bug;
    this.network = new TimedNetwork(ranks, seed);
    this.depth = Integer.SIZE - Integer.numberOfLeadingZeros(ranks - 1);
    for (int rank = 0; rank < ranks; rank++) {
      nodes.add(new Node(network.endpoint(rank), declared));
    }
  }

  /** Takes checkpoint 1 while the program runs, and audits it. */
  Cost checkpoint() {
    nodes.forEach(Node::compute);
    network.after(500, () -> nodes.getFirst().protocol.request(1, false));
    network.settle();
    require(
        nodes.stream().map(node -> node.cutAt).distinct().count() == 1 || !isDeclared(),
        "the ranks cut at different points");
    require(nodes.stream().allMatch(node -> node.drained), "a rank never drained");
    auditLedger();
    nodes.getFirst().protocol.end(1, true);
    network.settle();
    require(nodes.stream().allMatch(node -> node.committed == 1), "a rank never heard the end");
    require(messagesReceived == messages, "a message never arrived");
    return cost(NEIGHBOURS + depth, 4 * NEIGHBOURS + 7 * depth);
  }

  private boolean isDeclared() {
    return nodes.getFirst().points != null;
  }

  private void auditLedger() {
    require(!logged.isEmpty() && sentBeforeCut.cardinality() < messages, "the cut was trivial");
    for (int id = 0; id < messages; id++) {
      int kept = (receivedBeforeCut.get(id) ? 1 : 0) + (logged.get(id) ? 1 : 0);
      require(
          sentBeforeCut.get(id) || kept == 0,
          "the checkpoint has a message that was sent after its sender's cut");
      require(!sentBeforeCut.get(id) || kept > 0, "a message was neither received nor logged");
      require(kept < 2, "a message was both received and logged");
    }
  }

  /** Has all ranks decline checkpoint 2 at once, as when each has a socket open. */
  Cost declineEverywhere() {
    for (Node node : nodes) {
      node.protocol.request(2, false, 1);
      node.protocol.decline(2, "a socket is open");
    }
    network.settle();
    return cost(NEIGHBOURS + depth, 2 * depth);
  }

  /**
   * Has all ranks finalize and close. Three come late: one waits in vain for a rank that it has
   * never dealt with, and one waits for any rank while its neighbour still computes.
   */
  Cost finalizeAndClose() {
    Node forlorn = nodes.get(100);
    Node patient = nodes.get(200);
    List<Node> late = List.of(forlorn, patient, nodes.get(197));
    nodes.stream().filter(node -> !late.contains(node)).forEach(Node::enterBarrier);
    List<CompletionOutlook> outlooks = List.of();
    for (int look = 0; look < 4; look++) {
      outlooks = List.of(forlorn.outlookOf(157), patient.outlookOf(everyone()));
      announce();
    }
    require(
        outlooks.equals(List.of(CompletionOutlook.NONE, CompletionOutlook.OPEN)),
        "the waits were judged " + outlooks);
    late.forEach(Node::enterBarrier);
    network.settle();
    require(nodes.stream().allMatch(node -> node.barrier.isComplete()), "Finalize never ended");

    nodes.forEach(node -> network.after(random.nextInt(300), node::close));
    network.settle();
    require(nodes.stream().allMatch(node -> node.closed), "a rank never closed");
    // The tree's edges are among the barrier's, which lead both ways.
    return cost(NEIGHBOURS + 1 + 2 * depth, 6 * NEIGHBOURS + 10 * depth);
  }

  /** How often rank 0 must look at a receive from any rank to see that all others have left. */
  int looksUntilAllHaveLeft() {
    nodes.stream().skip(1).forEach(Node::enterBarrier);
    int looks = 1;
    for (; nodes.getFirst().outlookOf(everyone()) == CompletionOutlook.OPEN; looks++) {
      require(looks < nodes.size(), "the wait never ended");
      announce();
    }
    return looks;
  }

  private int[] everyone() {
    return RankGroup.range(nodes.size()).members();
  }

  private void announce() {
    network.settle();
    for (Node node : nodes) {
      if (node.barrier != null) {
        node.engine.finalizing().announce(true);
      }
    }
    network.settle();
  }

  /** The connections so far, and the markers since the last call. */
  private Cost cost(int mostConnections, int mostMarkers) {
    int markers = 0;
    int connections = 0;
    for (Node node : nodes) {
      markers = Math.max(markers, node.link.framesSent - node.framesCounted);
      node.framesCounted = node.link.framesSent;
      connections = Math.max(connections, node.link.connected.size());
    }
    require(connections <= mostConnections, "a rank needed " + connections + " connections");
    require(markers <= mostMarkers, "a rank sent " + markers + " markers");
    return new Cost(markers, connections);
  }

  private final class Node implements CutProtocol.Effects {
    final TimedNetwork.Endpoint link;
    final Engine engine;
    final CutProtocol protocol;
    final PointAgreement points;
    final ClosingHandshake handshake;
    final int pace = 150 + random.nextInt(300);
    Collective barrier;
    int framesCounted;
    int steps;
    int cutAt = -1;
    boolean drained;
    long committed;
    boolean closing;
    boolean closed;

    Node(TimedNetwork.Endpoint link, boolean declared) {
      this.link = link;
      this.engine = new Engine(link);
      this.protocol = new CutProtocol(engine, this);
      this.points = declared ? protocol.cutAtPointsOnly() : null;
      this.handshake = new ClosingHandshake(link);
      engine.onMarkers(this::onMarker);
      link.onArrival = this::work;
    }

    private void onMarker(int peer, Marker marker, long missing) {
      CutMarker.Meaning meaning = CutMarker.of(marker).meaning();
      boolean lost =
          switch (bug) {
            case LATE_BOOKMARKS_ARE_LOST -> meaning == CutMarker.Meaning.LATE_BOOKMARK;
            case RECEIPTS_ARE_NOT_AWAITED -> meaning == CutMarker.Meaning.RECEIPT;
            case THE_END_IS_NOT_PASSED_ON -> meaning == CutMarker.Meaning.END && peer != 0;
            default -> false;
          };
      if (bug == Bug.A_SUBTREES_PROPOSAL_IS_FORGOTTEN && meaning == CutMarker.Meaning.PROPOSAL) {
        protocol.onMarker(peer, new Marker(marker.kind(), marker.number(), 1), missing);
      } else if (!lost) {
        protocol.onMarker(peer, marker, missing);
      }
    }

    /** Computes for a while, and then comes to the next place at which the rank can cut. */
    void compute() {
      network.after(
          pace,
          () -> {
            steps++;
            sendTo(steps % 2 == 0 ? 3 : 21);
            if (points != null) {
              points.arrive();
              work();
            } else {
              tryToCut();
              goOn();
            }
          });
    }

    private void goOn() {
      if (cutAt < 0 && steps < 200) {
        compute();
      }
    }

    private void tryToCut() {
      boolean hadCut = cutAt >= 0;
      protocol.attempt(steps, true, () -> 0);
      if (!hadCut && cutAt >= 0) {
        plantBugAtCut();
        sendTo(3);
        sendTo(45);
        receiveAll();
      }
    }

    private void plantBugAtCut() {
      if (bug == Bug.RECEIPTS_ARE_NOT_AWAITED) {
        Marker receipt = new CutMarker(CutMarker.Meaning.RECEIPT, 1, 0, false, false).toMarker();
        List.copyOf(link.sentTo).forEach(peer -> protocol.onMarker(peer, receipt, 0));
      } else if (bug == Bug.NEW_SENDERS_ARE_NOT_TAPPED) {
        engine.tap(Math.floorMod(engine.rank() - 77, nodes.size()), null);
      } else if (bug == Bug.A_RANK_MARKS_ALL_CHANNELS && engine.rank() == 5) {
        Marker request = new CutMarker(CutMarker.Meaning.REQUEST, 1, 0, false, false).toMarker();
        nodes.forEach(node -> engine.mark(node.engine.rank(), request));
      }
    }

    private void work() {
      if (barrier != null && barrier.isComplete()) {
        link.poll(this::onFrameAfterFinalize);
        closed = closing && handshake.advance();
        return;
      }
      engine.progress();
      receiveAll();
      if (points != null && points.isStanding()) {
        tryToCut();
        if (!protocol.staysAtPoint()) {
          points.leave();
          goOn();
        }
      }
    }

    private void sendTo(int distance) {
      int id = messages++;
      sentBeforeCut.set(id, cutAt < 0);
      Send send = new Send();
      send.region().bindSource(new int[0], 0, 0, SimulatedLayout.INT);
      int peer = (engine.rank() + distance) % nodes.size();
      send.to(WORLD, peer, engine.rank(), id, SendMode.STANDARD);
      engine.start(send);
      framesCounted++;
    }

    private void receiveAll() {
      for (UnexpectedMessage message;
          (message = engine.claim(WORLD, Engine.ANY_SOURCE, Engine.ANY_TAG)) != null; ) {
        receivedBeforeCut.set(message.tag(), cutAt < 0);
        messagesReceived++;
        engine.drop(message);
      }
    }

    CompletionOutlook outlookOf(int... senders) {
      return engine.finalizing().ofMessage(WORLD, senders);
    }

    void enterBarrier() {
      Communicator all =
          Communicator.reserved(
              ReservedContext.FINALIZE, RankGroup.range(nodes.size()), engine.rank());
      barrier = new Collective();
      barrier.markAsLast();
      barrier.start(engine, all, CollectiveKind.BARRIER, 0, null);
    }

    void close() {
      closing = true;
      handshake.begin(
          link.sentTo.stream().mapToInt(peer -> peer).filter(p -> p != engine.rank()).toArray());
      work();
    }

    private boolean onFrameAfterFinalize(int peer, Object base, long address, int bytes) {
      require(!closed, "a frame came to a rank that had closed");
      if (ClosingHandshake.owns(bytes)) {
        handshake.onFrame(peer, bytes);
      }
      return true;
    }

    @Override
    public void wanted() {}

    @Override
    public Consumer<Traffic> capture(long number) {
      sendTo(77);
      cutAt = steps;
      return traffic -> logged.set(((Traffic.Head) traffic).envelope().tag());
    }

    @Override
    public void drained(long number) {
      drained = true;
    }

    @Override
    public void declined(long number, DeclineReason reason) {
      require(number == 2, reason.text());
    }

    @Override
    public void ended(long number, boolean wasCommitted) {
      committed = wasCommitted ? number : committed;
    }
  }
}
