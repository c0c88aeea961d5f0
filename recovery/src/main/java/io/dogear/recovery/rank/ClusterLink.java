package io.dogear.recovery.rank;

import com.grack.nanojson.JsonObject;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.messaging.transport.Transport;
import io.dogear.messaging.transport.foreign.ClusterTransport;
import io.dogear.messaging.transport.foreign.LauncherEnvironment;
import io.dogear.messaging.transport.foreign.MpiLibraryException;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.Lease;
import io.dogear.recovery.text.Units;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Connects a rank that a native launcher started, and ends it when its supervisor or a neighbouring
 * host falls silent. Silence is counted in looks and not in time, so it survives a suspension.
 */
public final class ClusterLink {
  private static final int LOOKS_PER_LEASE = 8;

  /** Lets the rank whose end broke the connection be the one that is reported. */
  private static final long BLAME_NANOS = 2_000_000_000;

  /**
   * What stands in a {@link RankArguments} for the shared memory, which the ranks make themselves.
   *
   * @param sharedMemory whether ranks on one host use rings
   * @param termStops whether SIGTERM at a rank asks for the job to stop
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

  private final RankArguments placement;
  private final AttemptSpec assignment;
  private final RankExit fate;

  ClusterLink(RankArguments placement, AttemptSpec assignment, RankExit fate) {
    this.placement = placement;
    this.assignment = assignment;
    this.fate = fate;
  }

  Transport connect(Route route) {
    watch(this::pulse, () -> true, LeaseWatchdog::halt);
    ClusterTransport transport = join(route);
    for (int peer : transport.watched()) {
      String silence =
          "heard nothing from rank %d, on another host, for %s"
              .formatted(peer, Units.duration(assignment.lease().length()));
      watch(() -> transport.beatsFrom(peer), transport::isOpen, () -> fate.accident(silence));
    }
    return transport;
  }

  private ClusterTransport join(Route route) {
    LauncherEnvironment launch = LauncherEnvironment.of(System.getenv());
    if (launch == null
        || !List.of(launch.rank(), launch.size())
            .equals(List.of(placement.rank(), assignment.ranks()))) {
      throw new RestartRefusedException(
          "the launcher did not start one job of %d ranks: %s"
              .formatted(assignment.ranks(), launch));
    }
    try {
      return launch.connect(route.sharedMemory, this::broken);
    } catch (MpiLibraryException e) {
      throw new RestartRefusedException(e.getMessage() + ", or use --mpi-library");
    }
  }

  private void broken(String reason) {
    LockSupport.parkNanos(BLAME_NANOS);
    fate.accident("lost its connections: " + reason);
  }

  private long pulse() {
    JsonObject pulse = placement.files().pulse().poll();
    return Objects.requireNonNullElseGet(pulse, JsonObject::new).getLong("beat");
  }

  /** Acts when a count that should be growing has stood still for a lease. */
  private void watch(LongSupplier count, BooleanSupplier wanted, Runnable silent) {
    long intervalNanos = Math.ceilDiv(assignment.lease().length().toNanos(), LOOKS_PER_LEASE);
    Lease.Tracker tracker = assignment.lease().track(0);
    Runnable looking =
        () -> {
          for (long now = 0; !tracker.hasExpired(now); ) {
            // An interrupt from the program would end each wait at once.
            boolean _ = Thread.interrupted();
            LockSupport.parkNanos(intervalNanos);
            try {
              tracker.observe(count.getAsLong(), now + intervalNanos);
              now += intervalNanos;
            } catch (OutOfMemoryError e) {
              // The program has filled the heap. It either makes room or fails by itself.
            }
          }
          if (wanted.getAsBoolean()) {
            silent.run();
          }
        };
    Thread.ofPlatform()
        .name("dogear-link")
        .daemon()
        .uncaughtExceptionHandler((_, e) -> fate.accident("lost its watch on other hosts to " + e))
        .start(looking);
  }
}
