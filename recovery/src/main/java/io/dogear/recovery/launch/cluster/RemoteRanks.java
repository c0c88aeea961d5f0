package io.dogear.recovery.launch.cluster;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.Lease;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.control.ProcessMark;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.input.JobInput;
import io.dogear.recovery.launch.RankProcesses;
import io.dogear.recovery.text.Units;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The ranks of one launcher process, which can be seen and reached only through files. */
final class RemoteRanks implements RankProcesses {
  private static final long POLL_NANOS = 10_000_000;

  /** For a launcher to pass on the last output of ranks that have ended. */
  private static final Duration DRAIN = Duration.ofSeconds(30);

  /** For ranks to start and meet, on top of the time for which any rank may be frozen. */
  private static final Duration START = Duration.ofMinutes(2);

  private final LaunchCommand command;
  private final Process launcher;
  private final AttemptSpec spec;
  private final AttemptFiles files;
  private final ProcessMark mark;
  private final JobInput input;
  private final EventJournal journal;
  private final RankReport[] reports;
  private final Lease.Tracker[] beats;
  private Map<Integer, Integer> exits = Map.of();
  private boolean launcherEnded;
  private boolean anyReported;
  private long now = System.nanoTime();
  private volatile boolean closed;

  RemoteRanks(
      LaunchCommand command,
      Process launcher,
      AttemptSpec spec,
      AttemptFiles files,
      ProcessMark mark,
      JobInput input,
      EventJournal journal) {
    this.command = command;
    this.launcher = launcher;
    this.spec = spec;
    this.files = files;
    this.mark = mark;
    this.input = input;
    this.journal = journal;
    this.reports = new RankReport[spec.ranks()];
    this.beats = new Lease.Tracker[reports.length];
    Arrays.fill(reports, new RankReport());
    Arrays.setAll(beats, _ -> spec.lease().track(now));
    Lease.startBeating("dogear-pulse", this::pulse);
  }

  /** No rank is this process's child, so this is how they can tell that it has died. */
  private boolean pulse(long beat) {
    try {
      if (!closed) {
        files.pulse().write(JsonObject.builder().value("beat", beat).done());
      }
    } catch (IOException e) {
      // The ranks halt if this lasts.
    }
    return !closed;
  }

  /** Whether the ranks came as far as meeting, which is when they begin to beat. */
  boolean haveMet() {
    return Arrays.stream(reports).anyMatch(report -> report.beat() > 0);
  }

  /** Whether the ranks ended as they would if the native MPI's network had failed. */
  boolean mayHaveLostTouch() {
    return !haveMet()
        || Arrays.stream(reports)
            .map(RankReport::failure)
            .anyMatch(failure -> failure != null && failure.cause() == RankReport.Cause.ACCIDENT);
  }

  /** The hosts that ranks have reported from. */
  List<String> hosts() {
    return Arrays.stream(reports)
        .map(RankReport::process)
        .filter(Objects::nonNull)
        .map(ProcessId::host)
        .distinct()
        .toList();
  }

  @Override
  public void refresh() {
    now = System.nanoTime();
    // The launcher comes first, so that the exits listed after its end are all there will be.
    launcherEnded = !launcher.isAlive();
    exits = new RankScript(files).exits();
  }

  @Override
  public void noteReport(int rank, RankReport report) {
    beats[rank].observe(report.beat(), now);
    reports[rank] = report;
    anyReported = true;
  }

  @Override
  public OptionalInt exitCode(int rank) {
    Integer code = exits.get(rank);
    return code == null ? OptionalInt.empty() : OptionalInt.of(code);
  }

  @Override
  public @Nullable String accident(int rank) {
    Integer code = exits.get(rank);
    if (code == null) {
      return launcherEnded
          ? command + " exited with code " + launcher.exitValue() + " before the job was done"
          : null;
    }
    // That is how a native MPI gives up, when it has lost a peer.
    boolean abrupt = reports[rank].process() != null && !reports[rank].isExiting();
    return abrupt && code != 0 && code <= SIGNALLED
        ? "rank " + rank + " ended abruptly with code " + code
        : null;
  }

  @Override
  public boolean isFrozen(int rank) {
    ProcessId process = reports[rank].process();
    if (process == null || reports[rank].beat() == 0) {
      boolean queued = command.kind.isSchedulers() && !anyReported;
      return !queued && beats[rank].silentNanos(now) > START.toNanos();
    }
    return process.isHere() ? ProcessId.isStopped(process.pid()) : beats[rank].isOverdue(now);
  }

  @Override
  public void kill(int rank) {
    ProcessId process = reports[rank].process();
    if (process != null) {
      process.kill();
    }
    PrivateFiles.remove(files.report(rank).file());
    int relay = reports[rank].relay();
    if (relay >= 0 && !closed && (process == null || !process.isHere())) {
      // The rank finds its file gone only once its relay has stopped writing for it.
      PrivateFiles.remove(files.report(relay).file());
    }
  }

  /**
   * A rank halts when it finds its report gone, or has been unable to write it for its lease. So
   * this method either sees each rank end, or waits until it must have.
   */
  @Override
  public void close() {
    closed = true;
    boolean endedAlone = exits.size() == reports.length;
    boolean allRead = true;
    for (int rank = 0; rank < reports.length; rank++) {
      try {
        JsonObject last = allRead ? files.report(rank).readSettled() : null;
        if (last != null) {
          noteReport(rank, new RankReport(last));
        }
      } catch (UncheckedIOException e) {
        allRead = false;
      }
    }
    // No rank runs the program until all have reported and met.
    boolean harmless =
        allRead && Arrays.stream(reports).anyMatch(report -> report.process() == null);
    for (int rank = 0; rank < reports.length; rank++) {
      PrivateFiles.remove(files.report(rank).file());
    }
    long revokedAt = System.nanoTime();
    Duration lease = spec.lease().length();
    await(() -> launcherEnded || exits.size() == reports.length, revokedAt, lease.dividedBy(2));
    if (exits.size() == reports.length) {
      boolean _ = SiteCommand.ends(launcher, endedAlone ? DRAIN : lease.dividedBy(8));
    }
    SiteCommand.end(launcher);
    input.attemptEnded();
    IntStream.range(0, reports.length).forEach(this::kill);
    refresh();
    if (exits.size() < reports.length || exits.values().stream().anyMatch(code -> code != 0)) {
      // The ranks' scripts do this on the other hosts.
      mark.endProcesses();
    }
    if (!harmless && !allGone()) {
      Duration wait = spec.lease().takeoverWait();
      journal.announce(
          "fencing",
          "waiting up to "
              + Units.duration(wait)
              + " until the ranks that can't be reached have certainly halted (--lease)");
      await(this::allGone, revokedAt, wait);
      if (!allGone()) {
        spec.job().markUnreachedRanks();
      }
    }
  }

  private boolean allGone() {
    return IntStream.range(0, reports.length).allMatch(this::isGone);
  }

  private boolean isGone(int rank) {
    ProcessId process = reports[rank].process();
    return exits.containsKey(rank) || (process != null && process.isHere() && !process.isAlive());
  }

  private void await(BooleanSupplier done, long since, Duration timeout) {
    for (refresh(); !done.getAsBoolean() && now - since < timeout.toNanos(); refresh()) {
      LockSupport.parkNanos(POLL_NANOS);
    }
  }
}
