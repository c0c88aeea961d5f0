package io.dogear.recovery.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import io.dogear.base.host.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Names a process so that no other is mistaken for it, on any host and after any reboot.
 *
 * @param kernel the {@link Host#processSpace} in which {@code pid} has its meaning
 * @param startTicks when it started, in the kernel's ticks since that boot
 */
public record ProcessId(String host, String kernel, long pid, long startTicks) {
  private static final int STATE = 0;
  private static final int PARENT = 1;
  private static final int START_TICKS = 19;
  private static final int TICK_MILLIS = 10;
  private static final ProcessId CURRENT = identify();

  public static ProcessId current() {
    return CURRENT;
  }

  /** The process with this pid on this host, or null if there is none. */
  static @Nullable ProcessId of(long pid) {
    String[] stat = stat(Long.toString(pid));
    return stat == null
        ? null
        : new ProcessId(CURRENT.host, CURRENT.kernel, pid, Long.parseLong(stat[START_TICKS]));
  }

  /** Whether this process is known to have lost the parent with this pid. */
  public static boolean isOrphanOf(long parent) {
    String[] stat = stat("self");
    return stat != null && Long.parseLong(stat[PARENT]) != parent;
  }

  /** How long ago this process began, as the script that became this JVM. */
  public static Duration currentAge() throws IOException {
    double uptimeSeconds = Double.parseDouble(read("/proc/uptime").split(" ", -1)[0]);
    return Duration.ofMillis(
        Math.max(0, (long) (uptimeSeconds * 1000) - CURRENT.startTicks * TICK_MILLIS));
  }

  /** Whether a signal has stopped a process on this host. One that a debugger holds is not. */
  public static boolean isStopped(long pid) {
    String[] stat = stat(Long.toString(pid));
    return stat != null && stat[STATE].equals("T");
  }

  /** Whether this host can tell if the process lives. */
  public boolean isHere() {
    return kernel.equals(CURRENT.kernel);
  }

  /** Whether the process lives, on this host. */
  public boolean isAlive() {
    String[] stat = isHere() ? stat(Long.toString(pid)) : null;
    return stat != null
        && !stat[STATE].equals("Z")
        && Long.parseLong(stat[START_TICKS]) == startTicks;
  }

  /** Kills the process if it lives on this host, and waits until it is gone. */
  public void kill() {
    if (sendKill()) {
      while (isAlive()) {
        LockSupport.parkNanos(2_000_000);
      }
    }
  }

  /** Sends SIGKILL if the process lives on this host, and says whether that was done. */
  boolean sendKill() {
    return isAlive() && ProcessHandle.of(pid).map(ProcessHandle::destroyForcibly).orElse(false);
  }

  private static ProcessId identify() {
    Host host = Host.current();
    long startTicks = Long.parseLong(Objects.requireNonNull(stat("self"))[START_TICKS]);
    return new ProcessId(
        host.name(), host.processSpace(), ProcessHandle.current().pid(), startTicks);
  }

  /** The fields after the command's name, which may itself hold spaces and brackets. */
  private static String @Nullable [] stat(String process) {
    try {
      String line = read("/proc/" + process + "/stat");
      return line.substring(line.lastIndexOf(')') + 2).split(" ", -1);
    } catch (IOException gone) {
      return null;
    }
  }

  private static String read(String file) throws IOException {
    return new String(Files.readAllBytes(Path.of(file)), UTF_8).strip();
  }

  JsonObject toJson() {
    return JsonObject.builder()
        .value("host", host)
        .value("kernel", kernel)
        .value("pid", pid)
        .value("startTicks", startTicks)
        .done();
  }

  static ProcessId fromJson(JsonObject json) {
    return new ProcessId(
        json.getString("host"),
        json.getString("kernel"),
        json.getLong("pid"),
        json.getLong("startTicks"));
  }
}
