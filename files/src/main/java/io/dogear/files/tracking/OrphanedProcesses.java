package io.dogear.files.tracking;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the processes that this rank's children have left running. The launcher gives each rank a
 * random soft limit on file locks, and all of the rank's descendants inherit that mark.
 */
final class OrphanedProcesses {
  private static final String LIMIT = "Max file locks";

  /** Marks start at 2^40, so a shorter limit is one that somebody means as a limit. */
  private static final String MARK = "\\d{13,}";

  private OrphanedProcesses() {}

  /** Names one such process by its id and its program. Null if there is none, or no mark. */
  static @Nullable String describeAny() {
    long self = ProcessHandle.current().pid();
    String mark = limitOf(self);
    if (!mark.matches(MARK)) {
      return null;
    }
    List<ProcessHandle> marked =
        ProcessHandle.allProcesses()
            .filter(process -> process.pid() != self && limitOf(process.pid()).equals(mark))
            .toList();
    for (ProcessHandle process : marked) {
      // A process that has ended, and that nobody has reaped, has no command line.
      String program = read(process.pid(), "cmdline").split("\0", 2)[0];
      if (!program.isEmpty() && !isAncestor(process)) {
        return "process %d (%s)".formatted(process.pid(), program);
      }
    }
    return null;
  }

  /** A launcher's shell may carry the mark too. */
  private static boolean isAncestor(ProcessHandle process) {
    ProcessHandle next = ProcessHandle.current();
    while (next != null && !next.equals(process)) {
      next = next.parent().orElse(null);
    }
    return next != null;
  }

  private static String limitOf(long pid) {
    String table = read(pid, "limits");
    int row = table.indexOf(LIMIT);
    return row < 0 ? "" : table.substring(row + LIMIT.length()).strip().split(" ", 2)[0];
  }

  private static String read(long pid, String file) {
    try {
      return new String(Files.readAllBytes(Path.of("/proc/" + pid, file)), UTF_8);
    } catch (IOException gone) {
      return "";
    }
  }
}
