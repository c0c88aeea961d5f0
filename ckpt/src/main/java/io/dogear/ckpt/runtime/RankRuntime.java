package io.dogear.ckpt.runtime;

import io.dogear.base.thread.AgentThread;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.ckpt.activity.ActivitySampler;
import io.dogear.ckpt.clock.RankClocks;
import io.dogear.ckpt.crac.CracResources;
import io.dogear.ckpt.cut.CheckpointAgent;
import io.dogear.ckpt.cut.CutParticipant;
import io.dogear.ckpt.cut.ShareWriter;
import io.dogear.ckpt.declared.rank.DeclaredRank;
import io.dogear.ckpt.log.MessageLog;
import io.dogear.files.tracking.JournalledFileAccess;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.JvmImage;
import io.dogear.image.environment.JvmEnvironment;
import io.dogear.image.jdk.agent.JavaAgents;
import io.dogear.image.jdk.agent.ToolFiles;
import io.dogear.image.jdk.threads.LauncherThread;
import io.dogear.image.jdk.threads.ThreadRoster;
import io.dogear.image.loader.Program;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.Placement;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.call.RankHost;
import io.dogear.messaging.call.SafepointHandler;
import io.dogear.messaging.transport.Transport;
import io.dogear.store.ParallelParts;
import io.dogear.store.RankStore;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Everything that Dogear adds to one rank's JVM. The constructor builds the whole rank, and loads
 * its checkpoint if it has one.
 *
 * <p>The runtime owns the rank's threads through one {@link ServiceThreads}. If such a thread dies,
 * the rank reports the cause and halts, and the supervisor restarts the job.
 *
 * <p>The static APIs of MPI, declared state and {@code org.crac} all find the runtime through
 * {@link CurrentRank}, which is the only global that is installed.
 */
public final class RankRuntime implements RankHost, RankClocks.Owner {
  private final RankSpec spec;
  private final PlacementParticipant placement;
  private final RankSupervision supervision;
  private final Transport transport;
  private final Rank rank;
  private final CracResources crac = new CracResources();
  private final ImageParticipant image;
  private final DeclaredParticipant declared;
  private final @Nullable CallInterceptor interceptor;
  private final RankClocks clocks;
  private final CheckpointAgent agent;
  private final ThreadRoster roster;

  private RankRuntime(
      RankSpec spec,
      RankSupervision supervision,
      ServiceThreads threads,
      @Nullable RestartSource opened) {
    this.spec = spec;
    this.supervision = supervision;
    transport = supervision.connect(threads);
    RestartSource restart = opened == null ? null : opened.through(supervision, spec.rank());
    rank = new Rank(transport);
    placement = new PlacementParticipant(rank.engine(), transport, restart);
    // The MPI objects in an image look for their rank as they are loaded.
    CurrentRank.install(rank, this);
    interceptor = supervision.interceptor(rank);

    Program program = spec.program().get();
    JavaAgents.install(program.loader());
    Consumer<RuntimeException> giveUp = failure -> supervision.couldNotStart(failure, true);
    program.loader().resources().written().shareThrough(spec.writtenResources().toFile());
    ProgramFiles files =
        new ProgramFiles(
            spec.fileJournals(),
            spec.rank(),
            transport.size(),
            transport.localRanks() < transport.size(),
            supervision.writeFence(),
            program.loader().resources(),
            giveUp::accept);
    new JournalledFileAccess(files).install();
    JvmEnvironment environment = new JvmEnvironment(files, crac, MpiProgramHost.INSTANCE);
    int cores = transport.cores();
    PartSource savedImage =
        restart != null && restart.isImage()
            ? new ParallelParts(restart.share(), threads, cores)
            : null;
    image = new ImageParticipant(rank, program, environment, savedImage);
    roster = environment.roster();
    if (savedImage != null) {
      MessageLog.read(savedImage, spec.scratch(), rank.engine()::replay);
    }
    declared = new DeclaredParticipant(rank, program.loader(), environment, files, placement);

    List<CutParticipant> participants = new ArrayList<>();
    if (interceptor != null) {
      participants.add(interceptor);
    }
    // The streams are flushed first, or an image would hold buffered output that is also marked.
    participants.add(supervision.connectStreams(environment.standardInput(), restart, threads));
    participants.add(new ProgramParticipant());
    participants.add(new FilesParticipant(files));
    participants.add(new ToolsParticipant(new ToolFiles(spec.rank())));
    clocks = new RankClocks(rank, spec.clock(), restart == null ? null : restart.share());
    participants.add(clocks);
    participants.add(placement);
    RankStore store =
        new RankStore(spec.drafts(), spec.rank(), transport.localRanks(), threads, cores);
    participants.add(new StoreWarmUp(store));

    ShareWriter shares =
        new ShareWriter(
            participants,
            store::draft,
            () -> new MessageLog(spec.scratch(), threads),
            threads.executor("writer"));
    AgentThread helper = threads.agentThread("helper");
    agent = new CheckpointAgent(rank, shares, supervision, System::nanoTime, helper::wake);
    rank.setSafepointHandler(this::atSafepoint);
    if (restart != null && savedImage == null) {
      declared.resume(
          restart.checkpoint().partsByRank(threads, cores), agent, spec.scratch(), giveUp);
    }
    placement.followMove();
    // A test must be able to hold a message back before the helper moves any.
    supervision.serve(agent, threads);
    helper.start(agent);
    rank.allowThreads(threads);
  }

  /**
   * Starts or resumes the program. An image is resumed on a new thread. This returns as the
   * program's main thread ends.
   */
  public static void launch(RankSpec spec, RankSupervision supervision) {
    ServiceThreads threads = new ServiceThreads(supervision::broken);
    supervision.start(threads);
    Path checkpoint = spec.checkpoint();
    // Whoever fences this rank must know of it before it meets the other ranks.
    supervision.enter(
        checkpoint == null ? RankSupervision.Phase.LAUNCHED : RankSupervision.Phase.RESTORING);
    RestartSource restart;
    try {
      restart = checkpoint == null ? null : RestartSource.open(checkpoint, spec.rank());
      if (restart != null && restart.isImage()) {
        // Frames that are entered again are interpreted, and so larger than they were.
        long stackBytes = JvmImage.stackBytes(restart.share());
        LauncherThread.runMain(() -> run(spec, supervision, threads, restart), stackBytes);
        return;
      }
    } catch (RuntimeException e) {
      supervision.couldNotStart(e, true);
      return;
    }
    run(spec, supervision, threads, restart);
  }

  private static void run(
      RankSpec spec,
      RankSupervision supervision,
      ServiceThreads threads,
      @Nullable RestartSource restart) {
    RankRuntime runtime;
    try {
      runtime = new RankRuntime(spec, supervision, threads, restart);
    } catch (RuntimeException | Error e) {
      supervision.couldNotStart(e, restart != null);
      return;
    }
    supervision.enter(RankSupervision.Phase.RUNNING);
    try {
      runtime.image.runProgram(failure -> supervision.couldNotStart(failure, true));
    } catch (Throwable thrown) {
      supervision.programThrew(thrown, restart != null && restart.isImage());
    }
  }

  private SafepointHandler.Next atSafepoint(Call call) {
    image.stopIfAsked(call);
    return interceptor == null ? agent.atSafepoint(call) : interceptor.atSafepoint(call, agent);
  }

  /** The runtime of this JVM, or null if {@code dogear run} did not start the JVM. */
  public static @Nullable RankRuntime current() {
    return CurrentRank.installed() != null && CurrentRank.host() instanceof RankRuntime runtime
        ? runtime
        : null;
  }

  /** The program's {@code org.crac} resources. */
  public CracResources crac() {
    return crac;
  }

  /** The agent that takes this rank's checkpoints. */
  public CheckpointAgent agent() {
    return agent;
  }

  /** A new sampler of what this rank's threads do. Ask only once the rank is running. */
  public ActivitySampler newActivitySampler() {
    return new ActivitySampler(rank, agent, roster);
  }

  /** This rank's declared state. The first call declares the job. */
  public DeclaredRank declare() {
    return declared.open(agent);
  }

  @Override
  public RankClocks clocks() {
    return clocks;
  }

  @Override
  public Placement placement() {
    return placement;
  }

  @Override
  public void abort(int code, String reason) {
    if (interceptor != null) {
      interceptor.finalizing(agent);
    }
    supervision.abort(code, reason);
  }

  @Override
  public List<String> launcherArguments() {
    return spec.launcherArguments();
  }

  @Override
  public void finalized() {
    if (interceptor != null) {
      interceptor.finalizing(agent);
    }
    agent.close();
    rank.close();
    transport.close();
    declared.requireTakenUp();
    supervision.enter(RankSupervision.Phase.FINALIZED);
  }

  /** The program's own state: what it has declared if the job is declared, or else its image. */
  private final class ProgramParticipant implements CutParticipant {
    /** The job may become declared while a cut waits for the other threads. */
    private CutParticipant prepared = image;

    private CutParticipant current() {
      return agent.isDeclared() ? declared : image;
    }

    @Override
    public boolean isSavableOutsideCalls() {
      return image.isSavableOutsideCalls();
    }

    @Override
    public void ended(long checkpoint) {
      image.ended(checkpoint);
    }

    @Override
    public void warmUp() {
      current().warmUp();
    }

    @Override
    public void prepare(long checkpoint, @Nullable Call call) {
      prepared = current();
      prepared.prepare(checkpoint, call);
    }

    @Override
    public void save(long checkpoint, PartSink parts) throws IOException {
      prepared.save(checkpoint, parts);
    }

    @Override
    public void release(boolean standsStill) {
      prepared.release(standsStill);
    }

    @Override
    public void fsync(long checkpoint) throws IOException {
      current().fsync(checkpoint);
    }
  }

  private record FilesParticipant(ProgramFiles files) implements CutParticipant {
    @Override
    public void fsync(long checkpoint) {
      files.fsync(checkpoint);
    }

    @Override
    public void ended(long checkpoint) {
      files.ended(checkpoint);
    }
  }

  /** Writes the files of the JVM's tools before a checkpoint at which the job stops. */
  private static final class ToolsParticipant implements CutParticipant {
    private final ToolFiles tools;
    private volatile boolean stops;

    ToolsParticipant(ToolFiles tools) {
      this.tools = tools;
    }

    @Override
    public void release(boolean standsStill) {
      stops = standsStill;
    }

    @Override
    public void fsync(long checkpoint) {
      if (stops) {
        tools.flush(checkpoint);
      }
    }
  }

  private record StoreWarmUp(RankStore store) implements CutParticipant {
    @Override
    public void shortenPause() {
      store.prepare();
    }
  }
}
