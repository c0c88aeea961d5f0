package io.dogear.recovery.control;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Asks a running job for a checkpoint, from any host that sees its directory. */
public final class OperatorClient {
  private static final long POLL_NANOS = 10_000_000;
  private static final int POLLS_PER_CHECK = 50;

  private static final RequestProgress QUEUED =
      new RequestProgress(
          RequestProgress.Result.PENDING,
          0,
          "waiting for the ranks to start, or for an earlier checkpoint to end");

  private final JobFiles job;
  private final JobStatus.Owner supervisor;

  /**
   * Addresses the supervisor that is at work in a directory.
   *
   * @throws RestartRefusedException if there is none
   */
  public OperatorClient(JobFiles job) {
    JobStatus status = JobStatus.read(job);
    if (status == null || !status.isLive(job)) {
      String state =
          status == null || !status.state().isOver() ? "" : "; it has " + status.state().word();
      throw new RestartRefusedException("no job is running in " + job.directory() + state);
    }
    this.job = job;
    this.supervisor = status.owner();
  }

  /**
   * Returns once the checkpoint is durable or has failed; with {@code stop}, once the job is gone.
   *
   * @param progress is given the latest state at each poll
   */
  public RequestProgress checkpoint(
      @Nullable String name, boolean stop, Consumer<RequestProgress> progress) {
    ControlFile control = new ControlFile(job.requests().resolve(PrivateFiles.randomName()));
    try {
      control.create(new OperatorRequest(supervisor.token(), name, stop).toJson());
      return await(control, progress);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "can't ask for a checkpoint in " + job.directory() + ": " + e.getMessage(), e);
    } finally {
      PrivateFiles.remove(control.file());
    }
  }

  private RequestProgress await(ControlFile control, Consumer<RequestProgress> progress) {
    RequestProgress latest = QUEUED;
    for (int polls = 1; ; polls++) {
      boolean gone = polls % POLLS_PER_CHECK == 0 && isGone();
      if (gone) {
        // A supervisor shows its last status just before it sends its last answers.
        LockSupport.parkNanos(Lease.BEAT.toNanos());
      }
      RequestProgress answer = RequestProgress.read(control);
      if (answer != null && answer.result() != RequestProgress.Result.PENDING) {
        return answer;
      } else if (gone) {
        return new RequestProgress(
            RequestProgress.Result.FAILED, 0, "the job ended before it confirmed the checkpoint");
      }
      latest = answer == null ? latest : answer;
      progress.accept(latest);
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  private boolean isGone() {
    JobStatus status = JobStatus.read(job);
    return status == null
        ? !supervisor.lease().isRenewedIn(job.status())
        : !status.owner().token().equals(supervisor.token()) || !status.isLive(job);
  }
}
