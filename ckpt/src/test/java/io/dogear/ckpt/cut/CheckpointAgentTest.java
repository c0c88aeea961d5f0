package io.dogear.ckpt.cut;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.thread.AgentThread;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.ckpt.log.MessageLog;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.transport.Transport;
import io.dogear.messaging.transport.shm.SharedMemory;
import io.dogear.messaging.transport.shm.ShmTransport;
import io.dogear.store.RankDraft;
import io.dogear.store.RankReceipt;
import io.dogear.store.part.MemoryParts;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartWriter;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One real agent with its threads, and an error planted in each step of a checkpoint. */
class CheckpointAgentTest implements CheckpointListener, CutParticipant, RankDraft {
  @TempDir Path scratch;
  private final List<String> told = new CopyOnWriteArrayList<>();
  private final AtomicReference<String> failingStep = new AtomicReference<>("");
  private final Semaphore disk = new Semaphore(1);
  private final long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
  private volatile Error error = new OutOfMemoryError("Java heap space");
  private SharedMemory memory;
  private Rank rank;
  private CheckpointAgent agent;

  @BeforeEach
  void start() {
    memory = SharedMemory.create(1);
    Transport real = new ShmTransport(memory.locator(), 0, 1);
    Transport faulty =
        (Transport)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Transport.class},
                (_, method, arguments) -> {
                  if (method.getName().equals("poll")) {
                    step(Thread.currentThread().getName());
                  }
                  return method.invoke(real, arguments);
                });
    rank = new Rank(faulty);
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
  }

  @AfterEach
  void stop() {
    agent.close();
    memory.close();
  }

  private void step(String name) {
    String failing = failingStep.get();
    if (failing.equals(name) && failingStep.compareAndSet(failing, "")) {
      throw error;
    }
  }

  private void callUntil(String news) {
    BooleanSupplier heard = () -> told.stream().anyMatch(line -> line.startsWith(news));
    rank.resume(
        new ConditionWait(
            "test",
            () -> {
              assertThat(System.nanoTime() - deadline).as("%s in %s", news, told).isNegative();
              return heard.getAsBoolean();
            }));
  }

  /** With a stop, the main thread stands still and leaves the drain to the helper. */
  @ParameterizedTest
  @ValueSource(strings = {"draft", "capture", "dogear-helper", "fsync", "seal"})
  void runningOutOfMemoryDeclinesAStopAndTheNextCheckpointWorks(String step) {
    failingStep.set(step);
    agent.request(1, true, 0);
    callUntil("declined 1");
    assertThat(told).anyMatch(line -> line.matches("declined 1 .*out of memory.*-J-Xmx"));

    agent.request(2, false, 0);
    callUntil("saved 2");
    assertThat(told).contains("ended 1").noneMatch(line -> line.startsWith("broken"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"capture", "fsync", "seal"})
  void anyOtherErrorOutsideTheEngineDeclinesToo(String step) {
    error = new AssertionError("planted");
    failingStep.set(step);
    agent.request(1, true, 0);
    callUntil("declined 1 saving it failed: java.lang.AssertionError: planted");
  }

  @Test
  void theDeathOfTheHelperIsReported() {
    error = new AssertionError("planted");
    failingStep.set("dogear-helper");
    agent.request(1, false, 0);
    callUntil("broken dogear-helper");
  }

  @Test
  void aStuckWriteHidesNoLaterPhaseAndPilesUpNoCopiesOfTheState() {
    disk.acquireUninterruptibly();
    for (long number = 1; number <= 2; number++) {
      agent.request(number, false, 0);
      callUntil("drained " + number);
    }
    agent.request(3, false, 0);
    callUntil("declined 3 it is still in the write phase");

    disk.release();
    callUntil("saved 2");
    agent.request(4, false, 0);
    callUntil("saved 4");
  }

  private RankDraft draft(long number) {
    step("draft");
    return this;
  }

  @Override
  public void save(long number, PartSink parts) {
    step("capture");
  }

  @Override
  public void fsync(long number) {
    disk.acquireUninterruptibly();
    disk.release();
    step("fsync");
  }

  @Override
  public void ended(long number) {
    told.add("ended " + number);
  }

  @Override
  public PartWriter create(String name) {
    return new MemoryParts().create(name);
  }

  @Override
  public RankReceipt seal() {
    step("seal");
    return new RankReceipt(0, 0, 0, 0, 0);
  }

  @Override
  public void discard() {}

  @Override
  public void ask(String name, long after) {}

  @Override
  public void cut(long number) {}

  @Override
  public void drained(long number) {
    told.add("drained " + number);
  }

  @Override
  public void saved(long number, RankReceipt receipt, CutReport report) {
    told.add("saved " + number);
  }

  @Override
  public void declined(long number, DeclineReason reason) {
    told.add("declined " + number + " " + reason.text());
  }

  @Override
  public void broken(Thread thread, Throwable cause) {
    told.add("broken " + thread.getName());
  }
}
