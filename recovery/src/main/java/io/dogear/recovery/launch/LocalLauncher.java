package io.dogear.recovery.launch;

import io.dogear.files.output.RankOutput;
import io.dogear.messaging.transport.shm.SharedMemory;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.control.ProcessMark;
import io.dogear.recovery.input.JobInput;
import io.dogear.recovery.rank.RankArguments;
import io.dogear.recovery.rank.RankPlaceholder;
import io.dogear.store.Checkpoint;
import io.dogear.store.disk.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/** Runs all ranks on this host, as children of the supervisor, over shared memory. */
public final class LocalLauncher implements Launcher {
  private final RankJvm jvm;
  private final Path scratch;
  private final JobInput input;
  private boolean scratchMade;

  /** The ranks keep their scratch files in this local directory, which the first launch makes. */
  public LocalLauncher(RankJvm jvm, Path scratch) {
    this.jvm = jvm;
    this.scratch = scratch;
    this.input = new JobInput(scratch, true);
  }

  @Override
  public List<String> checkInput(Checkpoint checkpoint, boolean named) throws IOException {
    return input.check(checkpoint, named);
  }

  @Override
  public RankProcesses launch(AttemptSpec spec, AttemptFiles files, Runnable wake)
      throws IOException {
    List<String> java = jvm.command(jvm.sizing(spec.ranks()), files);
    if (!scratchMade) {
      PrivateFiles.makeNewDirectory(scratch);
      scratchMade = true;
    }
    ProcessMark mark = ProcessMark.create(files, spec.ranks());
    Children children = new Children(SharedMemory.create(spec.ranks()), mark);
    try {
      for (int rank = 0; rank < spec.ranks(); rank++) {
        List<String> command = new ArrayList<>(mark.commandPrefix(rank));
        for (String word : java) {
          command.add(RankPlaceholder.fillOption(word, Integer.toString(rank)));
        }
        long parent = ProcessId.current().pid();
        String memory = children.memory.locator();
        command.addAll(new RankArguments(files, rank, memory, scratch, parent).toArguments());
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        if (spec.output() != null) {
          RankOutput output = new RankOutput(spec.output(), rank);
          builder.redirectOutput(Redirect.appendTo(output.out().toFile()));
          builder.redirectError(Redirect.appendTo(output.err().toFile()));
        }
        Process process =
            rank == 0
                ? input.start(builder, files)
                : builder.redirectInput(new File("/dev/null")).start();
        children.processes.add(process);
        Thread.ofPlatform().name("dogear-exit").daemon().start(() -> reap(process, wake));
      }
    } catch (IOException | RuntimeException e) {
      children.close();
      throw e;
    }
    return children;
  }

  private static void reap(Process process, Runnable wake) {
    awaitExit(process);
    wake.run();
  }

  private static void awaitExit(Process process) {
    try {
      process.waitFor();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private final class Children implements RankProcesses {
    final SharedMemory memory;
    final ProcessMark mark;
    final List<Process> processes = new ArrayList<>();

    Children(SharedMemory memory, ProcessMark mark) {
      this.mark = mark;
      this.memory = memory;
    }

    @Override
    public OptionalInt exitCode(int rank) {
      Process process = processes.get(rank);
      return process.isAlive() ? OptionalInt.empty() : OptionalInt.of(process.exitValue());
    }

    @Override
    public boolean isFrozen(int rank) {
      return ProcessId.isStopped(processes.get(rank).pid());
    }

    @Override
    public void kill(int rank) {
      Process process = processes.get(rank);
      if (process.isAlive()) {
        List<ProcessHandle> descendants = process.descendants().toList();
        // Process.destroyForcibly would also close the input, and wait for whoever is writing it.
        process.toHandle().destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
      }
    }

    @Override
    public void close() {
      for (int rank = 0; rank < processes.size(); rank++) {
        kill(rank);
      }
      processes.forEach(LocalLauncher::awaitExit);
      // A job that has finished leaves its children running, as any Java program does.
      if (processes.stream().anyMatch(process -> process.isAlive() || process.exitValue() != 0)) {
        mark.endProcesses();
      }
      input.attemptEnded();
      memory.close();
      PrivateFiles.list(scratch).forEach(PrivateFiles::remove);
    }
  }
}
