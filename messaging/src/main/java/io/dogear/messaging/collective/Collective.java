package io.dogear.messaging.collective;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.datatype.buffer.ContiguousAccess;
import io.dogear.datatype.jdk.ByteCopy;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.collective.algorithm.Tuning;
import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleStep;
import io.dogear.messaging.collective.schedule.ScheduleStep.Action;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.ContextHash;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompositeOperation;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Patience;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import io.dogear.messaging.engine.Shortcut;
import io.dogear.messaging.engine.UnexpectedMessage;
import io.dogear.messaging.reduce.BuiltinOperator;
import io.dogear.messaging.reduce.ReduceBuffers;
import io.dogear.messaging.reduce.ReduceKernel;
import io.dogear.messaging.reduce.ReduceOperator;
import io.dogear.messaging.reduce.Reducer;
import io.dogear.messaging.reduce.UserOperator;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs one collective at a time, and keeps its schedules and scratch memory for the next.
 *
 * <p>Messages carry the sender's world rank, the collective's number as their tag, and a {@link
 * CallSignature}. A rank that finds a fault tells all others by a {@link FailureBroadcast}, so that
 * none waits for ever. A checkpoint holds the steps that remain, so a restarted rank finishes the
 * collective without planning it again.
 */
public final class Collective extends CompositeOperation {

  private static final ScheduleStep[] NO_STEPS = {};
  private static final int STALLS_PER_INSPECTION = 128;

  private final CollectiveBuffers buffers = new CollectiveBuffers();
  private final CollectiveRound round = new CollectiveRound();
  private final BufferRegion left = new BufferRegion();
  private final BufferRegion right = new BufferRegion();
  private final BufferRegion target = new BufferRegion();
  private final ScheduleCache schedules;
  private final OptionalLong construction;

  /** Null while no collective is under way. */
  private @Nullable Communicator comm;

  /** Where the steps, the type and the reduce buffers came from, unless they were loaded. */
  private @Nullable CachedSchedule current;

  private ScheduleStep[] steps = NO_STEPS;
  private int next;
  private int tag;
  private int signature;
  private TypeMap type = BufferSlice.NOTHING.type();
  private @Nullable ReduceOperator op;
  private @Nullable ReduceBuffers reduceBuffers;

  /** What the collective will fail with, once the engine has let go of its buffers. */
  private @Nullable MpiErrorException fault;

  private int stalls;
  private Patience patience = Patience.NONE;

  /** Whether the engine had nothing else to do when this collective started. */
  private boolean alone;

  /** The rounds of patience that have been spent since the collective last got further. */
  private int idleRounds;

  private boolean endsJob;

  /** An operator or an object's own serialisation may call MPI, and so come back here. */
  private boolean advancing;

  /** A runner that chooses algorithms by size. */
  public Collective() {
    this(Tuning.BY_SIZE);
  }

  /** A runner that chooses algorithms in this way. The peers must use the same tuning. */
  public Collective(Tuning tuning) {
    this(new ScheduleCache(tuning), OptionalLong.empty());
  }

  private Collective(ScheduleCache schedules, OptionalLong construction) {
    this.schedules = schedules;
    this.construction = construction;
  }

  /**
   * A runner whose messages match none of the program's collectives. All ranks must pass the same
   * hash.
   */
  public static Collective forConstruction(long agreed) {
    return new Collective(new ScheduleCache(Tuning.BY_SIZE), OptionalLong.of(agreed));
  }

  /** Another runner, which shares this one's schedules and may run at the same time. */
  public Collective sibling() {
    return new Collective(schedules, construction);
  }

  /**
   * Makes a finished runner behave as a new one, which checks its buffers as it starts and has no
   * patience. The runner keeps its scratch memory.
   */
  public void reset() {
    current = null;
    patience = Patience.NONE;
  }

  /** The send arguments of the next start. */
  public BlockArguments send() {
    return buffers.send;
  }

  /** The receive arguments of the next start, which are also a broadcast's on every rank. */
  public BlockArguments receive() {
    return buffers.receive;
  }

  /** Says that this is the barrier of {@code Finalize}, in which ranks that have left take part. */
  public void markAsLast() {
    endsJob = true;
  }

  /** Sets how long to wait for a peer without returning. Only a blocking call may wait. */
  @SuppressWarnings("ReferenceEquality") // Storing a reference costs a write barrier.
  public void waitWith(Patience patience) {
    if (this.patience != patience) {
      this.patience = patience;
    }
  }

  /**
   * Starts a collective. Bad arguments are thrown from here, before any data moves; but if this
   * object has run before and the call's shape is a known one, an unfit buffer is the task's
   * failure.
   *
   * @param root 0 for a kind that has none
   * @param op null unless the kind reduces
   */
  public void start(
      Engine engine,
      Communicator comm,
      CollectiveKind kind,
      int root,
      @Nullable ReduceOperator op) {
    int[] placement = engine.placements().begin(comm.context(), comm.collectives());
    tag = nextTag(comm);
    try {
      if (op == null && kind.reduces()) {
        throw new MpiErrorException(
            ErrorClass.OP, "the operator is null, was freed, or does not suit the datatype");
      }
      CachedSchedule schedule = schedules.get(comm, comm.hosts(placement), kind, root, op, buffers);
      buffers.prepare(schedule);
      // Objects are decoded only by the engine's own progress.
      alone = !schedule.movesObjects && engine.shortcut().isQuiet();
      if (schedule != current) {
        if (current == null) {
          // The schedule may be a sibling's, made for other buffers.
          buffers.check(schedule);
        }
        current = schedule;
        steps = schedule.steps;
        type = schedule.type;
        reduceBuffers = schedule.reduceBuffers;
      }
      signature =
          construction.isEmpty()
              ? schedule.signature
              : CallSignature.of(
                  CallSignature.CONSTRUCTION,
                  ContextHash.mix(construction.getAsLong(), schedule.signature));
    } catch (RuntimeException e) {
      FailureBroadcast.raise(engine, comm, tag, FailureBroadcast.describe(e));
      release();
      throw e;
    }
    this.comm = comm;
    this.op = op;
    next = 0;
    idleRounds = 0;
    engine.start(this);
  }

  @Override
  public List<AwaitedPeer> awaitedPeers(IntUnaryOperator worldRanks) {
    return round.awaitedPeers();
  }

  static int nextTag(Communicator comm) {
    return ((int) comm.nextCollective() << 1) & Integer.MAX_VALUE;
  }

  @Override
  protected boolean advance(Engine engine) {
    if (advancing) {
      return false;
    }
    Communicator active = requireNonNull(comm);
    if (fault == null) {
      advancing = true;
      try {
        return run(engine, active);
      } catch (RuntimeException | Error e) {
        // An Error too: were the program to catch it, the remaining steps would give wrong data.
        fault = FailureBroadcast.describe(e);
        FailureBroadcast.raise(engine, active, tag, fault);
        round.cancel(engine);
      } finally {
        advancing = false;
      }
    }
    return tryFail(fault);
  }

  private boolean run(Engine engine, Communicator active) {
    int first = next;
    for (; next < steps.length; next++) {
      ScheduleStep step = steps[next];
      Action action = step.action();
      if (action == Action.WAIT) {
        if (!round.isEmpty() && !awaitRound(engine, active)) {
          return next > first;
        }
      } else if (action == Action.SEND) {
        if (!sendNow(engine, active, step)) {
          startSend(engine, active, step);
        }
      } else if (action == Action.COPY || action == Action.REDUCE) {
        if (!computeNow(step)) {
          compute(step);
        }
      } else if (!receiveNow(engine, active, step)) {
        startReceive(engine, active, step);
      }
    }
    release();
    complete();
    return true;
  }

  private boolean isPatient() {
    return alone && patience.lasts(idleRounds);
  }

  /** Waits for one round, or returns false if the wait is now the engine's business. */
  private boolean idle() {
    if (!isPatient()) {
      return false;
    }
    idleRounds++;
    patience.idle();
    return true;
  }

  private boolean awaitRound(Engine engine, Communicator active) {
    while (!round.tryEnd(signature)) {
      if (isPatient() && round.moveFrames(engine.shortcut()) > 0) {
        idleRounds = 0;
      } else if (!idle()) {
        if (++stalls % STALLS_PER_INSPECTION == 0) {
          inspect(engine, active);
        }
        return false;
      }
    }
    idleRounds = 0;
    return true;
  }

  private boolean sendNow(Engine engine, Communicator active, ScheduleStep step) {
    BufferSlice from = step.left();
    return engine
        .shortcut()
        .send(
            buffers.buffer(from),
            buffers.origin(from),
            from.count(),
            from.type(),
            step.peer(),
            active.collectiveContext(),
            engine.rank(),
            tag,
            signature);
  }

  /** Waits a little for a full channel, which is cheaper than queueing the send. */
  private boolean sendSoon(Engine engine, Communicator active, ScheduleStep step) {
    while (round.isEmpty()
        && engine.shortcut().lacksOnlyRoom(step.peer(), step.left().bytes())
        && buffers.plainAddress(step.left()) != ContiguousAccess.ELSEWHERE
        && idle()) {
      if (sendNow(engine, active, step)) {
        idleRounds = 0;
        return true;
      }
    }
    return false;
  }

  private boolean receiveNow(Engine engine, Communicator active, ScheduleStep step) {
    BufferSlice to = step.target();
    long bytes = to.bytes();
    Shortcut shortcut = engine.shortcut();
    shortcut.expect(active.collectiveContext(), step.peer(), tag, signature, bytes);
    long result = buffers.plainAddress(to);
    if (result == ContiguousAccess.ELSEWHERE || !shortcut.mayReceive(bytes)) {
      return false;
    }
    boolean plain = step.action() == Action.RECEIVE;
    boolean ownFirst = step.action() == Action.RECEIVE_RIGHT;
    BufferSlice own = ownFirst ? step.left() : step.right();
    long operand = plain ? 0 : buffers.plainAddress(own);
    ReduceBuffers combiner = plain ? null : requireNonNull(reduceBuffers);
    if (combiner != null && (operand == ContiguousAccess.ELSEWHERE || !combiner.holds(bytes))) {
      return false;
    }
    Object base = combiner == null ? buffers.base(to) : combiner.inbox();
    long address = combiner == null ? result : combiner.start();
    while (shortcut.receiveFrom(step.peer(), alone, base, address, bytes) == 0) {
      if (!idle()) {
        return false;
      }
    }
    if (!shortcut.hasReceived()) {
      return false;
    }
    idleRounds = 0;
    if (combiner != null) {
      combiner.combineInbox(
          buffers.base(own), operand, ownFirst, buffers.base(to), result, (int) bytes);
    }
    return true;
  }

  /** Copies or combines a little contiguous data, which needs no regions. */
  private boolean computeNow(ScheduleStep step) {
    long bytes = step.target().bytes();
    long from = buffers.plainAddress(step.left());
    long to = buffers.plainAddress(step.target());
    if (bytes > Shortcut.MAX_BYTES
        || from == ContiguousAccess.ELSEWHERE
        || to == ContiguousAccess.ELSEWHERE) {
      return false;
    } else if (step.action() == Action.COPY) {
      ByteCopy.bytes(buffers.base(step.left()), from, buffers.base(step.target()), to, bytes);
      return true;
    }
    ReduceBuffers combiner = reduceBuffers;
    long second = buffers.plainAddress(step.right());
    if (combiner == null || second == ContiguousAccess.ELSEWHERE || !combiner.holds(bytes)) {
      return false;
    }
    ByteCopy.bytes(buffers.base(step.right()), second, combiner.inbox(), combiner.start(), bytes);
    combiner.combineInbox(
        buffers.base(step.left()), from, true, buffers.base(step.target()), to, (int) bytes);
    return true;
  }

  private void startSend(Engine engine, Communicator active, ScheduleStep step) {
    if (sendSoon(engine, active, step)) {
      return;
    }
    Send send = round.nextSend();
    buffers.bindSource(send.region(), step.left());
    send.to(active.collectiveContext(), step.peer(), engine.rank(), tag, SendMode.STANDARD);
    send.callSignature(signature);
    round.start(engine, send);
  }

  private void startReceive(Engine engine, Communicator active, ScheduleStep step) {
    RoundReceive roundReceive = round.nextReceive();
    buffers.bindTarget(roundReceive.receive().region(), step.target());
    roundReceive.receive().from(active.collectiveContext(), step.peer(), tag);
    boolean ownFirst = step.action() == Action.RECEIVE_RIGHT;
    buffers.bindSource(roundReceive.own(), ownFirst ? step.left() : step.right());
    roundReceive.combine(step.action() == Action.RECEIVE ? null : reduceBuffers, ownFirst);
    round.start(engine, roundReceive);
  }

  private void compute(ScheduleStep step) {
    buffers.bindSource(left, step.left());
    buffers.bindSource(right, step.right());
    buffers.bindTarget(target, step.target());
    if (step.action() == Action.COPY) {
      BufferRegion.copy(left, target);
    } else if (reduceBuffers != null) {
      reduceBuffers.combine(left, right, target);
    } else if (op instanceof UserOperator user && target.packedBytes() > 0) {
      Reducer.apply(user, type, buffers.model(), left, right, target);
    }
    unbindOperands();
  }

  private void unbindOperands() {
    CollectiveBuffers.unbind(left);
    CollectiveBuffers.unbind(right);
    CollectiveBuffers.unbind(target);
  }

  /** Looks for a reason why the wait will never end. */
  private void inspect(Engine engine, Communicator active) {
    round.inspect(signature);
    UnexpectedMessage stray = engine.probe(active.collectiveContext(), Engine.ANY_SOURCE, tag);
    if (stray != null && stray.callSignature() != signature) {
      throw CallSignature.disagreement(signature, stray.callSignature(), stray.source());
    }
    fault = FailureBroadcast.heard(engine, active, tag, signature);
    if (fault == null && !endsJob) {
      int missing = round.missingRank(engine.finalizing());
      fault =
          missing < 0
              ? null
              : FailureBroadcast.raiseForMissing(engine, active, tag, signature, missing);
    }
    if (fault != null) {
      round.cancel(engine);
    }
  }

  private boolean tryFail(MpiErrorException cause) {
    if (!round.tryAbandon()) {
      return false;
    }
    release();
    unbindOperands();
    fault = null;
    fail(cause);
    return true;
  }

  private void release() {
    buffers.release();
    comm = null;
    op = null;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(comm, "communicator");
    if (comm == null) {
      return;
    }
    out.writeInt(tag);
    out.writeInt(signature);
    out.writeReference(type, "datatype");
    out.writeInt(
        reduceBuffers != null && op instanceof BuiltinOperator builtin ? builtin.code() : 0);
    out.writeReference(op instanceof UserOperator ? op : null, "operator");
    out.writeInt(fault == null ? 0 : fault.errorClass().code());
    out.writeString(fault == null ? "" : Objects.toString(fault.getMessage()));
    buffers.save(out);
    round.save(out);
    out.writeInt(steps.length - next);
    for (int i = next; i < steps.length; i++) {
      steps[i].save(out);
    }
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    comm = in.readNullable(Communicator.class);
    if (comm == null) {
      return;
    }
    tag = in.readInt();
    signature = in.readInt();
    type = in.read(TypeMap.class);
    int code = in.readInt();
    op = in.readNullable(UserOperator.class);
    if (code != 0) {
      BuiltinOperator builtin =
          BuiltinOperator.of(code).orElseThrow(() -> in.malformed("no operator " + code));
      op = builtin;
      reduceBuffers = new ReduceBuffers(ReduceKernel.of(builtin, type), Long.MAX_VALUE);
    }
    int errorCode = in.readInt();
    String message = in.readString();
    fault = errorCode == 0 ? null : new MpiErrorException(ErrorClass.of(errorCode), message);
    buffers.load(in);
    round.load(in);
    steps = new ScheduleStep[in.readCount()];
    Arrays.setAll(steps, i -> ScheduleStep.load(in));
  }

  @Override
  public void recordLoaded() {
    round.restore(reduceBuffers);
  }
}
