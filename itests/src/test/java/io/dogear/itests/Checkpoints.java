package io.dogear.itests;

import io.dogear.recovery.check.Job;
import io.dogear.store.JobStore;
import java.util.List;

/** The numbers of a job's checkpoints. */
public final class Checkpoints {
  private Checkpoints() {}

  /** Those that the journal names in events of this kind. */
  public static List<Integer> namedIn(Job job, String kind) {
    return job.events(kind).stream().map(event -> event.getInt("checkpoint")).toList();
  }

  /** Those in its directory. */
  public static List<Long> stored(Job job) {
    return JobStore.open(job.directory()).list().stream().map(entry -> entry.number()).toList();
  }
}
