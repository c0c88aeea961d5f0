package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.base.record.Stateful;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.comm.AlgorithmVersion;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.plain.PlainRank;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * This rank's state between Init and Finalize, and the root of what the predefined handles hold.
 */
final class Session implements Stateful {
  static final Session INSTANCE = new Session();

  /** An older kind with the same fields, from jobs whose Finalize is a barrier on COMM_WORLD. */
  static final String FIRST_KIND = "mpi.session/1";

  private static final int FIRST_PROGRAM_KEY = 16;

  final OperationPool operations = new OperationPool();

  /** Reused by the main thread's blocking collectives, so that they allocate nothing. */
  final CollectiveCall collectiveCall = new CollectiveCall(operations.collective());

  /** Reused by blocking sends and receives, so that they allocate nothing. */
  final BlockingCall blockingCall = new BlockingCall();

  private boolean running;
  private boolean finalized;
  private boolean erred;
  private boolean finalizesOnWorld;
  private int threadLevel;
  private @Nullable Thread mainThread;
  private @Nullable Object attachedBuffer;
  private int nextKey = FIRST_PROGRAM_KEY;
  private final Set<Integer> keys = new TreeSet<>();

  private Session() {}

  /** Starts MPI, and gives back what the calling method is to return. */
  static <T> T start(MpiMethod method, int threadLevel, T result) {
    Rank rank = PlainRank.join();
    if (isStarted()) {
      throw new MPIException("MPI is already initialized.");
    }
    if (threadLevel < MPI.THREAD_SINGLE || threadLevel > MPI.THREAD_MULTIPLE) {
      throw new MPIException(MPI.ERR_ARG, threadLevel + " is not an MPI.THREAD_ level.", null);
    }
    rank.enter();
    try {
      Engine engine = rank.engine();
      AlgorithmVersion algorithms =
          CurrentRank.host().placement().beganOnFirstRelease()
              ? AlgorithmVersion.FIRST
              : AlgorithmVersion.LATEST;
      MPI.COMM_WORLD.bind(Communicator.world(algorithms, engine.rank(), engine.size()));
      MPI.COMM_SELF.bind(Communicator.self(algorithms, engine.rank()));
      INSTANCE.threadLevel = threadLevel;
      INSTANCE.mainThread = Thread.currentThread();
      INSTANCE.running = true;
      rank.attach(INSTANCE);
      rank.expectTraffic();
      return ReturningCall.await(rank, method, result);
    } finally {
      rank.exit();
    }
  }

  /** The arguments without those that the launcher put first. */
  static String[] userArguments(String @Nullable [] args) {
    if (args == null) {
      return new String[0];
    }
    List<String> added = launcherArguments();
    int count = added.size();
    boolean present = args.length >= count && Arrays.asList(args).subList(0, count).equals(added);
    return Arrays.copyOfRange(args, present ? count : 0, args.length);
  }

  /** Any thread may call at any level, so this is only what the original library would report. */
  static int defaultThreadLevel() {
    return launcherArguments().isEmpty() ? MPI.THREAD_SINGLE : MPI.THREAD_MULTIPLE;
  }

  private static List<String> launcherArguments() {
    return CurrentRank.installed() == null ? List.of() : CurrentRank.host().launcherArguments();
  }

  static void end() {
    INSTANCE.running = false;
    INSTANCE.finalized = true;
    CurrentRank.host().finalized();
  }

  static void check() {
    if (!INSTANCE.running) {
      throw new MPIException(
          INSTANCE.finalized
              ? "MPI is finalized."
              : "MPI is not initialized: call MPI.Init first.");
    }
  }

  /** Begins an MPI call. The caller ends it with {@link Rank#exit}. */
  static Rank enter() {
    check();
    Rank rank = CurrentRank.current();
    rank.enter();
    return rank;
  }

  /** Makes an MPI call that has nothing to start. */
  static @Nullable Object await(Call call) {
    Rank rank = enter();
    try {
      return rank.await(call);
    } finally {
      rank.exit();
    }
  }

  static void addUncollected(int change) {
    Rank rank = CurrentRank.current();
    rank.enter();
    try {
      rank.liveHandles().addUncollected(change);
    } finally {
      rank.exit();
    }
  }

  static boolean isStarted() {
    return INSTANCE.running || INSTANCE.finalized;
  }

  static boolean isFinalized() {
    return INSTANCE.finalized;
  }

  /** The session to load a {@link #FIRST_KIND} into. Other ranks may be in its barrier already. */
  static Session ofFirstKind() {
    INSTANCE.finalizesOnWorld = true;
    return INSTANCE;
  }

  static boolean finalizesOnWorld() {
    return INSTANCE.finalizesOnWorld;
  }

  static void noteError() {
    INSTANCE.erred = true;
  }

  static boolean hasErred() {
    return INSTANCE.erred;
  }

  static int worldRank() {
    return CurrentRank.current().engine().rank();
  }

  static int threadLevel() {
    check();
    return INSTANCE.threadLevel;
  }

  static boolean onMainThread() {
    return Thread.currentThread() == INSTANCE.mainThread;
  }

  /** Remembers a buffer for buffered sends, and returns the one before it. */
  static synchronized @Nullable Object attach(@Nullable Object buffer) {
    check();
    Object previous = INSTANCE.attachedBuffer;
    INSTANCE.attachedBuffer = buffer;
    return previous;
  }

  /** A new number for an attribute key or a port. */
  static synchronized int createKey() {
    check();
    INSTANCE.keys.add(INSTANCE.nextKey);
    return INSTANCE.nextKey++;
  }

  static synchronized boolean isKey(int key) {
    return INSTANCE.keys.contains(key);
  }

  static synchronized void freeKey(int key) {
    if (!INSTANCE.keys.remove(key)) {
      throw Attributes.badKey(OpenMpi.freeKeyval, null, key);
    }
  }

  @Override
  public String recordKind() {
    return finalizesOnWorld ? FIRST_KIND : "mpi.session/2";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeBoolean(running);
    out.writeBoolean(finalized);
    out.writeBoolean(erred);
    out.writeInt(threadLevel);
    out.writeBoolean(onMainThread());
    out.writeReference(attachedBuffer, "attached buffer");
    out.writeInt(nextKey);
    out.writeInt(keys.size());
    for (int key : keys) {
      out.writeInt(key);
    }
    // These hold names, attributes and handlers even if the program keeps no reference to them.
    List<Object> predefined = new ArrayList<>(Datatype.PREDEFINED);
    predefined.addAll(List.of(MPI.COMM_WORLD, MPI.COMM_SELF));
    Records.writeAll(out, predefined, "predefined handle");
  }

  @Override
  public void loadRecord(RecordReader in) {
    running = in.readBoolean();
    finalized = in.readBoolean();
    erred = in.readBoolean();
    threadLevel = in.readInt();
    mainThread = in.readBoolean() ? Thread.currentThread() : null;
    attachedBuffer = in.readReference();
    nextKey = in.readInt();
    keys.clear();
    for (int key : in.readInts()) {
      keys.add(key);
    }
    Records.readAll(in, Object.class);
  }
}
