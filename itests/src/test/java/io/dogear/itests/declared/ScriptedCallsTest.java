package io.dogear.itests.declared;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.ckpt.declared.DeclaredState;
import io.dogear.ckpt.declared.Variable;
import io.dogear.recovery.check.Job;
import io.dogear.testkit.Jobs;
import io.dogear.testkit.JobsExtension;
import mpi.MPI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(JobsExtension.class)
class ScriptedCallsTest {
  /** Makes several calls between two points. */
  public static final class Stepper {
    private Stepper() {}

    public static void main(String[] args) throws Exception {
      MPI.Init(args);
      DeclaredState state = DeclaredState.open();
      Variable<Integer> step = state.shared("step", Integer.class, 0);
      for (; step.get() < 8; step.set(step.get() + 1)) {
        state.point();
        for (int call = 0; call < 3; call++) {
          MPI.COMM_WORLD.barrier();
        }
      }
      System.out.println(step.get());
      MPI.Finalize();
    }
  }

  @Test
  void aScriptedKillHappensOnceThoughTheCallsCountFromOneAgain(Jobs jobs) {
    Job job = jobs.of(2, Stepper.class);

    job.run("--at", "0:10:kill").expect(0);

    assertThat(job.events("restarting")).hasSize(1);
    assertThat(job.output(0)).isEqualTo("8\n");
  }

  @Test
  void aScriptedCallDoesNotHoldUpACheckpointThatWaitsForAPoint(Jobs jobs) {
    Job job = jobs.of(2, Stepper.class);

    job.run("--every", "never", "--at", "0:10-20").expect(0);

    assertThat(job.events("committed")).isNotEmpty();
    assertThat(job.output(0)).isEqualTo("8\n");
  }
}
