package io.dogear.recovery.rank;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.control.Lease;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class LeaseFenceTest {
  private LeaseFence fence;
  private int renewals;

  @Test
  void afterASuspensionThatOnlyTheWallClockShowsAChangeWaitsForARenewal() {
    fence =
        new LeaseFence(
            new Lease(Duration.ofHours(1)),
            () -> false,
            () -> {
              if (++renewals == 3) {
                fence.renewed(LeaseFence.Moment.now(), 0);
              }
            });
    fence.enter();
    assertThat(renewals).isZero();

    long twoHoursAgo = System.currentTimeMillis() - Duration.ofHours(2).toMillis();
    fence.renewed(new LeaseFence.Moment(System.nanoTime(), twoHoursAgo), 0);
    fence.enter();

    assertThat(renewals).isEqualTo(3);
  }

  /** Makes one change, outlives its lease, and is stopped in the middle of a second change. */
  static final class Stopped {
    private static LeaseFence fence;

    public static void main(String[] args) throws Exception {
      Runnable renew = () -> fence.renewed(LeaseFence.Moment.now(), 0);
      fence = new LeaseFence(new Lease(Duration.ofSeconds(3)), () -> true, renew);
      ProcessBuilder stop = new ProcessBuilder("sh", "-c", "kill -s STOP $PPID");
      fence.enter();
      fence.leave();
      Thread.sleep(3100);
      System.out.println("alive");
      fence.enter();
      stop.start().waitFor();
      Thread.sleep(Long.MAX_VALUE);
    }
  }

  @Test
  @Tag("slow")
  void theKernelEndsARankThatIsStoppedInsideAChangeButNotOneBetweenChanges()
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(ProcessHandle.current().info().command().orElseThrow());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Stopped.class.getName()));
    Process rank = new ProcessBuilder(command).redirectErrorStream(true).start();
    try {
      assertThat(rank.waitFor(2, MINUTES)).isTrue();
      assertThat(new String(rank.getInputStream().readAllBytes(), UTF_8)).endsWith("alive\n");
      assertThat(rank.exitValue()).isEqualTo(137);
    } finally {
      rank.destroyForcibly();
    }
  }
}
