package io.dogear.messaging.collective;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.record.Stateful;
import io.dogear.messaging.collective.algorithm.Tuning;
import io.dogear.messaging.collective.construct.Construction;
import io.dogear.messaging.comm.AlgorithmVersion;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.CompositeOperation;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Patience;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.reduce.ReduceOperator;
import io.dogear.messaging.transport.SeededNetwork;
import io.dogear.messaging.transport.Transport;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/**
 * Ranks on one thread. A seed decides when each starts its task, when frames arrive, and when all
 * ranks are thrown away and rebuilt from their records.
 */
public final class SimulatedJob {
  /** Starts one rank's task. */
  public interface Starter {
    CompositeOperation start(int rank);
  }

  final int size;
  public final Random random;
  public final Engine[] engines;

  /** Each rank's communicator, or null for a rank that sits out. */
  public final Communicator[] comms;

  /** The communicator that a rank's collectives really get, for planting bugs. */
  IntFunction<Communicator> disguise;

  /** Whatever else a rank holds, which is rebuilt with the rank. */
  public final Stateful[] held;

  public int rebuiltInTheMiddle;

  /** How many restarts have put the ranks on other hosts. */
  int moves;

  /** The most restarts in one task. */
  int restartsPerTask = 2;

  private Supplier<int[]> placements = () -> new int[0];

  private final int frameBytes;
  private SeededNetwork network;
  private final Collective[] reused;
  private final CompositeOperation[] tasks;
  private final Tuning tuning;

  public SimulatedJob(int size, long seed, Tuning tuning) {
    this(size, seed, tuning, Transport.MIN_FRAME_BYTES << (seed & 3));
  }

  SimulatedJob(int size, long seed, Tuning tuning, int frameBytes) {
    this.size = size;
    this.tuning = tuning;
    this.frameBytes = frameBytes;
    network = new SeededNetwork(size, seed, frameBytes);
    random = new Random(seed);
    engines = new Engine[size];
    comms = new Communicator[size];
    held = new Stateful[size];
    disguise = rank -> comms[rank];
    reused = new Collective[size];
    tasks = new CompositeOperation[size];
    Arrays.setAll(engines, rank -> new Engine(new Wire(network, network.transport(rank))));
    Arrays.setAll(comms, rank -> Communicator.world(rank, size));
    Arrays.setAll(reused, rank -> new Collective(tuning));
  }

  /** Runs a collective whose arguments {@code bind} sets, and returns the complete tasks. */
  CompositeOperation[] collective(
      CollectiveKind kind,
      IntUnaryOperator root,
      ReduceOperator op,
      BiConsumer<Integer, Collective> bind) {
    return run(
        rank -> {
          bind.accept(rank, reused[rank]);
          reused[rank].waitWith(random.nextBoolean() ? new FewRounds() : Patience.NONE);
          reused[rank].start(engines[rank], disguise.apply(rank), kind, root.applyAsInt(rank), op);
          return reused[rank];
        });
  }

  /** Runs a construction, and returns the communicators that it made. */
  Communicator[] construct(BiFunction<Engine, Communicator, Construction> start) {
    CompositeOperation[] done = run(rank -> start.apply(engines[rank], comms[rank]));
    assertSucceeded(done);
    return Arrays.stream(done)
        .map(task -> task == null ? null : ((Construction) task).result())
        .toArray(Communicator[]::new);
  }

  /** Before the first task: has the start and each restart take a placement from here. */
  void placeBy(Supplier<int[]> source) {
    placements = source;
    int[] first = source.get();
    Arrays.stream(engines).forEach(engine -> engine.placements().startOn(first));
  }

  /** Before the first task: makes this a job of that version. */
  void useVersion(AlgorithmVersion version) {
    Arrays.setAll(comms, rank -> Communicator.world(version, rank, size));
  }

  /** Goes on with other communicators. */
  void use(Communicator[] made) {
    System.arraycopy(made, 0, comms, 0, size);
  }

  public static void assertSucceeded(CompositeOperation[] done) {
    for (CompositeOperation task : done) {
      if (task != null && task.failure() != null) {
        throw task.failure();
      }
    }
  }

  public CompositeOperation[] run(Starter starter) {
    Arrays.fill(tasks, null);
    int restarts = restartsPerTask;
    for (int idle = 0; !isDone(); ) {
      int rank = random.nextInt(size);
      if (tasks[rank] == null && comms[rank] != null && random.nextInt(3) == 0) {
        tasks[rank] = starter.start(rank);
      } else if (restarts > 0 && random.nextInt(10 * size) == 0) {
        restarts--;
        restart();
      }
      idle = engines[rank].progress() > 0 ? 0 : idle + 1;
      if (idle > 2000 * size) {
        throw new AssertionError("deadlock");
      }
    }
    return tasks.clone();
  }

  private boolean isDone() {
    for (int rank = 0; rank < size; rank++) {
      if (tasks[rank] == null ? comms[rank] != null : !tasks[rank].isComplete()) {
        return false;
      }
    }
    return true;
  }

  /** Stops the job, logs what is in its channels, and goes on with new objects on a new network. */
  void restart() {
    Engine[] old = engines.clone();
    SeededNetwork oldNetwork = network;
    network = new SeededNetwork(size, random.nextLong(), frameBytes);
    List<Runnable> rollBack = new ArrayList<>();
    List<List<Traffic>> logs = new ArrayList<>();
    for (int rank = 0; rank < size; rank++) {
      rebuild(rank).forEach(value -> keep(value, rollBack));
      List<Traffic> log = new ArrayList<>();
      logs.add(log);
      old[rank].listInFlight(log::add);
      for (int peer = 0; peer < size; peer++) {
        old[rank].tap(peer, log::add);
      }
    }
    while (!oldNetwork.isQuiet()) {
      Arrays.stream(old).forEach(Engine::moveFrames);
    }
    rollBack.forEach(Runnable::run);
    for (int rank = 0; rank < size; rank++) {
      logs.get(rank).forEach(engines[rank]::replay);
    }
    int[] placement = placements.get();
    if (!engines[0].placements().isOn(placement)) {
      move(placement);
    }
  }

  /** A rank that has finished the agreement goes on with its tasks, while others have not. */
  private void move(int[] placement) {
    moves++;
    PlacementChange[] changes = new PlacementChange[size];
    Arrays.setAll(changes, rank -> new PlacementChange(engines[rank], placement));
    for (int left = size, passes = 0; left > 0; passes++) {
      int rank = random.nextInt(size);
      if (passes > 100_000 * size) {
        throw new AssertionError("the ranks do not agree on the new placement");
      } else if (changes[rank] == null) {
        engines[rank].progress();
      } else if (changes[rank].advance()) {
        changes[rank] = null;
        left--;
      }
    }
  }

  /** The old engines write to the buffers as they drain, which a real checkpoint would not see. */
  private static void keep(Object value, List<Runnable> rollBack) {
    if (value != null && value.getClass().isArray()) {
      int length = Array.getLength(value);
      Object saved = Array.newInstance(value.getClass().componentType(), length);
      System.arraycopy(value, 0, saved, 0, length);
      rollBack.add(() -> System.arraycopy(saved, 0, value, 0, length));
    }
  }

  /** Replaces a rank's objects, and returns the others that their records refer to. */
  private List<Object> rebuild(int rank) {
    if (tasks[rank] != null && !tasks[rank].isComplete()) {
      rebuiltInTheMiddle++;
    }
    RecordCopier copier = new RecordCopier();
    Engine engine = new Engine(new Wire(network, network.transport(rank)));
    copier.transfer(engines[rank]::save, engine::load);
    Encoder history = new Encoder();
    engines[rank].placements().save(history);
    engine.placements().load(new Decoder(history.toBytes(), "the placements"), size);
    comms[rank] = copier.copy(comms[rank], Communicator.class);
    tasks[rank] = copier.copy(tasks[rank], CompositeOperation.class);
    held[rank] = copier.copy(held[rank], Stateful.class);
    copier.finish();
    engine.loaded();
    engines[rank] = engine;
    reused[rank] = new Collective(tuning);
    return copier.referenced;
  }

  /** No other rank runs during the wait, but frames that are on their way may arrive. */
  private static final class FewRounds implements Patience {
    @Override
    public boolean lasts(int idleRounds) {
      return idleRounds < 3;
    }

    @Override
    public void idle() {}
  }

  /** A transport that takes no more frames once the job has left its network. */
  private final class Wire implements Transport {
    private final SeededNetwork home;
    private final Transport inner;

    Wire(SeededNetwork home, Transport inner) {
      this.home = home;
      this.inner = inner;
    }

    @Override
    public int rank() {
      return inner.rank();
    }

    @Override
    public int size() {
      return inner.size();
    }

    @Override
    public int maxFrameBytes(int peer) {
      return inner.maxFrameBytes(peer);
    }

    @Override
    public long claim(int peer, int bytes) {
      return home.equals(network) ? inner.claim(peer, bytes) : 0;
    }

    @Override
    public void publish(int peer, int bytes) {
      inner.publish(peer, bytes);
    }

    @Override
    public int poll(FrameHandler handler) {
      return inner.poll(handler);
    }

    @Override
    public int poll(int peer, FrameHandler handler) {
      return inner.poll(peer, handler);
    }

    @Override
    public void close() {
      inner.close();
    }
  }
}
