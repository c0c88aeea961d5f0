package io.dogear.recovery.rank;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.thread.Agent;
import io.dogear.base.thread.AgentThread;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.ckpt.runtime.BulkParts;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.DiskOrders;
import io.dogear.recovery.control.DiskReport;
import io.dogear.recovery.control.DiskReport.Task;
import io.dogear.store.Checkpoint;
import io.dogear.store.Epoch;
import io.dogear.store.LocalRoot;
import io.dogear.store.LocalStore;
import io.dogear.store.disk.PrivateFiles;
import io.dogear.store.local.DiskSurvey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the {@link DiskOrders} for one disk, in the first rank on that disk. A copy to the
 * job directory has a thread of its own, so a slow copy never holds up the next parity.
 */
final class DiskKeeper implements Agent {
  private static final long MAX_POLL_NANOS = 200_000_000;

  /** Limits all keepers together to 2,000 reads a second in a checkpoint, and 200 otherwise. */
  private static final long MIN_POLL_NANOS_PER_KEEPER = 500_000;

  private static final long IDLE_POLL_NANOS_PER_KEEPER = 5_000_000;
  private static final long FIRST_HOLD_NANOS = 1_000_000_000;
  private static final long HOLD_STEP_NANOS = 10_000_000;
  private static final int MAX_FAILURE_CHARS = 1000;

  private interface Work {
    void run() throws IOException;
  }

  private final DiskLink link;
  private final LocalRoot root;
  private final Path work;
  private final ControlFile ordersFile;
  private final ControlFile reportFile;
  private final int keepers;
  private final AgentThread thread;
  private final Executor copier;
  private volatile long activeAtNanos = System.nanoTime();
  private volatile @Nullable DiskOrders obeyed;
  private volatile long newestCut;

  /** For how long the present copy has given way. Only the copying thread uses this. */
  private long heldNanos;

  private DiskReport report;
  private boolean isReported;

  DiskKeeper(
      LocalStore store, DiskLink link, RankArguments arguments, Path work, ServiceThreads threads) {
    DiskSurvey survey = link.member.survey();
    this.link = link;
    this.root = store.root();
    this.work = work;
    this.ordersFile = arguments.files().diskOrders();
    this.reportFile = arguments.files().diskReport(arguments.rank());
    this.keepers = survey.keepers().size();
    this.thread = threads.agentThread("disk-keeper");
    this.copier = threads.executor("disk-copier");
    this.report =
        new DiskReport(
            arguments.rank() == 0 ? survey.keepers() : List.of(),
            survey.describeOwn(),
            store.problem(),
            link.member.held(),
            Map.of());
  }

  /** Reports before the rank runs, so that the job's first checkpoint can be a local one. */
  void start() {
    try {
      reportFile.create(report.toJson());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    isReported = true;
    thread.start(this);
  }

  /** Notes that this rank has taken its cut for a checkpoint. */
  void cut(long number) {
    newestCut = number;
  }

  /** Polls often for a while, since this rank has sealed its file and parity is next. */
  void expectOrders() {
    activeAtNanos = System.nanoTime();
    thread.wake();
  }

  @Override
  public long doWork() {
    DiskOrders before = obeyed;
    DiskOrders orders = DiskOrders.fromJson(ordersFile.poll());
    if (orders != null && !orders.equals(before)) {
      obeyed = orders;
      obey(before == null ? new DiskOrders(0, 0, null, List.of(), -1) : before, orders);
      activeAtNanos = System.nanoTime();
    }
    send(UnaryOperator.identity());
    long idleNanos = Math.max(MAX_POLL_NANOS, keepers * IDLE_POLL_NANOS_PER_KEEPER);
    long quietNanos = System.nanoTime() - activeAtNanos;
    return Math.clamp(quietNanos / 16, (1 + keepers) * MIN_POLL_NANOS_PER_KEEPER, idleNanos);
  }

  private void obey(DiskOrders before, DiskOrders orders) {
    LocalStore.Member member = link.member;
    if (orders.protect() > before.protect()) {
      link.expectRequests.run();
      Path draft = Epoch.draftIn(work, orders.protect());
      perform(Task.PROTECT, "" + orders.protect(), () -> member.protect(draft, BulkParts::isBulk));
    }
    if (orders.copyDraft() > before.copyDraft()) {
      Path draft = Epoch.draftIn(work, orders.copyDraft());
      perform(Task.COPY_DRAFT, "" + orders.copyDraft(), () -> member.copyDraft(draft));
    }
    DiskOrders.Copy copy = orders.copy();
    if (copy != null && !copy.equals(before.copy())) {
      copier.execute(() -> perform(Task.COPY, copy.target().toString(), () -> copy(copy)));
    }
    if (orders.settled() > before.settled() || !orders.keep().equals(before.keep())) {
      prune();
    }
  }

  private void copy(DiskOrders.Copy copy) throws IOException {
    try {
      if (link.member.repair()) {
        send(each -> each.holding(link.member.held()));
      }
    } catch (IOException | DamagedDataException e) {
      // This disk may be full. The copy to the job directory protects the checkpoint all the same.
    }
    long begunAtNanos = System.nanoTime();
    heldNanos = 0;
    link.member.copy(
        Checkpoint.open(copy.checkpoint()),
        copy.target(),
        copy.base(),
        () -> giveWay(copy, begunAtNanos));
  }

  /**
   * Holds the copy while a checkpoint is being taken, whose small writes would otherwise queue
   * behind the copy's. A copy still gets half of the time, however often checkpoints come.
   *
   * @return whether the copy is still wanted
   */
  private boolean giveWay(DiskOrders.Copy copy, long begunAtNanos) {
    for (DiskOrders orders = requireNonNull(obeyed);
        copy.equals(orders.copy());
        orders = requireNonNull(obeyed)) {
      long now = System.nanoTime();
      if (newestCut <= orders.settled()
          || heldNanos > FIRST_HOLD_NANOS + (now - begunAtNanos) / 2) {
        return true;
      }
      LockSupport.parkNanos(HOLD_STEP_NANOS);
      heldNanos += System.nanoTime() - now;
    }
    return false;
  }

  /** A task that fails, for whatever reason, must not harm the rank. */
  private void perform(Task task, String subject, Work action) {
    String failure = "";
    try {
      action.run();
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      boolean isPlain = e.getClass() == IOException.class || e instanceof DamagedDataException;
      failure = isPlain ? String.valueOf(e.getMessage()) : e.toString();
    }
    String text = failure.substring(0, Math.min(failure.length(), MAX_FAILURE_CHARS));
    send(each -> each.with(task, new DiskReport.Answer(subject, text)));
  }

  /**
   * Lists the disk first, and reads the orders afterwards. The orders are gone once the attempt is
   * over, so a keeper that wakes on a paused host never deletes what a later attempt has written.
   */
  private void prune() {
    try {
      List<String> names = root.checkpoints();
      DiskOrders orders = DiskOrders.fromJson(ordersFile.readSettled());
      for (String name : names) {
        if (orders != null && !orders.keep().contains(name) && !isUnsettled(name, orders)) {
          PrivateFiles.remove(root.path().resolve(name));
        }
      }
    } catch (IOException | UncheckedIOException e) {
      // The next checkpoint tries again.
    }
  }

  private boolean isUnsettled(String name, DiskOrders orders) {
    String digits = name.replaceFirst("-.*", "");
    long number = digits.matches("[0-9]{1,18}") ? Long.parseLong(digits) : 0;
    return number > orders.settled() && name.equals(Epoch.localName(work, number));
  }

  /** Writes the report if it has changed, or if the last write has failed. */
  private synchronized void send(UnaryOperator<DiskReport> change) {
    DiskReport changed = change.apply(report);
    isReported &= changed.equals(report);
    report = changed;
    try {
      if (!isReported) {
        reportFile.write(report.toJson());
        isReported = true;
      }
    } catch (IOException e) {
      // The next poll tries again.
    }
  }
}
