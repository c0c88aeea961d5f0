package io.dogear.itests.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.cli.Dogear;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import io.dogear.recovery.launch.RankJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class MovedInstallationTest {
  @TempDir Path temp;
  private final List<String> libraries = new ArrayList<>();

  @Test
  void aJobResumesAfterItsJarsItsJdkAndItsDirectoryHaveMoved() throws IOException {
    Path before = Files.createDirectory(temp.resolve("before"));
    Path jdk = Path.of(System.getProperty("java.home"));
    Files.createDirectory(before.resolve("jdk"));
    for (String part : List.of("bin", "conf", "lib")) {
      // A distribution's JDK links to files outside itself, some of which may be absent.
      Tallies.execute(
          new ProcessBuilder("cp", "-RL", jdk.resolve(part).toString(), before + "/jdk/"));
    }
    for (String entry : Harness.productClassPath().split(":", -1)) {
      libraries.add("lib-" + libraries.size() + (entry.endsWith(".jar") ? ".jar" : ""));
      Tallies.copy(Path.of(entry), before.resolve(libraries.getLast()));
    }
    Tallies.copy(Path.of(Job.classPathOf(Tally.class)), before.resolve("program"));
    run(before, "--at", Tally.at(3) + ":stop").expect(75);

    Path after = Files.move(before, temp.resolve("after it moved"));

    assertThat(run(after).expect(0).err()).contains("resuming from checkpoint 1");
    assertThat(new Job(after, 2, Tally.class).outputs()).isEqualTo(Tally.expected());
  }

  private Result run(Path root, String... options) throws IOException {
    String classPath =
        libraries.stream().map(name -> root + "/" + name).collect(Collectors.joining(":"));
    List<String> command = new ArrayList<>(RankJvm.java(classPath));
    command.set(0, root + "/jdk/bin/java");
    command.addAll(List.of(Dogear.class.getName(), "run", "-n", "2", "--every", "never"));
    command.addAll(List.of("--dir", root + "/job", "--output", root + "/output"));
    command.addAll(List.of(options));
    command.addAll(List.of("-cp", root + "/program", Tally.class.getName()));
    try (Job job = new Job(root, 2, Tally.class)) {
      return Harness.launch(job, new ProcessBuilder(command)).input("").awaitExit();
    }
  }
}
