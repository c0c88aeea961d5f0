package io.dogear.recovery.check;

import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.TraceEvent;
import java.util.StringJoiner;

/** Thrown when a wait for a job fails. The message says what each rank was doing. */
public final class Hang extends AssertionError {
  Hang(String what, Job job, String written) {
    super(
        "gave up waiting for "
            + what
            + "\n"
            + ranks(job)
            + (written.isBlank() ? "" : "\nThe command wrote:\n" + written.stripTrailing()));
  }

  private static String ranks(Job job) {
    JobStatus status = job.status();
    if (status == null) {
      return "The job has not begun.";
    }
    StringJoiner lines = new StringJoiner("\n  ");
    lines.add(("The job's state is " + status.state().word() + ". " + status.detail()).strip());
    for (JobStatus.RankStatus rank : status.ranks()) {
      lines.add("rank " + rank.rank() + " " + activity(job, rank));
    }
    return lines.toString();
  }

  private static String activity(Job job, JobStatus.RankStatus rank) {
    if (rank.waitingIn() == null) {
      return "is blocked in no MPI call, after call " + rank.calls();
    }
    String place = rank.waitingIn();
    for (TraceEvent wait : job.traced(TraceEvent.Kind.WAIT)) {
      if (wait.rank() == rank.rank() && wait.call() == rank.calls()) {
        place = wait.site() + (wait.detail().isEmpty() ? "" : " for " + wait.detail());
      }
    }
    return "waits in call " + rank.calls() + ", " + place;
  }
}
