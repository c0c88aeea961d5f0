package io.dogear.base.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The host that a process runs on. Host names are never trusted to tell hosts apart, because
 * containers can share a name and a host keeps its name across a reboot.
 *
 * <p>Two processes are on the same host if they have the same {@link #bootId}. A container can hide
 * parts of that host from a process, so there are two narrower identities. Compare the widest one
 * that guarantees what you need:
 *
 * <ul>
 *   <li>{@link #bootId}: the processes share a page cache and a clock.
 *   <li>{@link #processSpace}: a process id also means the same process to both.
 *   <li>{@link #descriptorSpace}: each can also open the other's descriptors through {@code /proc}.
 * </ul>
 *
 * <p>The network and IPC namespaces do not count, since Dogear opens no socket and uses no System V
 * IPC. The first two identities are stored in job directories, so their text must not change.
 *
 * @param name the host name, for messages
 * @param bootId the kernel's random id, which is new after each reboot
 * @param pidNamespace the pid namespace, as {@code /proc} names it
 */
public record Host(String name, String bootId, String pidNamespace) {
  private static final Host CURRENT =
      new Host(kernelSetting("hostname"), kernelSetting("random/boot_id"), namespace("pid"));

  public static Host current() {
    return CURRENT;
  }

  /** Is equal for processes that can look up and signal each other by process id. */
  public String processSpace() {
    return bootId + " " + pidNamespace;
  }

  /**
   * Is equal for this process and those that it may share memory with. A site that gives the
   * containers of one machine different host names means them to be separate, so the name counts.
   */
  public static String descriptorSpace() {
    return CURRENT.processSpace() + " " + namespace("user") + " " + CURRENT.name;
  }

  /** Whether a {@link #descriptorSpace} is on this host, in any container that has its name. */
  public boolean contains(String descriptorSpace) {
    return descriptorSpace.startsWith(bootId) && descriptorSpace.endsWith(" " + name);
  }

  private static String kernelSetting(String name) {
    try {
      return new String(Files.readAllBytes(Path.of("/proc/sys/kernel", name)), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException("Dogear needs Linux's /proc", e);
    }
  }

  private static String namespace(String kind) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/ns", kind)).toString();
    } catch (IOException e) {
      throw new UncheckedIOException("Dogear needs Linux's /proc", e);
    }
  }
}
