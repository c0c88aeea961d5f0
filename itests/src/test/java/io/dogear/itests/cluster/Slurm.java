package io.dogear.itests.cluster;

import static io.dogear.itests.cluster.Hosts.LOGIN;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A real slurmctld on the login host and a slurmd on each node, which end with the hosts. */
final class Slurm {
  /** The nodes, which have so many cores each, and may bind each task to cores of its own. */
  record Nodes(int cores, boolean bind, List<String> names) {
    Nodes(int cores, boolean bind, String... names) {
      this(cores, bind, List.of(names));
    }
  }

  private final Hosts hosts;
  private final Path home;

  /** The partition "urgent" preempts the default one. {@code dogear} is on the path of jobs. */
  Slurm(Hosts hosts, Path parent, Job job, String... nodes) throws IOException {
    this(hosts, parent, job, new Nodes(4, false, nodes));
  }

  Slurm(Hosts hosts, Path parent, Job job, Nodes all) throws IOException {
    List<String> nodes = all.names;
    this.hosts = hosts;
    this.home = Files.createDirectory(parent.resolve("slurm"));
    Files.writeString(
        hosts.slurmConf(),
        """
        ClusterName=test
        SlurmctldHost=login
        SlurmUser=root
        AuthType=auth/none
        CredType=cred/none
        ProctrackType=proctrack/linuxproc
        TaskPlugin=task/%4$s
        MailProg=/bin/true
        MessageTimeout=60
        OverTimeLimit=10
        KillWait=150
        StateSaveLocation=%1$s/state
        SlurmdSpoolDir=%1$s/spool-%%n
        SlurmctldPidFile=%1$s/slurmctld.pid
        SlurmdPidFile=%1$s/%%n.pid
        SlurmctldLogFile=%1$s/slurmctld.log
        SlurmdLogFile=%1$s/%%n.log
        TmpFS=/dev/shm
        SlurmdParameters=config_overrides
        SchedulerParameters=sched_interval=1,batch_sched_delay=0,bf_interval=1
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU
        PreemptType=preempt/partition_prio
        PreemptMode=REQUEUE
        NodeName=%2$s CPUs=%3$d Sockets=1 CoresPerSocket=%3$d ThreadsPerCore=1
        PartitionName=normal Nodes=ALL Default=YES PriorityTier=1 GraceTime=300
        PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
        """
            .formatted(home, String.join(",", nodes), all.cores, all.bind ? "affinity" : "none"));
    // slurmd loads a plugin though nothing here uses cgroups, and this one touches none as it
    // loads.
    Files.writeString(hosts.slurmConf().resolveSibling("cgroup.conf"), "CgroupPlugin=cgroup/v1\n");
    Hosts.script(
        home.resolve("dogear"),
        "#!/bin/sh\nexec '" + String.join("' '", Harness.dogear(job)) + "' \"$@\"\n");
    hosts.set("PATH=" + home + ":/usr/sbin:/usr/bin:/sbin:/bin");
    run("slurmctld");
    for (String node : nodes) {
      Files.createDirectory(home.resolve("spool-" + node));
      hosts.shell(node, "slurmd");
    }
    until("idle nodes", () -> ask("sinfo", "--noheader", "--format=%T").equals("idle"));
  }

  /** Submits the documented batch script for {@link ClusterRelay}, and gives the job's id. */
  String submit(List<String> sbatchOptions, String... dogearOptions) {
    Path work = home.getParent();
    List<String> words = new ArrayList<>(List.of("sbatch", "--parsable", "--output=" + log()));
    words.addAll(sbatchOptions);
    words.add(System.getProperty("dogear.root") + "/examples/dogear.sbatch");
    words.addAll(List.of(dogearOptions));
    if (!words.contains("--dir")) {
      words.addAll(List.of("--dir", "job", "--output", "output"));
    }
    words.addAll(List.of("--every", "never"));
    words.addAll(List.of("-J-XX:TieredStopAtLevel=1", "-cp", Job.classPathOf(ClusterRelay.class)));
    words.addAll(List.of(ClusterRelay.class.getName(), work.toString()));
    return hosts.run(LOGIN, words).expect(0).out().strip();
  }

  String run(String commands) {
    return hosts.shell(LOGIN, commands);
  }

  void awaitState(String id, String state) {
    until(
        "job " + id + " to be " + state,
        () ->
            ask("squeue", "--noheader", "--states=all", "--format=%T", "--jobs=" + id)
                .matches("(" + state + "\\s*)+"));
  }

  /**
   * Waits until a job has been requeued, and spares it the two minutes that Slurm holds it back.
   */
  void hurry(String id, String changes) {
    awaitState(id, "PENDING");
    run("scontrol update JobId=" + id + " StartTime=now+2 " + changes);
  }

  void until(String what, BooleanSupplier condition) {
    try {
      Await.until(what, condition);
    } catch (AssertionError e) {
      throw new AssertionError(ask("sh", "-c", "squeue; tail -n 40 " + home + "/*.log"), e);
    }
  }

  private Path log() {
    return home.resolve("job.log");
  }

  private String ask(String... words) {
    return hosts.run(LOGIN, List.of(words)).out().strip();
  }
}
