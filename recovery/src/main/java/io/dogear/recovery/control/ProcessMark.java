package io.dogear.recovery.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A number by which all processes that descend from an attempt's ranks can be found.
 *
 * <p>A rank carries {@code first} plus its rank as its soft limit on file locks, which Linux has
 * not enforced since version 2.4. Every descendant inherits the limit, and keeps it when it loses
 * its parent, starts a session of its own or clears its environment.
 */
public record ProcessMark(long first, int ranks) {
  private static final String LIMIT = "Max file locks";

  /** Far above any limit that somebody means as one. */
  private static final long LOWEST = 1L << 40;

  private static final long HIGHEST = 1L << 62;

  /** Draws an attempt's mark, and stores it for a supervisor that takes the job over. */
  public static ProcessMark create(AttemptFiles files, int ranks) throws IOException {
    long first = ThreadLocalRandom.current().nextLong(LOWEST, HIGHEST);
    fileOf(files).create(JsonObject.builder().value("first", first).value("ranks", ranks).done());
    return new ProcessMark(first, ranks);
  }

  /** Ends what an attempt has left running on this host. */
  public static void endProcessesOf(AttemptFiles files) {
    JsonObject json = fileOf(files).read();
    if (json != null) {
      new ProcessMark(json.getLong("first"), json.getInt("ranks")).endProcesses();
    }
  }

  private static ControlFile fileOf(AttemptFiles files) {
    return new ControlFile(files.directory().resolve("process-mark"));
  }

  /** The words to put before a rank's command to mark it. None if this host does not allow that. */
  public List<String> commandPrefix(int rank) {
    String[] own = limitsOf(ProcessId.current().pid());
    for (String program : List.of("/usr/bin/prlimit", "/bin/prlimit")) {
      if (own != null && own[1].equals("unlimited") && Files.isExecutable(Path.of(program))) {
        return List.of(program, "--locks=" + (first + rank) + ":", "--");
      }
    }
    return List.of();
  }

  /**
   * Kills the marked processes on this host and their descendants, and waits until they are gone.
   */
  public void endProcesses() {
    // A process may start another while the list is made, so look until no new one turns up.
    Set<ProcessId> seen = new HashSet<>();
    for (List<ProcessId> found = find(); seen.addAll(found); found = find()) {
      // If a shell outlived the command that it waits for, it would go on to its next one.
      found.forEach(ProcessId::sendKill);
      found.forEach(ProcessId::kill);
    }
  }

  /** Parents come before their children. */
  private List<ProcessId> find() {
    List<ProcessHandle> marked = ProcessHandle.allProcesses().filter(this::isOn).toList();
    Set<ProcessHandle> all = Set.copyOf(marked);
    List<ProcessId> found = new ArrayList<>();
    for (ProcessHandle process : marked) {
      if (process.parent().filter(all::contains).isEmpty()) {
        for (ProcessHandle each :
            Stream.concat(Stream.of(process), process.descendants()).toList()) {
          ProcessId id = ProcessId.of(each.pid());
          // The handle knows its process's start, so this notices a pid that was used again.
          if (id != null && each.isAlive() && !id.equals(ProcessId.current())) {
            found.add(id);
          }
        }
      }
    }
    return found;
  }

  private boolean isOn(ProcessHandle process) {
    String[] limits = limitsOf(process.pid());
    if (limits == null || limits[0].equals("unlimited")) {
      return false;
    }
    long rank = Long.parseUnsignedLong(limits[0]) - first;
    return rank >= 0 && rank < ranks;
  }

  /** A process's soft and hard limit on file locks, or null if it is gone. */
  private static String @Nullable [] limitsOf(long pid) {
    try {
      String table = new String(Files.readAllBytes(Path.of("/proc/" + pid + "/limits")), UTF_8);
      int row = table.indexOf(LIMIT);
      return row < 0 ? null : table.substring(row + LIMIT.length()).strip().split(" +", 3);
    } catch (IOException gone) {
      return null;
    }
  }
}
