package io.dogear.recovery.rank;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.messaging.transport.Transport;
import io.dogear.messaging.transport.foreign.ClusterTransport;
import io.dogear.messaging.transport.foreign.SideChannel;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.LocalSpec;
import io.dogear.store.Checkpoint;
import io.dogear.store.LocalStore;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One rank's use of the hosts' own disks, in a job with {@code --local-dir}. */
final class RankDisks {
  private final RankArguments arguments;
  private final AttemptSpec attempt;
  private final LocalSpec spec;
  private final LocalStore store;
  private @Nullable DiskLink link;
  private volatile @Nullable DiskKeeper keeper;

  /** Looks at this host's disk. That may be slow, so it comes before the ranks meet. */
  RankDisks(RankArguments arguments, AttemptSpec attempt, LocalSpec spec) {
    this.arguments = arguments;
    this.attempt = attempt;
    this.spec = spec;
    Path checkpoint = spec.restores() ? attempt.checkpoint() : null;
    this.store =
        new LocalStore(
            spec.root(), spec.writes(), checkpoint == null ? null : Checkpoint.open(checkpoint));
  }

  /**
   * Learns what the other hosts have. All ranks call this together.
   *
   * @throws DamagedDataException if the resumed checkpoint is lost
   */
  void meet(Transport transport, ServiceThreads threads) {
    SideChannel side = transport instanceof ClusterTransport cluster ? cluster.sideChannel() : null;
    DiskLink met = new DiskLink(store, arguments.rank(), attempt.ranks(), side, threads);
    link = met;
    if (spec.mustExist() && met.member.survey().isMissingEverywhere()) {
      throw new RestartRefusedException(
          store.problem()
              + ". --local-dir must name a directory on each host that you may write to, or a new"
              + " directory in such a directory");
    }
    String loss = met.member.loss();
    if (loss != null) {
      throw new DamagedDataException(loss);
    }
    if (met.member.survey().isKeeper()) {
      DiskKeeper started = new DiskKeeper(store, met, arguments, attempt.work(), threads);
      started.start();
      keeper = started;
    }
  }

  Checkpoint reach(Checkpoint resumed) {
    return spec.restores() ? requireNonNull(link).member.reach(resumed) : resumed;
  }

  /** Notes that this rank has taken its cut. */
  void cut(long number) {
    DiskKeeper own = keeper;
    if (own != null) {
      own.cut(number);
    }
  }

  /** Notes that this rank has sealed its file. */
  void saved() {
    DiskKeeper own = keeper;
    if (own != null) {
      own.expectOrders();
    }
  }
}
