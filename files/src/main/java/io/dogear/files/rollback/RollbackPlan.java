package io.dogear.files.rollback;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.format.AttemptHistory;
import io.dogear.files.format.FileRecord;
import io.dogear.files.format.JobLocation;
import io.dogear.store.disk.FileHandle;
import io.dogear.store.disk.FileLayer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a rollback, and the history that commits it. The plan is stored before the first
 * step runs, so that the next supervisor finishes a rollback that a kill or a fault interrupted.
 *
 * @param history null to leave the journal with none
 */
record RollbackPlan(List<RollbackStep> steps, @Nullable AttemptHistory history) {
  private static final String PLAN = "plan";
  private static final String PROGRESS = "progress";

  /** Where rollbacks keep their plans and the files that they have prepared. */
  static Path workArea(Path directory) {
    return directory.resolve("rollback");
  }

  /** Whether a rollback has begun to change files, and is not over. */
  static boolean isUnfinished(FileLayer disk, Path directory) throws IOException {
    return disk.status(workArea(directory).resolve(PLAN)) != null;
  }

  /**
   * Runs the plan.
   *
   * @param requireJob is run before each change, and throws if the change must not be made
   * @throws RestartRefusedException before any step, if a file has changed since it was planned
   */
  void apply(FileLayer disk, JobLocation location, Runnable requireJob) throws IOException {
    requireJob.run();
    requireSafe(disk, 0, false, _ -> false, "");
    if (!steps.isEmpty()) {
      List<FileRecord> rows = new ArrayList<>();
      List<FileRecord> historyRows = history == null ? List.of() : history.toRows();
      rows.add(new FileRecord('P', location.journal(), historyRows.size(), steps.size()));
      rows.addAll(historyRows);
      steps.forEach(step -> step.addRows(rows));
      disk.publish(workArea(location.journal()).resolve(PROGRESS), new FileRecord('N', 0).encode());
      disk.publish(workArea(location.journal()).resolve(PLAN), FileRecord.encode(rows));
    }
    run(disk, location.journal(), 0, false, _ -> false, requireJob);
  }

  /**
   * Finishes the stored plan, if there is one, but for the steps on paths that the user ignores.
   */
  static void finishInterrupted(FileLayer disk, JobLocation location, Runnable requireJob)
      throws IOException {
    requireJob.run();
    Path area = workArea(location.journal());
    byte[] stored = disk.readAll(area.resolve(PLAN));
    if (stored == null) {
      return;
    }
    Deque<FileRecord> rows = new ArrayDeque<>(FileRecord.decode(stored));
    List<FileRecord> done = FileRecord.readAll(disk, area.resolve(PROGRESS));
    RollbackPlan plan;
    try {
      plan = read(rows, location);
    } catch (NoSuchElementException e) {
      throw new DamagedDataException(area.resolve(PLAN) + " is cut short", e);
    }
    if (done.isEmpty()) {
      throw new DamagedDataException(area.resolve(PROGRESS) + " is cut short");
    }
    IgnoreList ignored = new IgnoreList(disk, location);
    Predicate<RollbackStep> skipped = step -> step.paths().stream().anyMatch(ignored::covers);
    int next = (int) done.getFirst().number(0);
    try (Closeable _ = disk.lock(plan.editedFiles())) {
      plan.requireSafe(disk, next, true, skipped, advice(location.journal()));
      plan.run(disk, location.journal(), next, true, skipped, requireJob);
    }
  }

  private static RollbackPlan read(Deque<FileRecord> rows, JobLocation location) {
    FileRecord head = rows.removeFirst();
    if (!head.path(0).equals(location.journal())) {
      throw new RestartRefusedException(
          "this job was moved or copied while a rollback of its files was unfinished. Resume the job in "
              + FileLayer.parent(head.path(0))
              + " first, or start again with --fresh");
    }
    List<FileRecord> historyRows = new ArrayList<>();
    while (historyRows.size() < head.number(0)) {
      historyRows.add(rows.removeFirst());
    }
    List<RollbackStep> steps = new ArrayList<>();
    while (steps.size() < head.number(1)) {
      steps.add(RollbackStep.read(rows));
    }
    return new RollbackPlan(steps, historyRows.isEmpty() ? null : AttemptHistory.of(historyRows));
  }

  /** The files that other jobs may be rolling back too. */
  SortedSet<Path> editedFiles() {
    SortedSet<Path> files = new TreeSet<>();
    steps.stream()
        .filter(step -> step instanceof AppendRemovalStep || step instanceof EditStep)
        .forEach(step -> files.addAll(step.paths()));
    return files;
  }

  private static String advice(Path directory) {
    return ". The rollback is unfinished: restore the file, or list it in "
        + IgnoreList.file(directory)
        + " to take it as it is";
  }

  /** Checks each step whose paths no step before it changes. The others are checked as they run. */
  private void requireSafe(
      FileLayer disk, int next, boolean begun, Predicate<RollbackStep> skipped, String advice)
      throws IOException {
    PathSet changed = new PathSet();
    for (int i = next; i < steps.size(); i++) {
      RollbackStep step = steps.get(i);
      if (step.paths().stream().noneMatch(changed::covers) && !skipped.test(step)) {
        requireSafe(disk, step, begun && i == next, advice);
      }
      step.paths().forEach(changed::add);
    }
  }

  private static void requireSafe(FileLayer disk, RollbackStep step, boolean begun, String advice)
      throws IOException {
    if (!step.isSafe(disk, begun)) {
      String paths = step.paths().stream().map(Path::toString).collect(Collectors.joining(" or "));
      throw new RestartRefusedException(
          paths + " has changed since the rollback was planned" + advice);
    }
  }

  private void run(
      FileLayer disk,
      Path directory,
      int next,
      boolean begun,
      Predicate<RollbackStep> skipped,
      Runnable requireJob)
      throws IOException {
    for (int i = next; i < steps.size(); i++) {
      RollbackStep step = steps.get(i);
      if (!skipped.test(step)) {
        requireSafe(disk, step, begun && i == next, advice(directory));
        requireJob.run();
        try {
          step.run(disk);
        } catch (IOException e) {
          throw new IOException(
              "the rollback of %s failed (%s). Remove the cause and run the command again, and the rollback will go on where it stopped"
                  .formatted(step.paths().getFirst(), e),
              e);
        }
      }
      // The row is rewritten in place, so that a full disk can't stop the rollback here.
      try (FileHandle progress = disk.openToWrite(workArea(directory).resolve(PROGRESS))) {
        byte[] row = new FileRecord('N', i + 1L).encode();
        progress.write(0, row, row.length);
        progress.fsync();
      }
    }
    requireJob.run();
    if (history == null) {
      AttemptHistory.delete(disk, directory);
    } else {
      history.write(disk, directory);
    }
    if (!steps.isEmpty()) {
      disk.delete(workArea(directory).resolve(PLAN));
      disk.fsyncIfPresent(workArea(directory));
    }
  }

  /** The plan that takes this one back, and leaves the journal with its earlier history. */
  RollbackPlan inverse(@Nullable AttemptHistory earlier) {
    return new RollbackPlan(steps.reversed().stream().map(RollbackStep::inverse).toList(), earlier);
  }
}
