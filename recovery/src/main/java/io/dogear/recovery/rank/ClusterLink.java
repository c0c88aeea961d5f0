package io.dogear.recovery.rank;

import com.grack.nanojson.JsonObject;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.thread.Agent;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.messaging.transport.Transport;
import io.dogear.messaging.transport.foreign.ClusterTransport;
import io.dogear.messaging.transport.foreign.LauncherEnvironment;
import io.dogear.messaging.transport.foreign.MpiLibraryException;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.Lease;
import io.dogear.recovery.control.RolledBackPaths;
import io.dogear.recovery.text.Units;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Connects a rank that a native launcher started, and ends it when its supervisor or a neighbouring
 * host falls silent. Silence is counted in polls and not by the clock, so a suspended job is not
 * taken for silent.
 */
public final class ClusterLink {
  private static final int POLLS_PER_LEASE = 8;

  /** A rank that loses a connection waits this long, so that the dead peer is reported first. */
  private static final long BLAME_NANOS = 2_000_000_000;

  /**
   * Takes the place of the shared memory's locator in {@link RankArguments}, since ranks on a
   * cluster make that memory themselves.
   *
   * @param sharedMemory whether ranks on one host use rings
   * @param termStops whether SIGTERM at a rank asks for the job to stop, and SIGUSR1 for a
   *     checkpoint
   */
  public record Route(boolean sharedMemory, boolean termStops) {
    private static final String MARK = "mpi";

    /** The command-line form. */
    public String toArgument() {
      return MARK + (sharedMemory ? ",shm" : "") + (termStops ? ",term" : "");
    }

    static @Nullable Route fromArgument(String argument) {
      return argument.startsWith(MARK)
          ? new Route(argument.contains(",shm"), argument.contains(",term"))
          : null;
    }
  }

  private final RankArguments arguments;
  private final AttemptSpec attempt;
  private final Reporter reporter;
  private final RankExit exit;
  private final ServiceThreads threads;

  ClusterLink(
      RankArguments arguments,
      AttemptSpec attempt,
      Reporter reporter,
      RankExit exit,
      ServiceThreads threads) {
    this.threads = threads;
    this.arguments = arguments;
    this.attempt = attempt;
    this.reporter = reporter;
    this.exit = exit;
  }

  Transport connect(Route route) {
    watch(this::pulse, () -> true, LeaseWatchdog::halt);
    ClusterTransport transport = join(route);
    for (int peer : transport.watched()) {
      String silence =
          "heard nothing from rank %d, on another host, for %s"
              .formatted(peer, Units.duration(attempt.lease().length()));
      watch(() -> transport.beatsFrom(peer), transport::isOpen, () -> exit.accident(silence));
    }
    return transport;
  }

  private ClusterTransport join(Route route) {
    LauncherEnvironment launch = LauncherEnvironment.of(System.getenv());
    launch = launch == null ? null : launch.expecting(attempt.ranks());
    if (launch == null
        || !List.of(launch.rank(), launch.size())
            .equals(List.of(arguments.rank(), attempt.ranks()))) {
      throw new RestartRefusedException(
          "the launcher did not start one job of %d ranks: %s".formatted(attempt.ranks(), launch));
    }
    try {
      // No rank runs the program before all have connected, so one rank does this for its host.
      if (LauncherEnvironment.mayBeFirstOnHost(System.getenv())) {
        new RolledBackPaths(arguments.files()).refresh();
      }
      return launch.connect(route.sharedMemory, this::broken, threads);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (MpiLibraryException e) {
      throw new RestartRefusedException(e.getMessage() + ", or use --mpi-library");
    }
  }

  private void broken(String reason) {
    LockSupport.parkNanos(BLAME_NANOS);
    exit.accident("lost its connections: " + reason);
  }

  private long pulse() {
    JsonObject pulse = reporter.route().poll(ControlRoute.Bulletin.PULSE);
    return Objects.requireNonNullElseGet(pulse, JsonObject::new).getLong("beat");
  }

  /** Acts when a count that should be growing has stood still for a lease. */
  private void watch(LongSupplier count, BooleanSupplier wanted, Runnable silent) {
    long intervalNanos = Math.ceilDiv(attempt.lease().length().toNanos(), POLLS_PER_LEASE);
    Lease.Tracker tracker = attempt.lease().track(0);
    long[] nowNanos = {0};
    Agent polling =
        () -> {
          tracker.observe(count.getAsLong(), nowNanos[0] + intervalNanos);
          nowNanos[0] += intervalNanos;
          if (!tracker.hasExpired(nowNanos[0])) {
            return intervalNanos;
          } else if (wanted.getAsBoolean()) {
            silent.run();
          }
          return Agent.DONE;
        };
    threads.agentThread("cluster-watch").start(polling, intervalNanos);
  }
}
