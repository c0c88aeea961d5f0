package io.dogear.recovery.rank;

import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.clock.RankClocks;
import io.dogear.ckpt.crac.CracResources;
import io.dogear.ckpt.cut.Checkpointer;
import io.dogear.ckpt.declared.rank.Opening;
import io.dogear.ckpt.declared.saved.DeclaredCatalog;
import io.dogear.ckpt.log.MessageLog;
import io.dogear.ckpt.runtime.ImageSource;
import io.dogear.ckpt.runtime.MpiProgramHost;
import io.dogear.files.output.RankOutput;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.ClassHashes;
import io.dogear.image.JvmImage;
import io.dogear.image.environment.JvmEnvironment;
import io.dogear.image.jdk.hotspot.IdentityHashes;
import io.dogear.image.loader.Program;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.call.RankHost;
import io.dogear.messaging.transport.Transport;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.input.RankInput;
import io.dogear.store.Checkpoint;
import io.dogear.store.RankDraft;
import io.dogear.store.RankStore;
import io.dogear.store.part.PartSource;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The main class of a rank's JVM. It puts the rank together, then starts or resumes the program.
 */
public final class RankMain implements RankHost, RankClocks.Owner {
  private static final long SETTLE_POLL_NANOS = 1_000_000;
  private static final int READ_RETRIES = 8;
  private static final long FIRST_PAUSE_NANOS = 20_000_000;

  private final RankArguments placement;
  private final AttemptSpec assignment;
  private final Reporter reporter;
  private final SupervisorLink liaison;
  private final RankExit fate;
  private List<String> launcherArguments = List.of();
  private @Nullable Runnable disconnect;
  private volatile @Nullable RankClocks clocks;

  /** The checkpoint of declared state that the program is to take up, starting from its main. */
  private @Nullable Checkpoint declaredCheckpoint;

  private interface Body {
    void run() throws Throwable;
  }

  private RankMain(RankArguments placement, AttemptSpec assignment) {
    this.placement = placement;
    this.assignment = assignment;
    LeaseWatchdog lease = new LeaseWatchdog(placement, assignment.lease());
    this.reporter = new Reporter(placement.files().report(placement.rank()), lease);
    this.liaison = new SupervisorLink(placement, assignment, reporter);
    this.fate = new RankExit(reporter, assignment.output() != null);
    fate.watch(placement.termStops());
    lease.watch();
    liaison.start();
  }

  /** Runs the rank that these {@link RankArguments#toArguments} describe. */
  public static void main(String[] arguments) {
    IdentityHashes.pinCommonClasses();
    RankArguments placement = RankArguments.fromArguments(arguments);
    JsonObject assignment;
    try {
      adoptHashes(placement.files().hashes(placement.rank()).toFile());
      assignment = placement.files().assignment().read();
    } catch (UncheckedIOException e) {
      // Halting has the supervisor try again. An exit would count as the program's own failure.
      System.err.println("dogear: rank " + placement.rank() + " can't start: " + e.getMessage());
      assignment = null;
    }
    if (assignment == null) {
      LeaseWatchdog.halt();
    } else {
      new RankMain(placement, AttemptSpec.fromJson(assignment)).begin();
    }
  }

  /** A plain stream and a plain loop, since channels and lambdas take identity hashes. */
  private static void adoptHashes(File file) {
    for (int retry = 0; file.exists() || !Files.notExists(file.toPath()); retry++) {
      try (InputStream in = new FileInputStream(file)) {
        ClassHashes.adopt(in.readAllBytes());
        return;
      } catch (IOException e) {
        if (retry == READ_RETRIES) {
          throw new UncheckedIOException(e);
        }
        LockSupport.parkNanos(FIRST_PAUSE_NANOS << retry);
      }
    }
  }

  private void begin() {
    Path checkpoint = assignment.checkpoint();
    if (checkpoint == null) {
      // Whoever fences this rank must know of it before it meets the others.
      reporter.send();
      run(null);
      return;
    }
    reporter.enter(RankReport.Phase.RESTORING);
    try {
      Checkpoint saved = Checkpoint.open(checkpoint);
      PartSource parts = saved.parts(Math.min(placement.rank(), saved.ranks() - 1));
      if (DeclaredCatalog.isIn(parts)) {
        declaredCheckpoint = saved;
        run(null);
        return;
      }
      // Frames that are entered again are interpreted, and so larger than they were.
      new Thread(null, () -> run(parts), "main", JvmImage.stackBytes(parts)).start();
    } catch (RuntimeException e) {
      fate.couldNotStart(e, true);
    }
  }

  private void run(@Nullable PartSource saved) {
    Body program;
    try {
      program = assemble(saved);
    } catch (RuntimeException | Error e) {
      fate.couldNotStart(e, assignment.checkpoint() != null);
      return;
    }
    reporter.enter(RankReport.Phase.RUNNING);
    try {
      program.run();
    } catch (Throwable thrown) {
      fate.threw(thrown, saved != null);
    }
  }

  private Body assemble(@Nullable PartSource saved) {
    Transport transport = placement.connect(assignment, fate);
    Rank rank = new Rank(transport);
    reporter.follow(rank, liaison::expectOrders);
    CurrentRank.install(rank, this);
    CallTracer watcher = CallTracer.of(rank);
    Program program = locateProgram();
    ProgramFiles files =
        new ProgramFiles(
            assignment.job().fileJournals(),
            placement.rank(),
            assignment.ranks(),
            program.loader().resources(),
            refusal -> fate.couldNotStart(refusal, true));

    program
        .loader()
        .resources()
        .written()
        .shareThrough(
            assignment
                .job()
                .writtenResources()
                .resolve(Integer.toString(placement.rank()))
                .toFile());
    JvmEnvironment surroundings =
        new JvmEnvironment(files, CracResources.INSTANCE, MpiProgramHost.INSTANCE);
    RankInput input =
        placement.rank() != 0
            ? null
            : new RankInput(
                surroundings.standardInput(),
                placement.files(),
                assignment.program().arguments(),
                refusal -> fate.couldNotStart(refusal, true));
    ImageSource image = new ImageSource(rank, program, surroundings, saved);
    if (saved != null) {
      MessageLog.read(saved, placement.scratch(), rank.engine()::replay);
    }
    if (input != null && saved != null) {
      input.resume(saved);
    } else if (input != null && declaredCheckpoint != null) {
      input.resumeDeclared(declaredCheckpoint.parts(0));
    }
    Path output = assignment.output();
    RankClocks rankClocks =
        new RankClocks(rank, assignment.clock(), saved != null ? saved : declaredShare());
    clocks = rankClocks;
    RankState state =
        new RankState(
            image,
            files,
            rankClocks,
            input,
            output == null ? null : new RankOutput(output, placement.rank()),
            fate::flushOutput);
    RankStore store = new RankStore(assignment.work(), placement.rank(), transport.localRanks());
    LongFunction<RankDraft> drafts = watcher == null ? store::draft : watcher.noting(store::draft);
    Checkpointer checkpointer =
        new Checkpointer(rank, state, drafts, placement.scratch(), reporter);
    if (watcher != null) {
      watcher.standBefore(checkpointer, state::isInCheckpoint);
    }
    CracResources.INSTANCE.checkpointWith(checkpointer);
    DeclaredMode declared = new DeclaredMode(rank, checkpointer, state, files, surroundings);
    Opening.install(declared);
    if (declaredCheckpoint != null) {
      declared.resume(declaredCheckpoint, program.loader(), placement.scratch(), fate);
    }
    List<ScriptedCheckpoint> script = assignment.script();
    if (!script.isEmpty()) {
      checkpointer.cutAtCall(
          call -> ScriptedCheckpoint.find(script, placement.rank(), call) != null);
    }
    liaison.serve(
        checkpointer,
        () -> {
          if (declared.isOn()) {
            declared.prepare();
          } else {
            image.prepare();
          }
          store.prepare();
        });
    disconnect =
        () -> {
          if (!script.isEmpty()) {
            settle(rank, state);
          }
          checkpointer.close();
          rank.close();
          transport.close();
          declared.finalized();
        };
    return saved == null ? program::start : image::resume;
  }

  /** This rank's share of a declared checkpoint, or the last rank's in a job that has grown. */
  private @Nullable PartSource declaredShare() {
    return declaredCheckpoint == null
        ? null
        : declaredCheckpoint.parts(Math.min(placement.rank(), declaredCheckpoint.ranks() - 1));
  }

  /** The program, with the arguments that its original launcher would give it. */
  private Program locateProgram() {
    Program program = assignment.program().locate();
    System.setProperty("dogear.main", program.mainClassName());
    launcherArguments =
        assignment.convention().launcherArguments(placement.rank(), assignment.ranks());
    List<String> arguments = new ArrayList<>(launcherArguments);
    arguments.addAll(assignment.program().arguments());
    return program.withArguments(arguments);
  }

  /** A scripted checkpoint must not lose a race with the end of the job. */
  private static void settle(Rank rank, RankState state) {
    rank.enter();
    try {
      while (state.isInCheckpoint()) {
        rank.pause(SETTLE_POLL_NANOS);
      }
    } finally {
      rank.exit();
    }
  }

  @Override
  public void abort(int code, String reason) {
    fate.abort(code, reason);
  }

  @Override
  public List<String> launcherArguments() {
    return launcherArguments;
  }

  @Override
  public void finalized() {
    Objects.requireNonNull(disconnect).run();
    reporter.enter(RankReport.Phase.FINALIZED);
  }

  @Override
  public @Nullable RankClocks clocks() {
    return clocks;
  }
}
