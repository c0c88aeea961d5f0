package io.dogear.itests.declared;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.ckpt.declared.saved.DeclaredCatalog;
import io.dogear.ckpt.declared.saved.SavedVariables;
import io.dogear.examples.DeclaredHeat;
import io.dogear.examples.Heat;
import io.dogear.recovery.check.Job;
import io.dogear.store.JobStore;
import io.dogear.store.part.PartSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class DeclaredRestartTest {
  @TempDir Path home;

  @Test
  void heatGoesFromFourRanksToThreeToSixToOneAndEndsWithTheSamePlate() {
    String[] arguments = {"61", "400"};
    int reached = 0;
    for (int ranks : new int[] {4, 3, 6}) {
      try (Job job = new Job(home, ranks, DeclaredHeat.class, arguments)) {
        job.run("--at", "1:200:stop").expect(75);
        PartSource saved = JobStore.open(job.directory()).newest().parts(0);
        int step = (Integer) SavedVariables.read(saved, "step");
        assertThat(step).isGreaterThan(reached + 10);
        reached = step;
      }
    }
    try (Job last = new Job(home, 1, DeclaredHeat.class, arguments);
        Job unbroken = new Job(home, 1, Heat.class, arguments).in(home.resolve("unbroken"))) {
      assertThat(last.run().expect(0).err()).contains("which was taken on 6 ranks");
      assertThat(last.output(0)).contains("sha256");
      assertThat(unbroken.startOnConsole().input("").awaitExit().expect(0).out())
          .isEqualTo(last.output(0));
    }
  }

  @Test
  void aPipelineSurvivesAnImageBeforeItDeclaresAndKillsAfterwards() throws IOException {
    try (Job job = new Job(home, 2, Pipeline.class)) {
      job.run("--at", "0:2:stop").expect(75);
      assertThat(DeclaredCatalog.isIn(JobStore.open(job.directory()).newest().parts(0))).isFalse();
      job.run("--at", "0:40:stop").expect(75);
      assertThat(job.events("committed").getLast().getInt("inFlight")).isEqualTo(3);
      try (Job wider = new Job(home, 3, Pipeline.class)) {
        assertThat(wider.run().expect(1).err())
            .contains("rank 0's variable 'random'", "the message from rank 0 to rank 1 with tag 0");
      }
      // The first of these would be an image of set-up, were the job not known to be declared.
      job.run("--at", "0:2", "--at", "0:70:kill=1").expect(0);

      assertThat(job.events("restarting")).isNotEmpty();
      assertThat(job.events("committed").getLast().getInt("inFlight")).isPositive();
      List<String> numbers =
          new Random(1).ints(Pipeline.STEPS).mapToObj(Integer::toString).toList();
      assertThat(job.output(1).lines()).isEqualTo(numbers);
      assertThat(Files.readAllLines(home.resolve("log-1"))).isEqualTo(numbers);
    }
  }

  @Test
  void aResultThatTheProgramHasNotCollectedDeclines() {
    try (Job job = new Job(home, 1, Uncollected.class)) {
      job.run().expect(0);
      assertThat(job.output(0).lines())
          .containsExactly(
              "receive: pending", "probe: pending", "barrier: pending", "nothing: committed");
    }
  }

  @Test
  void changedCodeResumesAndCodeThatIgnoresTheCheckpointFails() throws IOException {
    String declare =
        "var state = io.dogear.ckpt.declared.DeclaredState.open();"
            + "var model = state.shared(\"model\", Model.class, new Model()).get();";
    try (Job job = new Job(home, 1, List.of("-cp", home.toString(), "Main"))) {
      compile("int steps;", declare + "model.steps = 7; state.checkpoint(null); System.exit(3);");
      job.run().expect(3);
      compile("", "");
      assertThat(job.run().expect(1).err())
          .contains("holds [model], which rank 0 has not declared");
      compile(
          "long added; int steps;",
          declare + "System.out.print(model.steps + \" \" + model.added);");
      job.run().expect(0);
      assertThat(job.output(0)).isEqualTo("7 0");
    }
  }

  @Test
  void objectsInFlightResumeWithChangedCodeButNotWithChangedFields() throws IOException {
    String body =
        """
        var state = io.dogear.ckpt.declared.DeclaredState.open();
        Model[] mail = {new Model()};
        if (!state.isResumed()) {
          mail[0].high = 7;
          mpi.MPI.COMM_WORLD.Send(mail, 0, 1, mpi.MPI.OBJECT, 0, 0);
          state.checkpoint(null);
          System.exit(3);
        }
        state.point();
        mpi.MPI.COMM_WORLD.Recv(mail, 0, 1, mpi.MPI.OBJECT, 0, 0);
        System.out.print(mail[0].high);
        """;
    try (Job job = new Job(home, 1, List.of("-cp", home.toString(), "Main"))) {
      compile("int high, low;", body);
      job.run().expect(3);
      compile("int high, bottom;", body);
      assertThat(job.run().expect(1).err())
          .contains("of Model have changed", "the message from rank 0 to rank 0");
      compile("int high, low; int range() { return high - low; }", body);
      job.run().expect(0);
      assertThat(job.output(0)).isEqualTo("7");
    }
  }

  @Test
  void aCutAtAPointAfterTheWorkIsRefusedAndCorrectedCodeResumesIt() throws IOException {
    String loop =
        """
        var state = io.dogear.ckpt.declared.DeclaredState.open();
        var step = state.shared("step", Integer.class, 0);
        var model = state.shared("model", Model.class, new Model()).get();
        %s
        for (; step.get() < 9; step.set(step.get() + 1)) {
          state.point();
          model.steps++;
          %s
        }
        System.out.print(model.steps);
        """;
    try (Job job = new Job(home, 1, List.of("-cp", home.toString(), "Main"))) {
      compile("int steps;", loop.formatted("", "state.point();"));
      job.run("--at", "0:5:stop").expect(75);
      assertThat(job.run().expect(1).err()).contains("changed [model]", "point in Main.main:10");
      compile("int steps;", loop.formatted("state.revise(\"step\"); step.set(model.steps);", ""));
      job.run().expect(0);
      assertThat(job.output(0)).isEqualTo("9");
    }
  }

  private void compile(String fields, String body) throws IOException {
    Path source = home.resolve("Main.java");
    Files.writeString(
        source,
        """
        class Model { %s }
        public class Main {
          public static void main(String[] args) { mpi.MPI.Init(args); %s mpi.MPI.Finalize(); }
        }
        """
            .formatted(fields, body));
    String path = System.getProperty("java.class.path");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-cp", path, source.toString()))
        .isZero();
  }
}
