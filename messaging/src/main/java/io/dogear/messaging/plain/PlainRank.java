package io.dogear.messaging.plain;

import io.dogear.base.thread.ServiceThreads;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.Placement;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.call.RankHost;
import io.dogear.messaging.transport.Transport;
import io.dogear.messaging.transport.foreign.LauncherEnvironment;
import io.dogear.messaging.transport.foreign.MpiLibraryException;
import io.dogear.messaging.transport.shm.SharedMemory;
import io.dogear.messaging.transport.shm.ShmTransport;
import java.util.List;
import java.util.function.Consumer;

/** Stands in for the supervisor. A rank that fails just exits, and its launcher ends the others. */
public final class PlainRank implements RankHost {
  private static final String NO_SHM_VARIABLE = "DOGEAR_NO_SHM";

  private final Transport transport;
  private final Rank rank;

  private PlainRank(Transport transport, ServiceThreads threads) {
    this.transport = transport;
    this.rank = new Rank(transport);
    rank.engine().placements().startOn(transport.placement());
    rank.allowThreads(threads);
  }

  /**
   * This JVM's rank. A JVM that is not yet a rank joins the job of the native launcher that has
   * started it. With no launcher, the JVM becomes the only rank of a job.
   */
  public static synchronized Rank join() {
    if (CurrentRank.installed() == null) {
      LauncherEnvironment launch = LauncherEnvironment.of(System.getenv());
      if (launch == null) {
        standAlone();
      } else {
        connect(launch);
      }
    }
    return CurrentRank.current();
  }

  private static void standAlone() {
    try (SharedMemory memory = SharedMemory.create(1)) {
      PlainRank host = new PlainRank(new ShmTransport(memory.locator(), 0, 1), threadsOf(0));
      CurrentRank.install(host.rank, host);
    }
    System.err.println(
        "dogear: this JVM runs as the only rank and takes no checkpoints; use 'dogear run -n RANKS'"
            + " for more ranks and for checkpoints");
  }

  private static void connect(LauncherEnvironment launch) {
    try {
      boolean sharedMemory = System.getenv(NO_SHM_VARIABLE) == null;
      Consumer<String> broken = why -> end(launch.rank(), 1, why);
      ServiceThreads threads = threadsOf(launch.rank());
      PlainRank host = new PlainRank(launch.connect(sharedMemory, broken, threads), threads);
      CurrentRank.install(host.rank, host);
    } catch (MpiLibraryException e) {
      end(launch.rank(), 1, String.valueOf(e.getMessage()));
    }
    if (launch.rank() == 0) {
      System.err.println("dogear: this job takes no checkpoints; they need 'dogear run'");
    }
  }

  private static ServiceThreads threadsOf(int rank) {
    return new ServiceThreads((thread, e) -> end(rank, 1, thread.getName() + " died of " + e));
  }

  private static void end(int rank, int code, String reason) {
    System.out.flush();
    System.err.println("dogear: rank " + rank + " ends the job: " + reason);
    // Only the low byte reaches the launcher, and 0 there would mean success.
    Runtime.getRuntime().halt((code & 0xff) == 0 ? 1 : code);
  }

  @Override
  public void abort(int code, String reason) {
    end(transport.rank(), code, reason);
  }

  @Override
  public List<String> launcherArguments() {
    return List.of();
  }

  @Override
  public Placement placement() {
    return transport::host;
  }

  @Override
  public void finalized() {
    rank.close();
    transport.close();
  }
}
