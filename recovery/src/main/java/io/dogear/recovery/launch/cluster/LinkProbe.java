package io.dogear.recovery.launch.cluster;

import io.dogear.base.thread.ServiceThreads;
import io.dogear.messaging.transport.foreign.ClusterTransport;
import io.dogear.messaging.transport.foreign.LauncherEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One of two processes that try to reach each other through the native MPI, as ranks would. */
public final class LinkProbe {
  private LinkProbe() {}

  /** Takes the milliseconds for which to try, and the file to make if they meet. */
  public static void main(String[] arguments) throws IOException {
    // The launcher may have lost its hold on this process by then.
    CompletableFuture.delayedExecutor(Long.parseLong(arguments[0]), TimeUnit.MILLISECONDS)
        .execute(LinkProbe::giveUp);
    LauncherEnvironment launch = Objects.requireNonNull(LauncherEnvironment.of(System.getenv()));
    ServiceThreads threads = new ServiceThreads((_, _) -> giveUp());
    try (ClusterTransport _ = launch.connect(false, _ -> giveUp(), threads)) {
      Files.write(Path.of(arguments[1]), new byte[0]);
    }
  }

  private static void giveUp() {
    Runtime.getRuntime().halt(1);
  }
}
