package io.dogear.ckpt.declared;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.thread.AgentThread;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.ckpt.cut.CheckpointAgent;
import io.dogear.ckpt.cut.CheckpointListener;
import io.dogear.ckpt.cut.ConditionWait;
import io.dogear.ckpt.cut.CutParticipant;
import io.dogear.ckpt.cut.CutReport;
import io.dogear.ckpt.cut.DeclineReason;
import io.dogear.ckpt.cut.ShareWriter;
import io.dogear.ckpt.declared.rank.DeclaredRank;
import io.dogear.ckpt.declared.rank.RestoredDeclarations;
import io.dogear.ckpt.declared.saved.SavedRank;
import io.dogear.ckpt.log.MessageLog;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.collective.Collective;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import io.dogear.messaging.transport.Transport;
import io.dogear.messaging.transport.shm.SharedMemory;
import io.dogear.messaging.transport.shm.ShmTransport;
import io.dogear.store.RankDraft;
import io.dogear.store.RankReceipt;
import io.dogear.store.part.MemoryParts;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.PartWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A declared job whose ranks are threads, with the real agent and checkpoints in memory. */
final class ThreadJob {
  private static final TypeMap INT = TypeMap.of(Primitive.INT);

  private final Path scratch;
  private final Map<Long, Map<Integer, PartSource>> drafts = new ConcurrentHashMap<>();
  private final Map<Integer, CheckpointAgent> agents = new ConcurrentHashMap<>();
  final List<String> declines = new CopyOnWriteArrayList<>();
  final List<String> namesAsked = new CopyOnWriteArrayList<>();
  volatile List<PartSource> newest;
  volatile long ended;
  private long number;
  private int saved;
  private int size;

  ThreadJob(Path scratch) {
    this.scratch = scratch;
  }

  /** Runs a program from the newest checkpoint, if any, and returns what each rank threw. */
  List<Throwable> attempt(int ranks, Consumer<Member> program) {
    size = ranks;
    agents.clear();
    List<PartSource> from = newest;
    if (from != null) {
      SavedRank.requireFit(from, ranks, scratch);
    }
    Throwable[] thrown = new Throwable[ranks];
    CountDownLatch done = new CountDownLatch(ranks);
    try (SharedMemory memory = SharedMemory.create(ranks);
        var threads = Executors.newThreadPerTaskExecutor(Thread.ofPlatform().daemon().factory())) {
      for (int rank = 0; rank < ranks; rank++) {
        int own = rank;
        threads.execute(
            () -> {
              Member member = new Member(new ShmTransport(memory.locator(), own, ranks));
              try {
                member.open(from);
                program.accept(member);
              } catch (Throwable e) {
                thrown[own] = e;
              }
              done.countDown();
              member.await(() -> done.getCount() == 0);
              member.agent.close();
            });
      }
    }
    return Arrays.asList(thrown);
  }

  void run(int ranks, Consumer<Member> program) {
    for (Throwable thrown : attempt(ranks, program)) {
      if (thrown != null) {
        throw new AssertionError(thrown);
      }
    }
  }

  /** Starts a checkpoint as a timer would, and returns its number. */
  synchronized long request(boolean stop) {
    saved = 0;
    agents.get(0).request(++number, stop, 0);
    return number;
  }

  private synchronized void end(long checkpoint, boolean committed) {
    agents.get(0).end(checkpoint, committed);
    ended = checkpoint;
  }

  /** One rank, as its program sees it. */
  final class Member implements CheckpointListener, CutParticipant {
    final Rank rank;
    final int id;
    final Communicator world;
    final CheckpointAgent agent;
    private final long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    DeclaredState state;
    private DeclaredRank declared;

    Member(Transport transport) {
      rank = new Rank(transport);
      id = transport.rank();
      world = Communicator.world(id, size);
      rank.liveHandles().replace(null, world);
      ServiceThreads threads = new ServiceThreads(this::broken);
      AgentThread helper = threads.agentThread("helper");
      ShareWriter shares =
          new ShareWriter(
              List.of(this),
              this::draft,
              () -> new MessageLog(scratch, threads),
              threads.executor("writer"));
      agent = new CheckpointAgent(rank, shares, this, System::nanoTime, helper::wake);
      rank.setSafepointHandler(agent);
      helper.start(agent);
      agents.put(id, agent);
    }

    private void open(List<PartSource> from) {
      RestoredDeclarations inheritance =
          from == null ? null : new RestoredDeclarations(from, id, size, scratch, _ -> {});
      declared = new DeclaredRank(rank, agent, inheritance, () -> {});
      state = new DeclaredState(declared);
    }

    void await(BooleanSupplier condition) {
      rank.resume(
          new ConditionWait(
              "test",
              () -> {
                assertThat(System.nanoTime() - deadline).as("a rank hangs").isNegative();
                return condition.getAsBoolean();
              }));
    }

    <T extends Operation> T start(T operation, Consumer<T> how) {
      rank.enter();
      try {
        how.accept(operation);
        return operation;
      } finally {
        rank.exit();
      }
    }

    void send(Communicator comm, int to, int tag, int... values) {
      Send send = new Send();
      send.region().bindSource(values, 0, values.length, INT);
      send.to(comm.context(), to, id, tag, SendMode.STANDARD);
      await(start(send, rank.engine()::start)::isComplete);
    }

    Receive post(int from, int tag, int[] into) {
      Receive receive = new Receive();
      receive.region().bindTarget(into, 0, into.length, INT);
      receive.from(world.context(), from, tag);
      return start(receive, rank.engine()::start);
    }

    int receive(int from, int tag) {
      int[] value = new int[1];
      await(post(from, tag, value)::isComplete);
      return value[0];
    }

    int broadcast(int value) {
      int[] buffer = {value};
      Collective call = new Collective();
      call.receive().set(buffer, 0, 1, INT);
      await(
          start(call, _ -> call.start(rank.engine(), world, CollectiveKind.BROADCAST, 0, null))
              ::isComplete);
      return buffer[0];
    }

    private RankDraft draft(long checkpoint) {
      MemoryParts parts = new MemoryParts();
      drafts.computeIfAbsent(checkpoint, _ -> new ConcurrentHashMap<>()).put(id, parts);
      return new RankDraft() {
        @Override
        public PartWriter create(String name) {
          return parts.create(name);
        }

        @Override
        public RankReceipt seal() {
          return new RankReceipt(id, 0, 0, 0, 0);
        }

        @Override
        public void discard() {}
      };
    }

    @Override
    public void ask(String name, long after) {
      namesAsked.add(name);
      request(false);
    }

    @Override
    public void cut(long checkpoint) {}

    @Override
    public void drained(long checkpoint) {}

    @Override
    public void prepare(long checkpoint, Call call) {
      declared.declarations().prepare(checkpoint, call);
    }

    @Override
    public void save(long checkpoint, PartSink parts) throws IOException {
      declared.declarations().save(checkpoint, parts);
    }

    @Override
    public void broken(Thread thread, Throwable cause) {
      throw new AssertionError(thread.getName(), cause);
    }

    @Override
    public void saved(long checkpoint, RankReceipt receipt, CutReport report) {
      synchronized (ThreadJob.this) {
        if (checkpoint == number && ++saved == size) {
          newest = List.copyOf(new TreeMap<>(drafts.get(checkpoint)).values());
          end(checkpoint, true);
        }
      }
    }

    @Override
    public void declined(long checkpoint, DeclineReason reason) {
      declines.add(reason.text());
      end(checkpoint, false);
    }
  }
}
