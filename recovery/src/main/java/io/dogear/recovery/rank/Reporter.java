package io.dogear.recovery.rank;

import io.dogear.ckpt.cut.CheckpointListener;
import io.dogear.ckpt.cut.CutReport;
import io.dogear.messaging.call.Rank;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.control.RankReport;
import io.dogear.store.CheckpointNames;
import io.dogear.store.RankReceipt;
import io.dogear.store.disk.IoRetry;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a rank's {@link RankReport} up to date. Any thread may call, and each write renews the
 * lease.
 */
final class Reporter implements CheckpointListener {
  private final ControlFile slot;
  private final LeaseWatchdog lease;
  private final RankReport report = new RankReport();
  private volatile @Nullable Rank rank;
  private volatile @Nullable Runnable onAsk;

  Reporter(ControlFile slot, LeaseWatchdog lease) {
    this.slot = slot;
    this.lease = lease;
    report.process(ProcessId.current());
  }

  /** From now on reports this rank's calls, and runs {@code asked} when it waits for an answer. */
  void follow(Rank followed, Runnable asked) {
    rank = followed;
    onAsk = asked;
    // The first beat says that the ranks have met, so that a crash from here on is not the MPI's.
    send();
  }

  synchronized void enter(RankReport.Phase phase) {
    report.phase(phase);
    sendSurely();
  }

  synchronized void fail(RankReport.Cause cause, int code, String text) {
    report.failure(new RankReport.Failure(cause, code, text));
    sendSurely();
  }

  synchronized void signalled(int number) {
    report.stopSignal(number);
    send();
  }

  synchronized void exiting() {
    report.exiting();
    sendSurely();
  }

  @Override
  public synchronized void ask(@Nullable String name, long after) {
    String checked = name == null ? null : CheckpointNames.check(name);
    report.ask(new RankReport.Ask(checked, after, Objects.requireNonNull(rank).calls()));
    send();
    Objects.requireNonNull(onAsk).run();
  }

  @Override
  public synchronized void cut(long number) {
    report.cut(number);
    send();
  }

  @Override
  public synchronized void drained(long number) {
    report.drained(number);
    send();
  }

  @Override
  public void broken(Thread thread, Throwable cause) {
    try {
      fail(
          RankReport.Cause.ACCIDENT,
          1,
          "lost Dogear's thread '" + thread.getName() + "' to " + cause);
    } finally {
      LeaseWatchdog.halt();
    }
  }

  @Override
  public synchronized void saved(long number, RankReceipt receipt, CutReport cut) {
    report.saved(number, new RankReport.Share(receipt, cut));
    send();
  }

  @Override
  public synchronized void declined(long number, String reason) {
    report.declined(number, reason);
    send();
  }

  /** Writes the report. If that fails, the next beat says it all again. */
  synchronized void send() {
    try {
      write();
    } catch (IOException | OutOfMemoryError e) {
      // The lease runs out if this lasts.
    }
  }

  /** As {@link #send}, for news that the rank may not live to repeat. */
  private void sendSurely() {
    try {
      IoRetry.run(this::write);
    } catch (IOException e) {
      // The supervisor goes by the exit code.
    }
  }

  private void write() throws IOException {
    Rank current = rank;
    if (current != null) {
      report.progress(current.calls(), current.waitingIn(), current.attachment() != null);
    }
    // A channel refuses a thread whose interrupt is pending, as the program's may be.
    boolean interrupted = Thread.interrupted();
    try {
      slot.write(report.toJson());
      lease.renewed();
    } catch (NoSuchFileException revoked) {
      LeaseWatchdog.halt();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
