package io.dogear.ckpt.cut;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.ckpt.cut.Simulation.Bug;
import io.dogear.ckpt.cut.Simulation.Seen;
import io.dogear.ckpt.log.TrafficLog;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Marker;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.rma.Verb;
import io.dogear.messaging.rma.Windows;
import io.dogear.messaging.transport.Transport;
import io.dogear.store.RankDraft;
import io.dogear.store.RankReceipt;
import io.dogear.store.part.MemoryParts;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.TreeSet;

/**
 * One rank of a {@link Simulation}: the production rank, agent and share writer, whose three
 * threads are steps that the seed interleaves. The seed also plants failures in everything that
 * they call.
 */
final class SimulatedRank implements CutParticipant, CheckpointListener {
  private static final Call IN_A_CALL = new ConditionWait("a call", () -> true);

  final Engine engine;
  final Player player;
  final CheckpointAgent agent;

  /** The call in which the program last found nothing to do, and when. */
  int idleCall = -1;

  long idleNanos;

  private final Simulation job;
  private final SplittableRandom random;
  private final Rank rank;
  private final int awkwardness;
  private final Queue<Runnable> writerTasks = new ArrayDeque<>();
  private final Map<Long, MemoryParts> sealed = new HashMap<>();
  private final List<CheckpointWait> waits = new ArrayList<>();
  private final List<Long> asked = new ArrayList<>();
  private final NavigableSet<Long> ended = new TreeSet<>();
  private long helperDueNanos;
  private long computesUntilNanos;
  private long diskStuckUntilNanos;
  private boolean inAgent;
  private boolean inHelper;
  private int openDrafts;
  private int unreleased;
  private long fsynced;
  private Log newestLog;

  /** For a planted bug: the window's memory before the last frames that precede the cut. */
  private int[] earlyCopy;

  /** What a thread dies of. */
  private static final class PlantedDeath extends Error {}

  SimulatedRank(Simulation job, Transport network, SplittableRandom random) {
    this.job = job;
    this.random = random;
    this.awkwardness = random.nextInt(4) == 0 ? 60 : 10;
    Transport transport = new FailingTransport(network);
    this.engine = new Engine(transport, job.limits);
    this.rank = new Rank(engine, transport);
    this.player = new Player(job.script, engine);
    if (player.window != null) {
      player.window.skipsExclusiveLocks = job.bug == Bug.SKIP_EXCLUSIVE_LOCKS;
    }
    ShareWriter shares =
        new ShareWriter(
            List.of(this), Draft::new, () -> newestLog = new Log(), this::queueForWriter);
    this.agent = new CheckpointAgent(rank, shares, this, job::nowNanos, () -> helperDueNanos = 0);
    rank.setSafepointHandler(agent);
    if (job.bug == Bug.CONSUME_BEFORE_THE_CUT) {
      engine.onMarkers(
          (peer, marker, missing) -> {
            agent.protocol().onMarker(peer, marker, missing);
            engine.releaseAll();
          });
    } else {
      engine.onMarkers(this::onMarker);
    }
  }

  private void onMarker(int peer, Marker marker, long missing) {
    boolean late = CutMarker.of(marker).meaning() == CutMarker.Meaning.LATE_BOOKMARK;
    if (!late || job.bug != Bug.IGNORE_A_LATE_BOOKMARK) {
      agent.onMarker(peer, marker, missing);
    }
    job.note(late && agent.protocol().wants(marker.number()), Seen.HELD_A_NEW_CHANNEL);
  }

  /** Lets one of the rank's threads do one step. */
  void step() {
    job.note(engine.isHolding(), Seen.HELD_FRAMES);
    job.note(player.shortcuts > 0, Seen.RECEIVED_BY_THE_SHORTCUT);
    if (job.bug == Bug.COPY_THE_WINDOW_TOO_EARLY && player.window != null) {
      earlyCopy = player.window.memory.clone();
    }
    int thread = random.nextInt(4);
    if (thread == 0 && job.nowNanos() >= helperDueNanos && job.bug != Bug.HELPER_NEVER_RUNS) {
      stepHelper();
    } else if (thread == 1 && !writerTasks.isEmpty() && job.nowNanos() >= diskStuckUntilNanos) {
      writerTasks.remove().run();
    } else if (job.nowNanos() >= computesUntilNanos) {
      stepProgram();
    } else if (engine.windowHandler() != null) {
      serveWindows();
    }
  }

  /** The step of the thread that serves the rank's windows while the program computes. */
  private void serveWindows() {
    rank.enter();
    long before = Windows.of(engine).framesHandled();
    engine.moveFrames();
    job.note(Windows.of(engine).framesHandled() > before, Seen.SERVED_A_WINDOW_WHILE_COMPUTING);
    rank.exit();
  }

  private void stepProgram() {
    rank.enter();
    try {
      inAgent = true;
      boolean holds = rank.isArmed() && rank.pollSafepoint(IN_A_CALL);
      inAgent = false;
      job.note(holds, Seen.STOOD_STILL);
      if (holds) {
        return;
      } else if (!player.act()) {
        if (engine.progress() == 0) {
          idleCall = player.call();
          idleNanos = job.nowNanos();
        }
        return;
      }
      rank.countCall();
      if (job.fails(50)) {
        computesUntilNanos = job.after(random.nextInt(random.nextInt(8) == 0 ? 400 : 40));
      }
    } finally {
      rank.exit();
    }
  }

  private void stepHelper() {
    inAgent = true;
    inHelper = true;
    try {
      helperDueNanos = job.nowNanos() + agent.doWork();
    } catch (PlantedDeath death) {
      broken(Thread.currentThread(), death);
    }
    inAgent = false;
    inHelper = false;
  }

  /** The program asks for a checkpoint. */
  void askForCheckpoint() {
    rank.enter();
    asked.add(agent.newestCheckpoint());
    waits.add(agent.ask(null));
    rank.exit();
  }

  boolean isIdle() {
    return !engine.hasBacklog()
        && writerTasks.isEmpty()
        && !agent.hasCut()
        && waits.stream().allMatch(wait -> wait.isDone(engine));
  }

  @Override
  public String toString() {
    return "(in call %d, %s at checkpoint %d, %s)"
        .formatted(
            player.call(),
            agent.protocol().phase(),
            agent.newestCheckpoint(),
            isIdle() ? "idle" : "busy");
  }

  void audit() {
    for (int i = 0; i < waits.size(); i++) {
      boolean committed = job.committedNumbers.contains(ended.higher(asked.get(i)));
      DeliveryLedger.require(
          succeeds(waits.get(i)) == committed,
          "the program was told the wrong outcome of its checkpoint");
    }
    DeliveryLedger.require(openDrafts == 0, "a draft was neither sealed nor discarded");
    DeliveryLedger.require(unreleased == 0, "a participant was prepared and not released");
  }

  private static boolean succeeds(CheckpointWait wait) {
    try {
      Boolean _ = wait.finish();
      return true;
    } catch (CheckpointDeclinedException e) {
      return false;
    }
  }

  @Override
  public void ended(long checkpoint) {
    ended.add(checkpoint);
  }

  void restore(MemoryParts share) {
    List<Traffic> logged = StoredRank.load(player, share);
    noteResumedWindow();
    for (Traffic traffic : logged) {
      if (job.bug != Bug.LOSE_A_LOGGED_PUT || !carries(traffic, Verb.PUT)) {
        engine.replay(traffic);
      }
      noteReplayed(traffic);
      if (job.bug == Bug.REPLAY_AN_ACCUMULATE_TWICE && carries(traffic, Verb.ACCUMULATE)) {
        engine.replay(traffic);
      }
      if (job.bug == Bug.REPLAY_TWICE && isWhole(traffic)) {
        engine.replay(traffic);
      }
    }
    if (job.bug == Bug.COPY_WITHOUT_THE_TYPE_MAP && !logged.isEmpty()) {
      player.tamper =
          receive -> {
            int[] buffer = (int[]) receive.region().buffer();
            receive.region().bindTarget(buffer, 0, buffer.length, SimulatedLayout.INT);
          };
    }
  }

  private static boolean carries(Traffic traffic, Verb verb) {
    return traffic instanceof Traffic.OneSided piece && piece.frame().verb() == verb.code();
  }

  private void noteResumedWindow() {
    if (engine.windowHandler() != null) {
      WindowScript.Act act = player.window.waitingIn();
      job.note(act == WindowScript.Act.OPENING_FENCE, Seen.RESUMED_IN_A_FENCE);
      job.note(act == WindowScript.Act.LOCK_EXCLUSIVE, Seen.RESUMED_WAITING_FOR_A_LOCK);
      job.note(act == WindowScript.Act.LOCK_ALL, Seen.RESUMED_WAITING_FOR_ALL_LOCKS);
      String epochs = Windows.of(engine).describeEpochs().toString();
      job.note(epochs.contains("exclusive lock"), Seen.RESUMED_HOLDING_A_LOCK);
      job.note(epochs.contains("called start"), Seen.RESUMED_IN_A_GROUP_EPOCH);
    }
  }

  private static boolean isWhole(Traffic traffic) {
    return traffic instanceof Traffic.Head head
        && head.ticket() == 0
        && head.bytes().length == head.envelope().totalBytes();
  }

  private void noteReplayed(Traffic traffic) {
    job.note(isWhole(traffic), Seen.REPLAYED_WHOLE_MESSAGE);
    job.note(traffic instanceof Traffic.Data, Seen.REPLAYED_PART_OF_A_MESSAGE);
    job.note(traffic instanceof Traffic.Signal, Seen.REPLAYED_HANDSHAKE);
    job.note(traffic instanceof Traffic.Body, Seen.REPLAYED_BODY);
    job.note(traffic instanceof Traffic.Moving, Seen.RESUMED_MOVING_MESSAGE);
    job.note(traffic instanceof Traffic.MovingOneSided, Seen.RESUMED_ACCESS);
    job.note(carries(traffic, Verb.GET_ACCUMULATE), Seen.REPLAYED_FETCH);
    job.note(carries(traffic, Verb.FETCHED), Seen.REPLAYED_FETCHED_BYTES);
    job.note(carries(traffic, Verb.REFUSED), Seen.REPLAYED_REFUSAL);
    if (traffic instanceof Traffic.OneSided piece && Verb.isWrite(piece.frame())) {
      job.note(piece.frame().offset() > 0, Seen.REPLAYED_PIECE_OF_A_WRITE);
    }
    if (traffic instanceof Traffic.Head head) {
      job.note(head.ticket() != 0, Seen.REPLAYED_WAITING_SEND);
      job.note(
          head.envelope().context().equals(ReservedContext.WORLD.context().collective()),
          Seen.REPLAYED_COLLECTIVE);
    }
  }

  private void allocate() {
    // That bug's marker handler stands in for the agent's, and has no guard against a full heap.
    if (job.bug != Bug.CONSUME_BEFORE_THE_CUT && job.fails(400)) {
      throw new OutOfMemoryError("Java heap space");
    }
  }

  private void useDisk() {
    if (job.fails(150)) {
      throw new UncheckedIOException(new IOException("Input/output error"));
    }
  }

  private void queueForWriter(Runnable task) {
    allocate();
    if (job.fails(60)) {
      diskStuckUntilNanos = job.after(random.nextInt(600));
    }
    if (job.bug != Bug.WRITER_LOSES_TASKS || agent.hasCut()) {
      writerTasks.add(task);
    }
  }

  @Override
  public void prepare(long checkpoint, Call call) {
    job.note(call == null, Seen.TRIED_ON_THE_HELPER);
    if (job.fails(4)) {
      // While a cut waits for the program's other threads, those run the engine.
      rank.withoutEngine(this::moveFramesOnAnotherThread);
      job.note(!agent.protocol().wants(checkpoint), Seen.ENDED_WHILE_STOPPING_THREADS);
    }
    if (job.fails(100)) {
      throw new CheckpointDeclinedException("a socket is open");
    } else if (job.fails(1) && random.nextInt(100) < awkwardness && !player.isFinished()) {
      throw new RetryAtNextCallException("inside a stream");
    }
    unreleased++;
  }

  private void moveFramesOnAnotherThread() {
    boolean wasInAgent = inAgent;
    boolean wasInHelper = inHelper;
    inAgent = false;
    inHelper = false;
    engine.moveFrames();
    inAgent = wasInAgent;
    inHelper = wasInHelper;
  }

  @Override
  public void save(long checkpoint, PartSink parts) {
    allocate();
    if (job.fails(300)) {
      throw new StackOverflowError();
    }
    if (earlyCopy == null) {
      StoredRank.save(player, parts);
      return;
    }
    int[] memory = player.window.memory;
    int[] current = memory.clone();
    System.arraycopy(earlyCopy, 0, memory, 0, memory.length);
    StoredRank.save(player, parts);
    System.arraycopy(current, 0, memory, 0, memory.length);
  }

  @Override
  public void release(boolean standsStill) {
    unreleased--;
  }

  @Override
  public void fsync(long checkpoint) {
    useDisk();
    fsynced = checkpoint;
  }

  @Override
  public void ask(String name, long after) {
    job.asked(after);
  }

  @Override
  public void cut(long number) {
    newestLog.atCut = newestLog.entries.size();
    allocate();
  }

  @Override
  public void drained(long number) {
    allocate();
  }

  @Override
  public void saved(long number, RankReceipt receipt, CutReport report) {
    DeliveryLedger.require(fsynced == number, "a share was reported before its files were durable");
    job.saved(engine.rank(), number, Objects.requireNonNull(sealed.remove(number)));
  }

  @Override
  public void declined(long number, DeclineReason reason) {
    DeliveryLedger.require(!reason.text().contains("bookmark"), reason.text());
    job.note(engine.isHolding(), Seen.DECLINED_WHILE_HOLDING);
    job.note(reason.text().contains("-J-Xmx"), Seen.DECLINED_FOR_MEMORY);
    boolean isDisks = reason.blamesDisk();
    DeliveryLedger.require(isDisks == reason.text().contains("Input/output error"), reason.text());
    job.note(isDisks, Seen.DECLINED_FOR_THE_DISK);
    job.note(reason.text().contains("write phase"), Seen.DECLINED_BEHIND_A_STUCK_DISK);
    job.note(
        reason.text().contains("can be saved in the time allowed"), Seen.DECLINED_AT_THE_DEADLINE);
    job.declined(number);
  }

  @Override
  public void broken(Thread thread, Throwable cause) {
    job.note(cause instanceof PlantedDeath, Seen.HELPER_DIED);
    job.rankHalted();
  }

  private final class Log implements TrafficLog {
    final List<Traffic> entries = new ArrayList<>();
    int atCut;

    @Override
    public void append(Traffic traffic) {
      allocate();
      job.note(inHelper && job.nowNanos() < computesUntilNanos, Seen.DRAINED_WHILE_COMPUTING);
      entries.add(traffic);
    }

    @Override
    public void seal(PartSink parts) {
      StoredRank.saveLog(
          job.bug == Bug.SKIP_THE_DRAIN ? entries.subList(0, atCut) : entries, parts);
    }

    @Override
    public void discard() {}
  }

  private final class Draft implements RankDraft {
    private final MemoryParts parts = new MemoryParts();
    private final long number;

    Draft(long number) {
      allocate();
      this.number = number;
      openDrafts++;
    }

    @Override
    public PartWriter create(String name) {
      return parts.create(name);
    }

    @Override
    public RankReceipt seal() {
      useDisk();
      openDrafts--;
      sealed.put(number, parts);
      return new RankReceipt(engine.rank(), 0, 0, 0, 0);
    }

    @Override
    public void discard() {
      openDrafts--;
    }
  }

  /** Fails only inside the agent. A failure in the program's own call would be the program's. */
  private final class FailingTransport implements Transport {
    private final Transport network;

    FailingTransport(Transport network) {
      this.network = network;
    }

    @Override
    public int poll(FrameHandler handler) {
      if (inHelper && job.fails(1500)) {
        throw new PlantedDeath();
      } else if (inAgent && job.fails(4)) {
        allocate();
      }
      return network.poll(handler);
    }

    @Override
    public int rank() {
      return network.rank();
    }

    @Override
    public int size() {
      return network.size();
    }

    @Override
    public int maxFrameBytes(int peer) {
      return network.maxFrameBytes(peer);
    }

    @Override
    public long claim(int peer, int bytes) {
      return network.claim(peer, bytes);
    }

    @Override
    public void publish(int peer, int bytes) {
      network.publish(peer, bytes);
    }

    @Override
    public void close() {}
  }
}
