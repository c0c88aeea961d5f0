package io.dogear.messaging.call;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dogear.messaging.transport.shm.SharedMemory;
import io.dogear.messaging.transport.shm.ShmTransport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SchedulerCallsTest {
  private static final Path OWN_THREAD = Path.of("/proc/thread-self");

  private ShmTransport transport;
  private String allowed;

  @BeforeEach
  void seatAnotherRankOnThisCore() throws IOException {
    assumeTrue(Runtime.getRuntime().availableProcessors() > 1);
    allowed = allowedCores(OWN_THREAD);
    try (SharedMemory memory = SharedMemory.create(2)) {
      transport = new ShmTransport(memory.locator(), 0, 2);
      new ShmTransport(memory.locator(), 1, 2).announceCore(SchedulerCalls.current());
    }
  }

  @Test
  void aThreadIsBoundOnlyWhileItSleeps() throws Exception {
    Sleeper sleeper = new Sleeper(Thread.ofPlatform().daemon());
    assertThat(sleeper.coresAsleep).isNotEqualTo(allowed);
    assertThat(sleeper.coresAwake.get()).isEqualTo(allowed);
  }

  @Test
  void aVirtualThreadNeverBindsItsCarrier() throws Exception {
    assertThat(new Sleeper(Thread.ofVirtual()).coresAsleep).isEqualTo(allowed);
  }

  /** Watches a thread sleep away from the other rank's core, and then wakes it. */
  private final class Sleeper {
    final String coresAsleep;
    final CompletableFuture<String> coresAwake = new CompletableFuture<>();

    Sleeper(Thread.Builder builder) throws Exception {
      CompletableFuture<Path> carrier = new CompletableFuture<>();
      Thread thread =
          builder.start(
              () -> {
                try {
                  carrier.complete(OWN_THREAD.toRealPath());
                  SchedulerCalls.avoid(transport, TimeUnit.HOURS.toNanos(1));
                  coresAwake.complete(allowedCores(OWN_THREAD));
                } catch (IOException e) {
                  carrier.completeExceptionally(e);
                  coresAwake.completeExceptionally(e);
                }
              });
      while (thread.isAlive() && thread.getState() != Thread.State.TIMED_WAITING) {
        Thread.sleep(1);
      }
      coresAsleep = allowedCores(carrier.get());
      LockSupport.unpark(thread);
      thread.join();
    }
  }

  private static String allowedCores(Path thread) throws IOException {
    return Files.readAllLines(thread.resolve("status")).stream()
        .filter(line -> line.startsWith("Cpus_allowed_list"))
        .findAny()
        .orElseThrow();
  }
}
