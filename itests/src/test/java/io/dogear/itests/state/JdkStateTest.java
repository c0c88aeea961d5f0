package io.dogear.itests.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JdkStateTest {
  @TempDir Path temp;

  @Test
  void whatTheProgramChangedInsideTheJdkOutlivesTwoKills() throws Exception {
    Stage stage = new Stage(temp, "job");
    stage.crashIn(0, 1);
    try (Job job = stage.job(1, JdkUser.class)) {
      job.run().expect(0);

      assertThat(job.events("resuming")).hasSize(2);
      assertThat(job.output(0))
          .isEqualTo(
              """
              archives: [[held 0, held 1, held 2], [found 0, found 1, found 2]]
              names: [[Thread-1 pool-1-thread-1 ForkJoinPool-1-worker-1, \
              Thread-2 pool-2-thread-1 ForkJoinPool-2-worker-1, \
              Thread-3 pool-3-thread-1 ForkJoinPool-3-worker-1]]
              ids: [true, true]
              lambdas: [3, true]
              failed class: [ExceptionInInitializerError (no licence), NoClassDefFoundError \
              (Exception java.lang.IllegalStateException: no licence [in thread "main"])]
              assertions: [true]
              MBeans: [3, 3]
              ImageIO: [false, true]
              JNDI: [true, built]
              security: [jks, Own, null, 6, true, JdkUser]
              network: [ada, oat, 8, false, false, 77]
              registries: [9, kelvin, 850, solver, 7, +05:00]
              events: [[bundle, garbage, initialiser, registered, configured]]
              clean-ups: [[dropped cleaner, explicit, finalised, kept cleaner]]
              """);
    }
  }
}
