package io.dogear.recovery.launch.cluster;

import static java.util.Objects.requireNonNull;

import com.grack.nanojson.JsonObject;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.settings.SupervisorEnvironment;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.DiskOrders;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.ProcessMark;
import io.dogear.recovery.input.JobInput;
import io.dogear.recovery.launch.Launcher;
import io.dogear.recovery.launch.RankJvm;
import io.dogear.recovery.launch.RankProcesses;
import io.dogear.recovery.rank.ClusterLink;
import io.dogear.store.Checkpoint;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Starts ranks through a native launcher, and after a failure on the hosts that still answer. */
public final class ClusterLauncher implements Launcher {
  /** The most ranks in a job. */
  public static final int MAX_RANKS = 16_384;

  /**
   * What the user has chosen.
   *
   * @param library the MPI library, or "" for the launcher's own
   * @param sharedMemory whether ranks on one host use rings
   * @param allocated the hosts of the batch job, if there is one
   */
  public record Site(
      LaunchCommand command, String library, boolean sharedMemory, List<HostSlots> allocated) {}

  private final Site site;
  private final LaunchCommand siteCommand;
  private final RankJvm jvm;
  private final Path scratch;
  private final JobInput input;
  private final EventJournal journal;

  /** The hosts that may be used, as far as they are known. */
  private List<String> hosts = List.of();

  /** The hosts that have been given up. */
  private final List<String> lostHosts = new ArrayList<>();

  /** Where ranks go once a host is lost. Until then, the user's options place the ranks. */
  private @Nullable List<String> placement;

  private boolean ranksHaveMet;
  private @Nullable RemoteRanks last;

  /** The supervisor's input is kept in this local directory, which the first launch makes. */
  public ClusterLauncher(Site site, RankJvm jvm, Path scratch, EventJournal journal) {
    this.site = site;
    this.siteCommand = site.command.forLibrary(site.library, System.getenv());
    this.jvm = jvm;
    this.scratch = scratch;
    this.input = new JobInput(scratch, false);
    this.journal = journal;
  }

  @Override
  public List<String> checkInput(Checkpoint checkpoint, boolean named) throws IOException {
    return input.check(checkpoint, named);
  }

  @Override
  public RankProcesses launch(AttemptSpec spec, AttemptFiles files, Runnable wake)
      throws IOException {
    if (last == null) {
      PrivateFiles.makeNewDirectory(scratch);
      hosts = configuredHosts();
    } else {
      dropLostHosts(last, files, spec.lease().length(), spec.local() != null);
    }
    LauncherKind kind = siteCommand.kind;
    int ranks = spec.ranks();
    PrivateFiles.create(files.environmentDigests());
    Files.write(files.environmentDigests(), SupervisorEnvironment.digests(System.getenv()));
    RankScript.JvmCommand java =
        new RankScript.JvmCommand(
            jvm.command(List.of(RankScript.SIZING), files),
            jvm::sizing,
            Math.ceilDiv(ranks, Math.max(1, hosts.size())));
    // An mpirun sends SIGTERM as it cleans up after a failure, which is no request to stop.
    ClusterLink.Route route = new ClusterLink.Route(site.sharedMemory, kind.isSchedulers());
    ProcessMark mark = ProcessMark.create(files, ranks);
    List<String> task =
        new RankScript(files).write(kind, java, route, site.library, spec.output(), mark);
    files.pulse().create(new JsonObject());
    // In a session of its own, the launcher misses the Ctrl-C that would have it kill the ranks
    // unsaved.
    List<String> command = new ArrayList<>(List.of("setsid"));
    SignalShield shield =
        kind == LauncherKind.SRUN ? SignalShield.NONE : SignalShield.create(files.directory());
    command.addAll(shield.around(running(task, ranks, placement)));
    ProcessBuilder launcher = configure(new ProcessBuilder(command).inheritIO());
    if (!site.allocated.isEmpty()) {
      shield.coverDaemons(launcher.environment());
    }
    Process process = input.start(launcher, files);
    var _ = process.onExit().thenRun(wake);
    last = new RemoteRanks(siteCommand, process, spec, files, mark, input, journal);
    return last;
  }

  @Override
  public void collectLocalFiles(ControlFile order, Checkpoint checkpoint, Duration timeout)
      throws IOException {
    Path directory = FileLayer.parent(order.file());
    List<String> known = knownHosts();
    if (known.isEmpty()) {
      known = requireNonNull(checkpoint.layout()).hosts();
    }
    List<String> answering =
        new HostProbe(this::onEach, directory, HostTasks.PATIENCE).answering(known);
    if (!answering.isEmpty()) {
      Path target = DiskOrders.Copy.fromJson(requireNonNull(order.read())).target();
      new HostTasks(this::onEach, directory, site.library)
          .collect(order.file(), target, answering, timeout);
    }
  }

  @Override
  public List<String> removeLocalFiles(Path root, Path directory) throws IOException {
    List<String> known = knownHosts();
    return known.isEmpty()
        ? List.of()
        : new HostTasks(this::onEach, directory, site.library).remove(root, known, lostHosts);
  }

  private List<String> knownHosts() throws IOException {
    return last == null ? configuredHosts() : hosts.isEmpty() ? last.hosts() : hosts;
  }

  private List<String> configuredHosts() throws IOException {
    List<String> named = siteCommand.namedHosts();
    return named.isEmpty()
        ? site.allocated.stream().map(HostSlots::name).distinct().toList()
        : named;
  }

  private List<String> running(List<String> task, int ranks, @Nullable List<String> some) {
    if (HeterogeneousStep.isNeeded(siteCommand, site.allocated)) {
      return new HeterogeneousStep(siteCommand, site.allocated).running(task, ranks, some);
    }
    LaunchCommand command = some == null ? siteCommand.onHosts(site.allocated, ranks) : siteCommand;
    return command.running(task, ranks, some);
  }

  private ProcessBuilder configure(ProcessBuilder builder) {
    Map<String, String> environment = builder.environment();
    // This process may be a task of some launcher itself.
    environment.keySet().removeIf(name -> name.matches("OMPI_COMM_WORLD_.*|PMI_RANK|PMI_SIZE"));
    siteCommand.kind.addDefaults(environment);
    if (!siteCommand.kind.isSchedulers()) {
      // An mpirun starts its daemons with srun, which must not wait for the listener's core.
      environment.computeIfAbsent(
          "SLURM_OVERLAP", _ -> environment.containsKey("SLURM_JOB_ID") ? "1" : null);
    }
    return builder;
  }

  private ProcessBuilder onEach(List<String> task, List<String> some) {
    return configure(SiteCommand.quiet(running(task, some.size(), some)));
  }

  /** Drops the hosts that no longer answer, and refuses to repeat a launch that can't work. */
  private void dropLostHosts(
      RemoteRanks ended, AttemptFiles files, Duration timeout, boolean keepsPlaces)
      throws IOException {
    ranksHaveMet |= ended.haveMet();
    // Outside an allocation, each srun is given nodes of its own.
    if (hosts.isEmpty() && !siteCommand.kind.isSchedulers()) {
      hosts = ended.hosts();
    }
    HostProbe probe = new HostProbe(this::onEach, files.directory(), timeout);
    List<String> reached = hosts.size() > 1 ? probe.answering(hosts) : hosts;
    boolean unexplained = reached.size() == hosts.size() && ended.mayHaveLostTouch();
    List<String> answering =
        unexplained && hosts.size() > 2 ? probe.linked(hosts, site.library) : reached;
    List<String> lost = hosts.stream().filter(host -> !answering.contains(host)).toList();
    if (!lost.isEmpty() && !answering.isEmpty()) {
      List<String> used =
          placement != null ? placement : ended.haveMet() ? ended.hosts() : List.of();
      placement = keepsPlaces ? HostPlacement.next(used, hosts, answering) : answering;
      hosts = answering;
      lostHosts.addAll(lost);
      journal.announce(
          "hosts-lost",
          "no answer from %s; going on with %s"
              .formatted(String.join(", ", lost), String.join(", ", placement)),
          Map.of("lost", lost, "hosts", placement));
    } else if (!ranksHaveMet) {
      throw new RestartRefusedException(
          siteCommand
              + " can't start the ranks. Check its options, that the MPI library is its own"
              + " (--mpi-library), and that every host sees Java, Dogear and the job directory");
    }
  }
}
