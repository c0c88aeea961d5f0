package io.dogear.recovery.supervisor;

import static java.util.Objects.requireNonNull;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.DiskOrders;
import io.dogear.recovery.control.DiskReport;
import java.io.IOException;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The supervisor's end of the control files of one attempt's disk keepers. */
final class DiskKeepers {
  /** How far all keepers have come with a task. The failure is "" if there is none. */
  record Progress(boolean isOver, String failure) {}

  private final AttemptFiles files;

  /** By the keeper's rank. Rank 0 keeps a disk, and names the other keepers. */
  private final SortedMap<Integer, DiskReport> reports = new TreeMap<>();

  private @Nullable DiskOrders sent;

  DiskKeepers(AttemptFiles files) {
    this.files = files;
  }

  /** Reads the first reports that are missing, and says whether all keepers have reported. */
  boolean haveReported() {
    DiskReport first = reports.containsKey(0) ? reports.get(0) : read(0);
    return first != null
        && first.keepers().stream()
            .allMatch(rank -> reports.containsKey(rank) || read(rank) != null);
  }

  private @Nullable DiskReport read(int rank) {
    JsonObject json = files.diskReport(rank).poll();
    if (json != null) {
      reports.put(rank, DiskReport.fromJson(json));
    }
    return reports.get(rank);
  }

  /** The latest reports, in the order of the disks. */
  List<DiskReport> reports() {
    return List.copyOf(reports.values());
  }

  /** Reads the reports of those keepers that had not ended the task. */
  Progress progress(DiskReport.Task task, String subject) {
    boolean isOver = true;
    String failure = "";
    for (int rank : List.copyOf(reports.keySet())) {
      DiskReport report = requireNonNull(reports.get(rank));
      if (!hasEnded(report, task, subject)) {
        report = requireNonNull(read(rank));
      }
      if (!hasEnded(report, task, subject)) {
        isOver = false;
      } else if (failure.isEmpty()) {
        String own = requireNonNull(report.answers().get(task)).failure();
        failure = own.isEmpty() ? "" : "on " + report.disk().hosts().getFirst() + ", " + own;
      }
    }
    return new Progress(isOver, failure);
  }

  private static boolean hasEnded(DiskReport report, DiskReport.Task task, String subject) {
    DiskReport.Answer answer = report.answers().get(task);
    return answer != null && answer.subject().equals(subject);
  }

  /** Writes the orders, unless they have been written. */
  void order(DiskOrders orders) {
    try {
      if (!orders.equals(sent)) {
        files.diskOrders().write(orders.toJson());
        sent = orders;
      }
    } catch (IOException e) {
      // The supervisor's next step tries again.
    }
  }
}
