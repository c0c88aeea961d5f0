package io.dogear.recovery.rank;

import com.grack.nanojson.JsonObject;
import io.dogear.base.thread.Agent;
import io.dogear.base.thread.AgentThread;
import io.dogear.ckpt.activity.ActivitySampler;
import io.dogear.ckpt.activity.RankActivity;
import io.dogear.ckpt.runtime.RankRuntime;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.Rank;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.rank.ControlRoute.Urgency;
import io.dogear.store.ReadProgress;
import io.dogear.store.disk.IoRetry;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a rank's {@link RankReport} file up to date. Any thread may call. Each write is a beat, and
 * renews the lease.
 */
final class Reporter implements Agent {
  private final LeaseWatchdog watchdog;
  private final LeaseFence fence;
  private final long beatNanos;

  /** Guarded by its own monitor, which unlike the reporter's monitor is never held during I/O. */
  private final RankReport report = new RankReport();

  private volatile ControlRoute route;
  private volatile @Nullable AgentThread heartbeat;
  private volatile boolean hasNews;
  private volatile boolean connected;
  private volatile boolean running;
  private @Nullable ActivitySampler sampler;
  private long sampledNanos = System.nanoTime();

  /** The JVM clears this before it throws {@link OutOfMemoryError}, on whichever thread. */
  private final SoftReference<Object> heapCanary = new SoftReference<>(new Object());

  Reporter(ControlRoute route, LeaseWatchdog watchdog, LeaseFence fence, long beatNanos) {
    this.fence = fence;
    this.route = route;
    this.watchdog = watchdog;
    this.beatNanos = beatNanos;
    report.process(ProcessId.current());
  }

  void startBeating(AgentThread thread) {
    heartbeat = thread;
    thread.start(this, beatNanos);
  }

  @Override
  public long doWork() {
    // The heartbeat is also woken for each step of a checkpoint, whose news must not wait.
    boolean news = hasNews;
    long dueNanos = news ? 2 * beatNanos : beatNanos / 2;
    hasNews = false;
    if (running && System.nanoTime() - sampledNanos > dueNanos) {
      sampleActivity();
      sampledNanos = System.nanoTime();
    }
    send(news ? Urgency.NEWS : Urgency.BEAT);
    return beatNanos;
  }

  /** Has the beats say from now on what the program's threads are doing. */
  void programRuns() {
    running = true;
  }

  private void sampleActivity() {
    try {
      if (sampler == null) {
        sampler = Objects.requireNonNull(RankRuntime.current()).newActivitySampler();
      }
      RankActivity activity = sampler.sample();
      apply(each -> each.activity(activity));
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      // A full heap, for one. The report keeps the last sample, and the next beat tries again.
    }
  }

  /** The first beat says that the ranks have met, so that a later crash is not the MPI's. */
  void connected(ControlRoute fromNowOn) {
    route = fromNowOn;
    connected = true;
    send(Urgency.VITAL);
  }

  /** Tries to renew the lease at once, in the rank's own file. */
  void renew() {
    send(Urgency.VITAL);
  }

  ControlRoute route() {
    return route;
  }

  void fail(RankReport.Cause cause, int code, String text) {
    sendSurely(each -> each.failure(new RankReport.Failure(cause, code, text)));
  }

  /** Changes the report, and leaves the writing to the heartbeat's thread. */
  void sendSoon(Consumer<RankReport> change) {
    apply(change);
    sendSoon();
  }

  void sendSoon() {
    hasNews = true;
    Objects.requireNonNull(heartbeat).wake();
  }

  /**
   * Changes the report and writes it. If the write fails, the next beat repeats the whole report.
   */
  void send(Consumer<RankReport> change) {
    apply(change);
    send(Urgency.NEWS);
  }

  /** As {@link #send(Consumer)}, for news that the rank may not live to repeat. */
  void sendSurely(Consumer<RankReport> change) {
    apply(change);
    try {
      IoRetry.run(() -> write(Urgency.VITAL));
    } catch (IOException e) {
      // The supervisor goes by the exit code.
    }
  }

  private void apply(Consumer<RankReport> change) {
    synchronized (report) {
      change.accept(report);
    }
  }

  private void send(Urgency urgency) {
    try {
      write(urgency);
    } catch (IOException | OutOfMemoryError e) {
      // The lease runs out if this lasts.
    }
  }

  private synchronized void write(Urgency urgency) throws IOException {
    Rank rank = CurrentRank.installed();
    JsonObject json;
    synchronized (report) {
      if (rank != null) {
        report.progress(rank.calls(), rank.waitingIn(), rank.attachment() != null);
      } else if (connected) {
        report.progress(0, null, false);
      }
      report.bytesRead(ReadProgress.bytes());
      if (heapCanary.get() == null) {
        report.heapWasFull(Runtime.getRuntime().maxMemory());
      }
      json = new JsonObject(report.toJson());
    }
    // A channel refuses a thread whose interrupt is pending, as the program's may be.
    boolean interrupted = Thread.interrupted();
    try {
      LeaseFence.Moment began = LeaseFence.Moment.now();
      long agoNanos = route.send(new RankReport(json), urgency);
      watchdog.renewed(agoNanos);
      fence.renewed(began, agoNanos);
    } catch (NoSuchFileException revoked) {
      LeaseWatchdog.halt();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
