package io.dogear.cli.report;

import io.dogear.recovery.control.JobProgress;
import io.dogear.recovery.control.JobStatus;
import io.dogear.store.Checkpoint;
import java.io.PrintWriter;
import java.nio.file.Path;

/** A job's status in Prometheus' text exposition format. */
final class PrometheusMetrics {
  private final PrintWriter out;
  private final String job;

  private PrometheusMetrics(PrintWriter out, Path directory) {
    this.out = out;
    this.job = label("dir", directory.toString());
  }

  static void print(JobOverview overview, PrintWriter out) {
    new PrometheusMetrics(out, overview.directory()).print(overview);
  }

  private void print(JobOverview overview) {
    describe("state", "gauge", "1 for the state that the job is in.");
    for (JobStatus.State state : JobStatus.State.values()) {
      sample("state", "," + label("state", state.word()), state == overview.state() ? 1 : 0);
    }
    JobStatus.Counts counts = overview.status().counts();
    single("restarts_total", "counter", "Restarts by this supervisor.", counts.restarts());
    single("checkpoints_committed_total", "counter", "Checkpoints committed.", counts.committed());
    single("checkpoints_declined_total", "counter", "Checkpoints given up.", counts.declined());
    single(
        "protected",
        "gauge",
        "1 if the job has a checkpoint to resume from, and its latest was not declined.",
        overview.isProtected() ? 1 : 0);
    JobProgress progress = overview.progress();
    if (progress != null && progress.atRisk() != null) {
      single(
          "work_at_risk_seconds",
          "gauge",
          "Running time that a failure would undo.",
          progress.atRisk().toMillis() / 1e3);
    }
    Checkpoint last = overview.checkpoint();
    if (last != null) {
      single(
          "checkpoint_age_seconds",
          "gauge",
          "Age of the last checkpoint.",
          overview.age().toMillis() / 1e3);
      single("checkpoint_bytes", "gauge", "Size of the last checkpoint.", last.bytes());
    }
    if (overview.copied() != null) {
      single(
          "copy_age_seconds",
          "gauge",
          "Age of the last checkpoint that is in the job directory.",
          overview.copyAge().toMillis() / 1e3);
    }
    describe("rank_calls", "gauge", "MPI calls that a rank has made; a restart takes it back.");
    for (JobStatus.RankStatus rank : overview.ranks()) {
      sample(
          "rank_calls",
          "," + label("rank", "" + rank.rank()) + "," + label("host", rank.process().host()),
          rank.calls());
    }
  }

  private void single(String name, String type, String help, Number value) {
    describe(name, type, help);
    sample(name, "", value);
  }

  private void describe(String name, String type, String help) {
    out.println("# HELP dogear_" + name + " " + help);
    out.println("# TYPE dogear_" + name + " " + type);
  }

  private void sample(String name, String moreLabels, Number value) {
    out.println("dogear_" + name + "{" + job + moreLabels + "} " + value);
  }

  private static String label(String name, String value) {
    return name
        + "=\""
        + value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n")
        + "\"";
  }
}
