package io.dogear.files.output;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.Checkpoint;
import io.dogear.store.Epoch;
import io.dogear.store.JobStore;
import io.dogear.store.RankDraft;
import io.dogear.store.RankStore;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.RetryingFiles;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobOutputTest {
  private static final ServiceThreads THREADS =
      new ServiceThreads(Thread.currentThread().getThreadGroup());

  @TempDir Path home;

  /** A supervisor and its one rank. */
  private final class Command {
    final JobStore store;
    final Epoch epoch;
    final JobOutput output;

    Command(String job, String folder) throws IOException {
      this(job, folder, RetryingFiles.INSTANCE);
    }

    Command(String job, String folder, FileLayer disk) throws IOException {
      Files.createDirectories(home.resolve(job).getParent());
      store = JobStore.create(home.resolve(job));
      epoch = store.claim(store.epoch());
      output = new JobOutput(disk, home.resolve(folder), store.directory(), 1);
    }

    Command start() throws IOException {
      output.planNewRun().apply();
      return this;
    }

    Command resume() throws IOException {
      return from(store.newest());
    }

    Command from(Checkpoint checkpoint) throws IOException {
      output.planTo(checkpoint).apply();
      return this;
    }

    Command print(String text) throws IOException {
      Files.writeString(new RankOutput(output.folder(), 0).out(), text, APPEND);
      return this;
    }

    Command checkpoint() throws IOException {
      long number = epoch.begin();
      RankDraft draft = new RankStore(epoch.workDirectory(), 0, 1, THREADS).draft(number);
      new RankOutput(output.folder(), 0).mark(draft);
      epoch.commit(number, null, List.of(draft.seal()), Map.of());
      return this;
    }

    void end() {
      output.attemptEnded(epoch);
      output.close();
    }
  }

  private Command stopped(String job, String folder) throws IOException {
    Command command = new Command(job, folder).start().print("1\n").checkpoint().print("2\n");
    command.end();
    return command;
  }

  private String read(String file) throws IOException {
    return Files.readString(home.resolve(file));
  }

  private Map<Path, String> contents(String folder) throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    try (Stream<Path> files = Files.list(home.resolve(folder))) {
      for (Path file : files.toList()) {
        contents.put(file, Files.readString(file));
      }
    }
    return contents;
  }

  private void copy(String options, String from, String to) {
    try {
      assertThat(
              new ProcessBuilder("cp", options, from, to)
                  .directory(home.toFile())
                  .start()
                  .waitFor())
          .isZero();
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatIsCutOffIsKept(boolean killed) throws IOException {
    Command first = new Command("a", "logs").start().print("1\n").checkpoint().print("2\n");
    if (killed) {
      first.output.close();
    } else {
      first.end();
    }
    new Command("a", "logs").resume().print("two\n").end();
    assertThat(contents("logs").values()).containsExactly("", "1\ntwo\n");
    assertThat(contents("a/output-cut-off").values()).containsExactly("2\n");
  }

  @Test
  void jobsThatTakeTurnsInAFolderEachGetTheirOwnOutputBack() throws IOException {
    stopped("a", "logs");
    // It starts with the same bytes as the first job's output.
    new Command("b", "logs").start().print("1\n2\nb\n").checkpoint().end();
    new Command("a", "logs").resume().print("a\n").end();
    assertThat(contents("logs").values()).containsExactly("", "1\na\n", "1\n2\nb\n");
    new Command("b", "logs").resume().print("end\n").end();
    assertThat(contents("logs").values()).containsExactly("", "1\n2\nb\nend\n", "1\na\n");
  }

  @Test
  void aJobThatFindsTheFolderInUseWritesInASubfolderAndStaysThere() throws IOException {
    Command first = new Command("a", "logs").start().print("a\n");
    stopped("b", "logs");
    first.print("end\n").end();
    new Command("b", "logs").resume().print("two\n").end();
    assertThat(read("logs/rank-0.out")).isEqualTo("a\nend\n");
    assertThat(read("logs/b.output/rank-0.out")).isEqualTo("1\ntwo\n");
  }

  @Test
  void textThatAnOutsiderAppendedStaysThroughEveryRollback() throws IOException {
    stopped("a", "logs");
    Files.writeString(home.resolve("logs/rank-0.out"), "note\n", APPEND);
    Command second = new Command("a", "logs").resume().print("lost\n");
    second.output.attemptEnded(second.epoch);
    second.resume().print("two\n").end();
    assertThat(read("logs/rank-0.out")).isEqualTo("1\nnote\ntwo\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-a", "-r"})
  void aCopiedProjectResumesOnItsOwnFiles(String options) throws IOException {
    stopped("one/job", "one/logs");
    copy(options, "one", "two");
    new Command("two/job", "two/logs").resume().print("two\n").end();
    assertThat(contents("one/logs").values()).containsExactly("", "1\n2\n");
    assertThat(contents("two/logs").values()).containsExactly("", "1\ntwo\n");
  }

  @Test
  void aMovedProjectResumesWhereItIs() throws IOException {
    stopped("one/job", "one/logs");
    Files.move(home.resolve("one"), home.resolve("two"));
    new Command("two/job", "two/logs").resume().print("two\n").end();
    assertThat(contents("two/logs").values()).containsExactly("", "1\ntwo\n");
    assertThat(home.resolve("one")).doesNotExist();
  }

  @Test
  void aCopyOfTheJobDirectoryNeverCutsTheOriginalsOutput() throws IOException {
    stopped("a", "logs");
    copy("-a", "a", "b");
    new Command("b", "logs").resume().print("b\n").end();
    assertThat(contents("logs").values()).containsExactly("", "1\nb\n", "1\n2\n");
  }

  @Test
  void aBackupMadeOfHardLinksIsNotCut() throws IOException {
    stopped("a", "logs");
    copy("-al", "logs", "backup");
    new Command("a", "logs").resume().print("two\n").end();
    assertThat(read("backup/rank-0.out")).isEqualTo("1\n2\n");
    assertThat(read("logs/rank-0.out")).isEqualTo("1\ntwo\n");
  }

  @Test
  void aBranchGetsACopyOfTheOutputWhileItsSourceRunsOn() throws IOException {
    Command source = new Command("a", "logs").start().print("1\n").checkpoint().print("2\n");
    new Command("b", "branch").from(source.store.newest()).print("b\n").end();
    source.print("3\n").end();
    assertThat(read("logs/rank-0.out")).isEqualTo("1\n2\n3\n");
    assertThat(read("branch/rank-0.out")).isEqualTo("1\nb\n");
  }

  @Test
  void aBranchFindsTheOutputOfASourceThatWasMoved() throws IOException {
    stopped("one/job", "one/logs");
    Files.move(home.resolve("one"), home.resolve("two"));
    new Command("b", "branch").from(JobStore.open(home.resolve("two/job")).newest()).end();
    assertThat(read("branch/rank-0.out")).isEqualTo("1\n");
  }

  @Test
  void aNewRunKeepsTheOutputOfTheRunBefore() throws IOException {
    stopped("a", "logs");
    new Command("a", "logs").start().print("new\n").end();
    assertThat(contents("logs").values()).containsExactly("", "new\n", "1\n2\n");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPlanChangesNothingAndARevertUndoesAll(boolean shared) throws IOException {
    stopped("a", "logs");
    Files.writeString(home.resolve("logs/rank-0.out"), "note\n", APPEND);
    if (shared) {
      stopped("b", "logs");
    }
    Map<Path, String> before = contents("logs");
    Command refused = new Command("a", "logs");
    OutputRollback plan = refused.output.planTo(refused.store.newest());
    assertThat(contents("logs")).isEqualTo(before);
    plan.apply();
    refused.print("set-up\n").output.attemptEnded(refused.epoch);
    plan.revert();
    refused.end();
    assertThat(contents("logs")).isEqualTo(before);
    new Command("a", "logs").resume().end();
    assertThat(read("logs/rank-0.out")).isEqualTo("1\nnote\n");
  }

  @Test
  void aTailThatCannotBeKeptIsNotCutOff() throws IOException {
    stopped("a", "logs");
    Path obstacle = Files.createFile(home.resolve("a/output-cut-off"));
    Command failed = new Command("a", "logs");
    assertThatThrownBy(failed::resume).hasMessageContaining("No output is lost");
    failed.end();
    assertThat(contents("logs").values()).containsExactly("", "1\n2\n");
    Files.delete(obstacle);
    new Command("a", "logs").resume().end();
    assertThat(read("logs/rank-0.out")).isEqualTo("1\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"file", "file/logs"})
  void aFileInPlaceOfTheFolderIsRefusedByName(String folder) throws IOException {
    Path file = Files.writeString(home.resolve("file"), "mine");
    assertThatThrownBy(new Command("a", folder).output::planNewRun)
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining(file + " exists and is not a directory");
  }

  @Test
  void aFaultAtAnyOperationOfARollbackLosesNoOutput() throws IOException {
    AtomicInteger left = new AtomicInteger();
    InvocationHandler failing =
        (_, method, arguments) -> {
          if (left.decrementAndGet() == 0) {
            throw new IOException("No space left on device");
          }
          return method.invoke(RetryingFiles.INSTANCE, arguments);
        };
    FileLayer disk =
        (FileLayer)
            Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {FileLayer.class}, failing);
    int faults = 0;
    for (int operation = 1; left.get() <= 0; operation++) {
      String project = "fault-" + operation;
      stopped(project + "/job", project + "/logs");
      left.set(operation);
      Command command = new Command(project + "/job", project + "/logs", disk);
      try {
        command.resume();
      } catch (IOException e) {
        faults++;
      }
      command.output.close();
      new Command(project + "/job", project + "/logs").resume().end();
      assertThat(read(project + "/logs/rank-0.out")).as(project).isEqualTo("1\n");
      assertThat(contents(project + "/job/output-cut-off").values()).as(project).contains("2\n");
    }
    assertThat(faults).isGreaterThan(20);
  }
}
