package io.dogear.recovery.rank;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.thread.Agent;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.messaging.transport.foreign.ClusterTransport;
import io.dogear.messaging.transport.foreign.LauncherEnvironment;
import io.dogear.messaging.transport.foreign.SideChannel;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.DiskOrders;
import io.dogear.recovery.control.Lease;
import io.dogear.store.Checkpoint;
import io.dogear.store.LocalStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Copies a local checkpoint to the job directory while no rank is running. A launcher starts one
 * such process on each host. The processes rebuild a lost host's files from parity, as ranks would.
 */
public final class DiskCollector {
  /**
   * The file that the collectors leave in the copy's directory, with why the checkpoint is lost.
   */
  public static final String LOSS_FILE = "lost";

  private DiskCollector() {}

  /** Takes the control file that holds the {@link DiskOrders.Copy}. */
  public static void main(String[] arguments) throws IOException {
    ControlFile order = new ControlFile(Path.of(arguments[0]));
    ServiceThreads threads = new ServiceThreads((_, _) -> LeaseWatchdog.halt());
    // The supervisor removes the order when it gives up, and so does its successor.
    Agent watching =
        () -> {
          if (Files.notExists(order.file())) {
            LeaseWatchdog.halt();
          }
          return Lease.BEAT.toNanos();
        };
    threads.agentThread("lease").start(watching);
    LauncherEnvironment launch = requireNonNull(LauncherEnvironment.of(System.getenv()));
    try (ClusterTransport transport = launch.connect(false, _ -> LeaseWatchdog.halt(), threads)) {
      collect(order, transport.rank(), transport.size(), transport.sideChannel(), threads);
    }
  }

  /** Does the same in this process, for a job on one host. */
  public static void collectHere(ControlFile order) throws IOException {
    collect(order, 0, 1, null, new ServiceThreads(Thread.currentThread().getThreadGroup()));
  }

  private static void collect(
      ControlFile order, int rank, int size, @Nullable SideChannel side, ServiceThreads threads)
      throws IOException {
    DiskOrders.Copy copy = DiskOrders.Copy.fromJson(requireNonNull(order.read()));
    Checkpoint checkpoint = Checkpoint.open(copy.checkpoint());
    LocalStore store =
        new LocalStore(requireNonNull(checkpoint.layout()).root(), false, checkpoint);
    LocalStore.Member member = new DiskLink(store, rank, size, side, threads).member;
    String loss = member.loss();
    try {
      if (loss == null && member.survey().isKeeper()) {
        member.copy(checkpoint, copy.target(), copy.base(), () -> true);
      }
    } catch (DamagedDataException e) {
      loss = e.getMessage();
    }
    if (loss != null && member.survey().isKeeper()) {
      Files.writeString(copy.target().resolve(LOSS_FILE), loss);
    }
  }
}
