package io.dogear.recovery.rank;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.file.WriteFence;
import io.dogear.base.thread.AgentThread;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.ckpt.cut.CheckpointAgent;
import io.dogear.ckpt.cut.CutParticipant;
import io.dogear.ckpt.cut.CutReport;
import io.dogear.ckpt.cut.DeclineReason;
import io.dogear.ckpt.runtime.CallInterceptor;
import io.dogear.ckpt.runtime.RankSupervision;
import io.dogear.ckpt.runtime.RankSupervision.Phase;
import io.dogear.ckpt.runtime.RestartSource;
import io.dogear.files.output.RankOutput;
import io.dogear.image.environment.StandardInput;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.transport.Mailboxes;
import io.dogear.messaging.transport.Transport;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.LocalSpec;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.control.TraceEvent;
import io.dogear.recovery.input.RankInput;
import io.dogear.store.Checkpoint;
import io.dogear.store.CheckpointNames;
import io.dogear.store.RankReceipt;
import io.dogear.store.disk.LocalFiles;
import io.dogear.store.part.PartSink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A rank's end of the control files: the supervisor, as the rank's runtime sees it. */
final class SupervisorLink implements RankSupervision {
  /**
   * Up to this many ranks on one host need no relay, whose waits would be a large part of their
   * checkpoints.
   */
  private static final int SMALL_JOB_RANKS = 8;

  private final RankArguments arguments;
  private final AttemptSpec attempt;
  private final DirectRoute direct;
  private final LeaseWatchdog watchdog;
  private final LeaseFence fence;
  private final Reporter reporter;
  private final RankExit exit;
  private volatile int ranksPerReader = 1;
  private volatile @Nullable OrderReader orders;
  private volatile @Nullable TestInterceptor interceptor;
  private volatile @Nullable RankDisks disks;

  SupervisorLink(RankArguments arguments, AttemptSpec attempt) {
    this.arguments = arguments;
    this.attempt = attempt;
    this.watchdog = new LeaseWatchdog(arguments, attempt.lease());
    this.direct = new DirectRoute(arguments.files(), arguments.rank());
    this.fence = new LeaseFence(attempt.lease(), this::isSharedBetweenHosts, this::renewLease);
    this.reporter = new Reporter(direct, watchdog, fence, beatNanos());
    this.exit = new RankExit(reporter, attempt.output() != null);
  }

  /** Whether the job may go on elsewhere while this host is paused. */
  private boolean isSharedBetweenHosts() {
    try {
      return arguments.isOnCluster() || !LocalFiles.INSTANCE.isLocal(attempt.job().directory());
    } catch (IOException e) {
      return true;
    }
  }

  private void renewLease() {
    reporter.renew();
  }

  @Override
  public WriteFence writeFence() {
    return fence;
  }

  private long beatNanos() {
    return attempt.lease().rankBeatNanos(attempt.ranks());
  }

  @Override
  public void start(ServiceThreads threads) {
    exit.takeOverSignals(arguments.termStops());
    threads.agentThread("lease").start(watchdog);
    reporter.startBeating(threads.agentThread("heartbeat"));
    HeapShareKeeper.start(threads);
  }

  @Override
  public Transport connect(ServiceThreads threads) {
    LocalSpec local = attempt.local();
    RankDisks own = local == null ? null : new RankDisks(arguments, attempt, local);
    Transport transport = arguments.connect(attempt, reporter, exit, threads);
    reporter.connected(routeBeside(transport, threads));
    if (own != null) {
      own.meet(transport, threads);
      disks = own;
    }
    return transport;
  }

  @Override
  public Checkpoint reach(Checkpoint resumed) {
    RankDisks own = disks;
    return own == null ? resumed : own.reach(resumed);
  }

  private ControlRoute routeBeside(Transport transport, ServiceThreads threads) {
    boolean small = transport.localRanks() == attempt.ranks() && attempt.ranks() <= SMALL_JOB_RANKS;
    Mailboxes mailboxes = small ? null : transport.mailboxes();
    if (mailboxes == null) {
      return direct;
    }
    ranksPerReader = mailboxes.ranks();
    HostMail mail = new HostMail(mailboxes);
    if (mailboxes.ownerOf(HostMail.RELAY) != arguments.rank()) {
      long patienceNanos = attempt.lease().relayPatienceNanos(attempt.ranks());
      return new RelayedRoute(direct, mail, patienceNanos, System::nanoTime);
    }
    HostRelay relay = new HostRelay(direct, mail, reporter::sendSoon);
    threads.agentThread("relay").start(relay);
    return relay;
  }

  @Override
  public CutParticipant connectStreams(
      StandardInput in, @Nullable RestartSource restart, ServiceThreads threads) {
    RankInput input = null;
    if (arguments.rank() == 0) {
      input =
          new RankInput(
              in,
              arguments.files(),
              attempt.program().arguments(),
              refusal -> exit.couldNotStart(refusal, true),
              threads);
      if (restart != null && restart.isImage()) {
        input.resume(restart.share());
      } else if (restart != null) {
        input.resumeDeclared(restart.share());
      }
    }
    Path output = attempt.output();
    return new Streams(
        exit, input, output == null ? null : new RankOutput(output, arguments.rank()));
  }

  @Override
  public @Nullable CallInterceptor interceptor(Rank rank) {
    if (System.getProperty(TraceEvent.DIRECTORY) != null || !attempt.script().isEmpty()) {
      interceptor = new TestInterceptor(rank, attempt.script(), reporter, this::ask);
    }
    return interceptor;
  }

  @Override
  public void serve(CheckpointAgent agent, ServiceThreads threads) {
    AgentThread thread = threads.agentThread("orders");
    int readers = attempt.ranks() / ranksPerReader;
    OrderReader reader =
        new OrderReader(reporter.route(), arguments.rank(), readers, agent, thread);
    orders = reader;
    TestInterceptor test = interceptor;
    if (test != null) {
      test.start(agent, threads);
    }
    thread.start(reader);
  }

  @Override
  public void enter(Phase phase) {
    reporter.sendSurely(report -> report.phase(phase));
    if (phase == Phase.RUNNING) {
      reporter.programRuns();
    }
  }

  @Override
  public void ask(@Nullable String name, long after) {
    String checked = name == null ? null : CheckpointNames.check(name);
    ask(new RankReport.Ask(checked, after, CurrentRank.current().calls()));
  }

  private void ask(RankReport.Ask ask) {
    reporter.send(report -> report.ask(ask));
    Objects.requireNonNull(orders).expectOrders();
  }

  @Override
  public void obstructed(long number, CheckpointDeclinedException obstacle) {
    TestInterceptor test = interceptor;
    if (test != null) {
      test.obstructed(number, obstacle);
    }
  }

  @Override
  public void cut(long number) {
    reporter.sendSoon(report -> report.cut(number));
    RankDisks own = disks;
    if (own != null) {
      own.cut(number);
    }
  }

  @Override
  public void drained(long number) {
    reporter.sendSoon(report -> report.drained(number));
  }

  @Override
  public void saved(long number, RankReceipt receipt, CutReport cut) {
    reporter.send(report -> report.saved(number, new RankReport.Share(receipt, cut)));
    RankDisks own = disks;
    if (own != null) {
      own.saved();
    }
  }

  @Override
  public void declined(long number, DeclineReason reason) {
    reporter.send(report -> report.declined(number, reason));
  }

  @Override
  public void broken(Thread thread, Throwable cause) {
    try {
      reporter.fail(
          RankReport.Cause.ACCIDENT,
          1,
          "lost Dogear's thread '" + thread.getName() + "' to " + cause);
    } finally {
      LeaseWatchdog.halt();
    }
  }

  @Override
  public void abort(int code, String reason) {
    exit.abort(code, reason);
  }

  @Override
  public void couldNotStart(Throwable failure, boolean restoring) {
    exit.couldNotStart(failure, restoring);
  }

  @Override
  public void programThrew(Throwable thrown, boolean resumedImage) {
    exit.threw(thrown, resumedImage);
  }

  /** Marks how far standard input, output and error have come at a cut. */
  private record Streams(RankExit exit, @Nullable RankInput input, @Nullable RankOutput output)
      implements CutParticipant {
    @Override
    public void save(long checkpoint, PartSink parts) throws IOException {
      exit.flushOutput();
      if (input != null) {
        input.mark(parts);
      }
      if (output != null) {
        output.mark(parts);
      }
    }

    @Override
    public void fsync(long checkpoint) throws IOException {
      if (output != null) {
        output.fsync();
      }
    }
  }
}
