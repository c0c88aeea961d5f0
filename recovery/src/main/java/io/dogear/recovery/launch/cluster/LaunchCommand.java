package io.dogear.recovery.launch.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A launcher with the site's own options. They are passed on as they are until a host is lost, and
 * from then on without those that place ranks.
 */
public final class LaunchCommand {
  private static final Set<String> COUNTS = Set.of("n", "np", "ntasks");
  private static final Set<String> HOST_LISTS = Set.of("H", "host", "hosts");
  private static final Set<String> HOST_FILES = Set.of("f", "hostfile", "machinefile", "machine");
  private static final Set<String> MAPPINGS =
      Set.of("N", "npernode", "ppn", "perhost", "grr", "map-by", "rankfile", "rf");

  /** The settings of Open MPI and Hydra, whose two words may look like anything. */
  private static final Set<String> PAIRS =
      Set.of("mca", "gmca", "prtemca", "pmixmca", "env", "genv");

  final LauncherKind kind;
  private final String program;
  private final List<String> options;

  LaunchCommand(LauncherKind kind, List<String> words) {
    this.kind = kind;
    this.program = words.getFirst();
    this.options = List.copyOf(words.subList(1, words.size()));
    List<String> _ =
        without(
            COUNTS,
            (name, _) -> {
              throw new IllegalArgumentException(
                  "give the number of ranks to dogear with -n, and not as the launcher's -" + name);
            });
  }

  /**
   * Reads a command as the user typed it.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static LaunchCommand parse(String text) {
    List<String> words = ShellWords.split(text);
    if (words.isEmpty()) {
      throw new IllegalArgumentException("the launcher's command is empty");
    }
    return new LaunchCommand(LauncherKind.of(words.getFirst()), words);
  }

  /** The same command, with these variables sure to reach all hosts. Only Open MPI must be told. */
  public LaunchCommand exporting(List<String> variables) {
    List<String> words = new ArrayList<>(List.of(program));
    words.addAll(options);
    if (kind == LauncherKind.OPEN_MPI) {
      variables.forEach(name -> words.addAll(List.of("-x", name)));
    }
    return new LaunchCommand(kind, words);
  }

  /**
   * The same command, told to spread the ranks over a batch job's hosts, unless it names hosts of
   * its own. Left alone, an mpirun fills the first host first, and may not even know of the others.
   */
  LaunchCommand onHosts(List<HostSlots> hosts, int ranks) {
    boolean mapped = hasOption(MAPPINGS);
    if (hosts.size() < 2
        || hasOption(HOST_LISTS)
        || hasOption(HOST_FILES)
        || (mapped && kind.takesBareHosts())
        || (kind == LauncherKind.FLUX
            && options.stream().anyMatch(o -> o.matches("(-N|--nodes).*")))) {
      return this;
    }
    // The user's own mapping needs to know of all slots.
    List<HostSlots> slots = mapped ? hosts : HostSlots.deal(ranks, hosts);
    return with(kind.spreadOver(slots, ranks > HostSlots.total(hosts)));
  }

  /** Whether the scheduler itself starts the ranks, and so sends them its signals. */
  public boolean startsSchedulerTasks() {
    return kind.isSchedulers();
  }

  /** The same command with further options. */
  LaunchCommand with(List<String> more) {
    return new LaunchCommand(
        kind, Stream.of(List.of(program), options, more).flatMap(List::stream).toList());
  }

  /** Whether the user has given an option with one of these names. */
  boolean hasOption(Set<String> names) {
    return without(names, (_, _) -> {}).size() < options.size();
  }

  /**
   * The same command, able to start ranks on an MPI library. Only srun must be told of that.
   *
   * @param library the user's choice, or ""
   */
  LaunchCommand forLibrary(String library, Map<String, String> environment) {
    boolean chosen = environment.containsKey("SLURM_MPI_TYPE") || hasOption(Set.of("mpi"));
    String plugin =
        kind == LauncherKind.SRUN && !chosen ? SrunPlugin.choose(library, environment) : null;
    return plugin == null ? this : with(List.of("--mpi=" + plugin));
  }

  /** The hosts that an mpirun's options name. */
  List<String> namedHosts() throws IOException {
    List<String> entries = new ArrayList<>();
    List<String> files = new ArrayList<>();
    if (!kind.isSchedulers()) {
      List<String> _ =
          without(HOST_LISTS, (_, list) -> entries.addAll(List.of(list.split(",", -1))));
      List<String> _ = without(HOST_FILES, (_, file) -> files.add(file));
    }
    for (String file : files) {
      entries.addAll(Files.readAllLines(Path.of(file)));
    }
    Set<String> hosts = new LinkedHashSet<>();
    entries.forEach(
        entry -> hosts.add(entry.replace("\uFEFF", "").strip().replaceFirst("[\\s:#].*", "")));
    hosts.remove("");
    return List.copyOf(hosts);
  }

  /**
   * The command that runs a program.
   *
   * @param hosts where, or null to leave that to the user's options
   */
  List<String> running(List<String> task, int ranks, @Nullable List<String> hosts) {
    List<String> command = new ArrayList<>(List.of(program));
    // Of two options, srun and flux take the later, while an mpirun refuses both.
    if (hosts == null || kind.isSchedulers()) {
      command.addAll(options);
    } else {
      Set<String> placing = new LinkedHashSet<>(HOST_LISTS);
      placing.addAll(HOST_FILES);
      placing.addAll(MAPPINGS);
      placing.addAll(List.of("bind-to", "cpu-bind"));
      command.addAll(without(placing, (_, _) -> {}));
      command.removeIf(word -> word.matches("--?(oversubscribe|nooversubscribe)"));
    }
    if (hosts != null) {
      command.addAll(kind.placeOn(hosts, ranks));
    }
    if (kind == LauncherKind.INTEL && command.contains("-ppn")) {
      // Or else, in a batch job, the scheduler's count for each host would replace -ppn.
      command.addAll(0, List.of("env", "I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=off"));
    }
    command.addAll(kind.supervised());
    command.addAll(List.of("-n", Integer.toString(ranks)));
    command.addAll(task);
    return command;
  }

  /** The options less those with these names and their values, which go to {@code taken}. */
  private List<String> without(Set<String> names, BiConsumer<String, String> taken) {
    List<String> kept = new ArrayList<>();
    int at = 0;
    while (at < options.size()) {
      String word = options.get(at);
      String[] parts = word.replaceFirst("^--?", "").split("=", 2);
      String name = word.startsWith("-") ? parts[0] : "";
      // Cray's --env takes one word, NAME=VALUE.
      boolean pair = PAIRS.contains(name) && kind != LauncherKind.PALS;
      int values = pair ? 2 : names.contains(name) ? 1 : 0;
      int end = Math.min(options.size(), at + 1 + (parts.length == 2 ? 0 : values));
      if (names.contains(name)) {
        taken.accept(name, parts.length == 2 ? parts[1] : options.get(end - 1));
      } else {
        kept.addAll(options.subList(at, end));
      }
      at = end;
    }
    return kept;
  }

  @Override
  public String toString() {
    return program;
  }
}
