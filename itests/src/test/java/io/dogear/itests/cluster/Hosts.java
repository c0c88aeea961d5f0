package io.dogear.itests.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.recovery.check.Result;
import io.dogear.recovery.check.Run;
import io.dogear.store.disk.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * A login host and compute hosts on a bridge, all made of namespaces. Each has its own name,
 * network, processes and {@code /dev/shm}, and they share the other files.
 *
 * <p>No namespace has a name, a route to anywhere else or a name server. Each lasts only while its
 * first process can read from this JVM, so nothing is left behind, however the JVM ends.
 */
final class Hosts implements AutoCloseable {
  static final String LOGIN = "login";
  private static final String SUBNET = "192.0.2.";

  private final Path home;
  private final Map<String, Process> holders = new LinkedHashMap<>();
  private final Map<String, Long> inits = new LinkedHashMap<>();
  private final List<String> environment = new ArrayList<>();

  /** With no compute hosts, the login host has only its loopback interface. */
  Hosts(Path parent, String... computeHosts) throws IOException {
    home = Files.createDirectory(parent.resolve("hosts"));
    List<String> names = new ArrayList<>(List.of(LOGIN));
    names.addAll(List.of(computeHosts));
    boolean alone = computeHosts.length == 0;
    StringBuilder table = new StringBuilder("127.0.0.1 localhost\n");
    names.forEach(
        n -> table.append(alone ? "127.0.0.1" : address(names, n)).append(" " + n + "\n"));
    Files.writeString(home.resolve("hosts"), table);
    Files.writeString(home.resolve("nsswitch.conf"), "passwd: files\ngroup: files\nhosts: files\n");
    Files.writeString(home.resolve("resolv.conf"), "");
    pin(alone ? "lo" : "eth0");
    for (String name : names) {
      boot(name);
    }
    if (alone) {
      // Slurm's getaddrinfo finds no IPv4 on a host whose only address is 127.0.0.1.
      shell(LOGIN, "ip address add 127.0.0.2/8 dev lo");
    } else {
      shell(LOGIN, "ip link add eth0 type bridge");
      for (String name : computeHosts) {
        shell(
            LOGIN,
            "ip link add to-%1$s type veth peer name eth0 netns %2$d; ip link set to-%1$s master eth0 up"
                .formatted(name, inits.get(name)));
      }
      for (String name : names) {
        shell(name, "ip address add " + address(names, name) + "/24 dev eth0; ip link set eth0 up");
      }
    }
  }

  private static String address(List<String> names, String name) {
    return SUBNET + (1 + names.indexOf(name));
  }

  /** Has every launcher and library use one interface, and an agent in place of ssh. */
  private void pin(String device) throws IOException {
    // Like ssh, it fails when the link is down, and what it starts is no child of the launcher.
    Path agent =
        script(
            home.resolve("rsh"),
            """
            #!/bin/sh
            while [ "${1#-}" != "$1" ]; do shift; done
            host=$1; shift
            [ -e '%1$s'/"$host.up" ] || exit 255
            setsid -f nsenter --all --target "$(cat '%1$s'/"$host.up")" sh -c "$*" | cat
            """
                .formatted(home));
    set("OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_pml=ob1");
    set("OMPI_MCA_btl=tcp,self", "OMPI_MCA_btl_tcp_if_include=" + device);
    set("OMPI_MCA_oob_tcp_if_include=" + device, "PRTE_MCA_prte_if_include=" + device);
    set("OMPI_MCA_plm_rsh_agent=" + agent, "PRTE_MCA_plm_ssh_agent=" + agent);
    set("OMPI_MCA_plm_rsh_no_tree_spawn=1", "PRTE_MCA_plm_ssh_no_tree_spawn=1");
    set("OMPI_MCA_rtc=^hwloc", "PMIX_MCA_ptl_base_if_include=lo", "PMIX_MCA_gds=hash");
    set("HYDRA_LAUNCHER=rsh", "HYDRA_LAUNCHER_EXEC=" + agent, "HYDRA_IFACE=" + device);
    set("I_MPI_HYDRA_BOOTSTRAP=rsh", "I_MPI_HYDRA_BOOTSTRAP_EXEC=" + agent);
    set("I_MPI_HYDRA_IFACE=" + device);
    set(
        "UCX_TLS=tcp,self",
        "UCX_NET_DEVICES=" + device,
        "FI_PROVIDER=tcp",
        "FI_TCP_IFACE=" + device);
    set("TMPDIR=/dev/shm", "SLURM_CONF=" + slurmConf());
  }

  private void boot(String name) throws IOException {
    // In a session of its own, the first process outlives a Ctrl-C, and then ends the daemons.
    List<String> command =
        new ArrayList<>(List.of("setsid", "unshare", "--net", "--uts", "--ipc", "--mount"));
    // The login host keeps this JVM's process ids, so that a test can signal the command.
    command.addAll(
        name.equals(LOGIN) ? List.of() : List.of("--pid", "--kill-child", "--mount-proc"));
    String init =
        """
        echo "$0" >/proc/sys/kernel/hostname
        mount -t tmpfs tmpfs /dev/shm
        mount -t sysfs sysfs /sys
        mkdir -p "$1/disk" "$1/disks/$0"
        mount --bind "$1/disks/$0" "$1/disk"
        for file in hosts nsswitch.conf resolv.conf; do mount --bind "$1/$file" "/etc/$file"; done
        ip link set lo up
        echo up
        read -r _ || true
        for process in /proc/[0-9]*; do
          if [ "$process" != /proc/$$ ] && [ "$process/ns/net" -ef /proc/$$/ns/net ]; then
            kill -s KILL "${process#/proc/}" || true
          fi
        done
        """;
    command.addAll(List.of("bash", "-ec", init, name, home.toString()));
    Process holder = new ProcessBuilder(command).redirectErrorStream(true).start();
    holders.put(name, holder);
    String said = holder.inputReader(UTF_8).readLine();
    if (!"up".equals(said)) {
      close();
      throw new AssertionError("these tests need root and iproute2 to make a host: " + said);
    }
    inits.put(
        name,
        name.equals(LOGIN) ? holder.pid() : holder.children().findFirst().orElseThrow().pid());
    Files.writeString(home.resolve(name + ".up"), inits.get(name).toString());
  }

  static Path script(Path file, String text) throws IOException {
    Files.writeString(file, text);
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  /** Where Slurm's commands look, so that they never ask a name server instead. */
  Path slurmConf() {
    return home.resolve("slurm.conf");
  }

  /** The path at which each host has a disk of its own. */
  Path localDisk() {
    return home.resolve("disk");
  }

  /** What a host sees as its {@link #localDisk}. */
  Path diskOf(String host) {
    return home.resolve("disks").resolve(host);
  }

  /** Ends all that runs on a host and empties its disk, as if a new host had taken its name. */
  void replace(String host) {
    Await.until(
        "the processes on " + host + " to die",
        () -> processesOn(host).stream().filter(ProcessHandle::destroyForcibly).count() == 0);
    wipe(host);
  }

  /** Empties a host's disk. */
  void wipe(String host) {
    PrivateFiles.list(diskOf(host)).forEach(PrivateFiles::remove);
  }

  /** Adds to the environment of all later commands. */
  void set(String... assignments) {
    environment.addAll(List.of(assignments));
  }

  /** The start of a command that runs on a host. */
  List<String> enter(String host) {
    List<String> command =
        new ArrayList<>(List.of("nsenter", "--net", "--uts", "--ipc", "--mount"));
    command.addAll(host.equals(LOGIN) ? List.of() : List.of("--pid"));
    command.addAll(List.of("--target", "" + inits.get(host), "env", "-C", "" + home.getParent()));
    command.addAll(environment);
    return command;
  }

  /**
   * Runs a command on the login host that sees a host's mounts. A daemon that it starts outlives
   * that host.
   */
  Result runWithMountsOf(String host, List<String> words) {
    List<String> command = new ArrayList<>(List.of("nsenter", "--mount", "--target"));
    command.add(inits.get(host).toString());
    command.addAll(words);
    return run(LOGIN, command);
  }

  /** The path by which this JVM reaches a file through a host's mounts. */
  Path seenFrom(String host, Path file) {
    return Path.of("/proc/" + inits.get(host) + "/root" + file);
  }

  /** Runs a command on a host to its end. */
  Result run(String host, List<String> words) {
    List<String> command = enter(host);
    command.addAll(words);
    try {
      Path out = Files.createTempFile(home, "command", ".out");
      Path err = Files.createTempFile(home, "command", ".err");
      Process process =
          new ProcessBuilder(command)
              .redirectInput(new File("/dev/null"))
              .redirectOutput(out.toFile())
              .redirectError(err.toFile())
              .start();
      if (!process.waitFor(3, TimeUnit.MINUTES)) {
        throw new AssertionError(words + " hangs, having written " + Files.readString(err));
      }
      return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** Runs shell commands that must succeed, and gives their output. */
  String shell(String host, String commands) {
    return run(host, List.of("sh", "-ec", commands)).expect(0).out().strip();
  }

  /** Pulls a host's network cable. It still sees the files. */
  void cut(String host) throws IOException {
    Files.delete(home.resolve(host + ".up"));
    shell(LOGIN, "ip link set to-" + host + " nomaster");
  }

  /** Cuts a host off from the other compute hosts. The login host still reaches it. */
  void isolate(String host) {
    List<String> names = List.copyOf(holders.keySet());
    for (String other : names) {
      if (!other.equals(host) && !other.equals(LOGIN)) {
        shell(host, "ip route add blackhole " + address(names, other));
      }
    }
  }

  /** Makes a host stand still, as a paused virtual machine does. */
  void freeze(String host) throws IOException {
    processesOn(host).forEach(process -> Run.signal("STOP", process));
    cut(host);
  }

  /** Cuts a host's power: its processes die, and no peer is told. */
  void kill(String host) throws IOException {
    cut(host);
    ProcessHandle.of(inits.remove(host)).orElseThrow().destroyForcibly();
  }

  /** Kills every process on these hosts. */
  @Override
  public void close() {
    for (String host : inits.keySet()) {
      Await.until(
          "the processes on " + host + " to die",
          () -> processesOn(host).stream().filter(ProcessHandle::destroyForcibly).count() == 0);
    }
    for (Process holder : holders.values()) {
      try {
        holder.getOutputStream().close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      holder.onExit().orTimeout(1, TimeUnit.MINUTES).join();
    }
  }

  /** All but the first, which keeps the namespace, and so its number, from being reused. */
  List<ProcessHandle> processesOn(String host) {
    String network = networkOf(inits.get(host));
    return ProcessHandle.allProcesses()
        .filter(process -> process.pid() != inits.get(host))
        .filter(process -> process.pid() != holders.get(host).pid())
        .filter(process -> !network.isEmpty() && networkOf(process.pid()).equals(network))
        .toList();
  }

  private static String networkOf(long pid) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/" + pid + "/ns/net")).toString();
    } catch (IOException ended) {
      return "";
    }
  }
}
