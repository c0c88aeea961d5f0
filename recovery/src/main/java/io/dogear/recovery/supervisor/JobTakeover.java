package io.dogear.recovery.supervisor;

import com.grack.nanojson.JsonObject;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.Lease;
import io.dogear.recovery.control.LinkedCopies;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.control.ProcessMark;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.text.Units;
import io.dogear.store.Epoch;
import io.dogear.store.JobStore;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.IoRetry;
import io.dogear.store.disk.PrivateFiles;
import io.dogear.store.disk.RetryingFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A new supervisor's hold on a job directory.
 *
 * @param predecessor what the supervisor before it last said, if that can be read
 */
public record JobTakeover(JobStore store, Epoch epoch, @Nullable JobStatus predecessor) {
  private static final String REVOKED = "revoked-";

  /**
   * Claims a job directory, unless a living supervisor has it.
   *
   * @param console is told of any wait
   */
  public static JobTakeover claim(Path directory, Consumer<String> console) {
    refuseUsersFiles(new JobFiles(directory));
    JobStore store = JobStore.create(directory);
    JobFiles job = new JobFiles(store.directory());
    long seen = store.epoch();
    JobStatus last = JobStatus.read(job);
    if (last != null && !last.state().isOver() && !last.owner().process().isHere()) {
      console.accept(
          "waiting up to %s for a sign of the job on %s"
              .formatted(
                  Units.duration(last.owner().lease().length()), last.owner().process().host()));
    }
    if (last != null && last.isLive(job)) {
      ProcessId owner = last.owner().process();
      throw new RestartRefusedException(
          "a job is running in %s (process %d on %s). Stop it, or use another --dir"
              .formatted(job.directory(), owner.pid(), owner.host()));
    }
    // Someone has claimed an epoch and not said who they are. If they live, they are about to.
    boolean anonymous = seen != (last == null ? 0 : last.epoch());
    if (anonymous && Lease.SHORTEST.isRenewedIn(job.status())) {
      throw new RestartRefusedException("another job has just started in " + job.directory());
    }
    Epoch epoch = store.claim(seen);
    try {
      IoRetry.run(() -> LinkedCopies.separate(job));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write to " + job.directory() + ": " + e, e);
    }
    return new JobTakeover(store, epoch, last);
  }

  /**
   * A job overwrites and deletes what has its files' names, so those must be an earlier job's
   * files.
   */
  private static void refuseUsersFiles(JobFiles job) {
    for (List<Path> layout : List.of(JobStore.layoutOf(job.directory()), job.layout())) {
      for (Path path : layout) {
        if (isUsed(path) && !JobStore.isIn(job.directory()) && job.status().readSettled() == null) {
          throw new RestartRefusedException(
              path
                  + " does not belong to a Dogear job, and a job in this directory would overwrite it. Give the job a directory of its own with --dir");
        }
      }
    }
  }

  private static boolean isUsed(Path path) {
    try {
      FileStatus status = RetryingFiles.INSTANCE.targetStatus(path);
      return status != null && (status.isFile() || !PrivateFiles.listOrThrow(path).isEmpty());
    } catch (AccessDeniedException e) {
      // The store refuses a directory that is not this user's, and says why.
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + path + ": " + e, e);
    }
  }

  /** Removes what earlier supervisors left, and returns once none of their ranks can be alive. */
  void fenceEarlierAttempts(EventJournal journal) throws IOException {
    JobFiles job = new JobFiles(store.directory());
    for (Path attempt : PrivateFiles.listOrThrow(job.attempts())) {
      // From the rename on, a rank that has not reported yet never gets to run the program.
      Path revoked = attempt.resolveSibling(REVOKED + PrivateFiles.randomName());
      IoRetry.run(() -> Files.move(attempt, revoked));
      fence(new AttemptFiles(revoked), job, journal);
      PrivateFiles.remove(revoked);
    }
    if (predecessor != null) {
      ProcessId owner = predecessor.owner().process();
      if (owner.isHere() && !owner.isAlive()) {
        PrivateFiles.remove(predecessor.owner().scratch());
      }
    }
  }

  private static void fence(AttemptFiles files, JobFiles job, EventJournal journal)
      throws IOException {
    JsonObject json = files.spec().read();
    if (json == null) {
      return;
    }
    AttemptSpec spec = AttemptSpec.fromJson(json);
    boolean elsewhere = false;
    for (int rank = 0; rank < spec.ranks(); rank++) {
      ControlFile reportFile = files.report(rank);
      JsonObject report = reportFile.readSettled();
      ProcessId process = report == null ? null : new RankReport(report).process();
      elsewhere |= process != null && !process.isHere();
      // In a copy of a job directory, these are the ranks of the original.
      if (process != null && job.isSameAs(spec.job())) {
        process.kill();
      }
      // An NFS client that has the directory's handle would not notice the rename.
      IoRetry.run(() -> Files.deleteIfExists(reportFile.file()));
    }
    // A job directory that was moved has no original.
    if (job.isSameAs(spec.job()) || Files.notExists(spec.job().directory())) {
      ProcessMark.endProcessesOf(files);
    }
    if (elsewhere) {
      job.markUnreachedRanks();
      Duration wait = spec.lease().takeoverWait();
      journal.announce(
          "fencing",
          "waiting "
              + Units.duration(wait)
              + " until the old ranks on other hosts have certainly halted (--lease)");
      for (long start = System.nanoTime(); System.nanoTime() - start < wait.toNanos(); ) {
        LockSupport.parkNanos(Lease.BEAT.toNanos());
      }
    }
  }
}
