package io.dogear.files.output;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.format.UnreachedRanks;
import io.dogear.files.output.OutputLedger.Written;
import io.dogear.store.Checkpoint;
import io.dogear.store.Epoch;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.RetryingFiles;
import io.dogear.store.part.PartSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A job's {@code --output} folder, as its supervisor prepares it for one attempt after another.
 *
 * <p>Each {@code plan} method makes every check and changes nothing. Without {@code --output}, the
 * plans do nothing.
 */
public final class JobOutput implements AutoCloseable {
  private static final String KEPT = "output-cut-off";

  private final FileLayer disk;
  private final @Nullable Path requested;
  private final Path job;
  private final int ranks;
  private @Nullable FolderLock lock;
  private String subfolder = "";

  /** What the ledger says while an attempt runs. */
  private @Nullable OutputLedger running;

  /** For the job in this directory, whose user asked for this folder, if for any. */
  public JobOutput(@Nullable Path requested, Path job, int ranks) {
    this(RetryingFiles.UNCACHED, requested, job, ranks);
  }

  JobOutput(FileLayer disk, @Nullable Path requested, Path job, int ranks) {
    this.disk = disk;
    this.requested = requested;
    this.job = job;
    this.ranks = ranks;
  }

  /** The file in a job directory that records what the job has written into its output folder. */
  public static Path ledgerIn(Path job) {
    return job.resolve("output-ledger");
  }

  /** Where the ranks are to write, once a plan has been applied. */
  public @Nullable Path folder() {
    return requested == null ? null : requested.resolve(subfolder);
  }

  /**
   * Plans a new run of the job. All that the files hold is an earlier run's, and is moved aside.
   */
  public OutputRollback planNewRun() {
    return plan(List.of(), false, null);
  }

  /** Plans another attempt from the program's start. */
  public OutputRollback planToStart() {
    List<OutputMark> start = List.of(OutputMark.START, OutputMark.START);
    return plan(Collections.nCopies(ranks, start), true, null);
  }

  /** Plans an attempt from a checkpoint, which may be another job's. */
  public OutputRollback planTo(Checkpoint checkpoint) throws IOException {
    List<List<OutputMark>> marks = new ArrayList<>();
    if (requested == null) {
      return plan(marks, false, null);
    }
    for (PartSource parts : checkpoint.partsByRank()) {
      marks.add(OutputMark.read(parts));
    }
    Path owner = checkpoint.jobDirectory();
    // An output that began at another job's checkpoint is this job's own from then on.
    return plan(marks, (owner != null && Files.isSameFile(owner, job)) || lock != null, owner);
  }

  private OutputRollback plan(List<List<OutputMark>> marks, boolean ownPast, @Nullable Path owner) {
    OutputEdits edits = new OutputEdits(disk, job.resolve(KEPT));
    Path folder = requested;
    if (folder == null) {
      return new OutputRollback(edits, List::of);
    }
    requireUsable(folder);
    return new OutputRollback(edits, () -> apply(folder, edits, marks, ownPast, owner));
  }

  private void requireUsable(Path folder) {
    Path existing = folder;
    while (!Files.exists(existing, NOFOLLOW_LINKS)) {
      existing = Objects.requireNonNull(existing.getParent());
    }
    if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
      throw new RestartRefusedException(
          "--output needs a directory for the files rank-N.out and rank-N.err, but %s %s. Name another directory"
              .formatted(
                  existing,
                  Files.isDirectory(existing)
                      ? "may not be written to"
                      : "exists and is not a directory"));
    }
    for (int rank = 0; rank < ranks; rank++) {
      for (Path file : new RankOutput(folder, rank).files()) {
        if (Files.isDirectory(file)) {
          throw new RestartRefusedException(
              "rank %d is to write %s, which is a directory. Move it, or use another --output"
                  .formatted(rank, file));
        }
      }
    }
  }

  private List<String> apply(
      Path wanted,
      OutputEdits edits,
      List<List<OutputMark>> marks,
      boolean ownPast,
      @Nullable Path owner)
      throws IOException {
    OutputLedger before = OutputLedger.read(disk, job);
    List<String> lines = new ArrayList<>();
    if (lock == null) {
      claim(wanted, ownPast && before != null ? before.subfolder() : "", edits);
      if (!subfolder.isEmpty()) {
        lines.add(
            "another running job took %s first, so this job's output is in %s"
                .formatted(wanted, folder()));
      }
    }
    Path folder = wanted.resolve(subfolder);
    edits.makeFolder(folder);
    OutputRestorer restorer =
        new OutputRestorer(
            edits, before, ownPast, UnreachedRanks.areMarked(disk, job), foldersOf(owner));
    Map<String, Written> files = new HashMap<>();
    for (int rank = 0; rank < Math.max(ranks, marks.size()); rank++) {
      List<OutputMark> marked = rank < marks.size() ? marks.get(rank) : List.of();
      List<Path> paths = new RankOutput(folder, rank).files();
      for (int i = 0; i < paths.size(); i++) {
        Written file = restorer.restore(paths.get(i), i < marked.size() ? marked.get(i) : null);
        files.put(OutputRestorer.nameOf(paths.get(i)), file);
      }
    }
    OutputLedger after = new OutputLedger(job, folder, subfolder, files, false);
    after.write(disk, job);
    running = after;
    edits.onUndo(
        () -> {
          running = null;
          if (before == null) {
            disk.delete(ledgerIn(job));
          } else {
            before.write(disk, job);
          }
        });
    lines.addAll(describe(restorer));
    return lines;
  }

  /** Locks the folder, or a subfolder of it if another job is writing there. */
  private void claim(Path wanted, String preferred, OutputEdits edits) throws IOException {
    subfolder = preferred;
    for (int tries = 1; ; tries++) {
      edits.makeFolder(wanted.resolve(subfolder));
      lock = FolderLock.tryLock(wanted.resolve(subfolder));
      if (lock != null) {
        edits.onUndo(this::close);
        return;
      }
      subfolder = job.getFileName() + (tries == 1 ? "" : "-" + tries) + ".output";
    }
  }

  private List<Path> foldersOf(@Nullable Path job) throws IOException {
    OutputLedger ledger = job == null ? null : OutputLedger.read(disk, job);
    return job == null || ledger == null ? List.of() : ledger.folders(job);
  }

  private List<String> describe(OutputRestorer restorer) {
    List<String> lines = new ArrayList<>();
    if (!restorer.movedAside.isEmpty()) {
      lines.add("the output of another run was moved aside: " + some(restorer.movedAside));
    }
    if (!restorer.cut.isEmpty()) {
      lines.add(
          "the output that followed the point of restart was cut off %s, and is kept in %s"
              .formatted(some(restorer.cut), job.resolve(KEPT)));
    }
    if (!restorer.lacking.isEmpty()) {
      lines.add(
          some(restorer.lacking) + " lacks the output up to the checkpoint, and starts from there");
    }
    return lines;
  }

  private static String some(List<?> items) {
    return items.getFirst() + (items.size() == 1 ? "" : " (and " + (items.size() - 1) + " more)");
  }

  /** Notes where the files end, so that what others append later is not taken for the job's. */
  public void attemptEnded(Epoch epoch) {
    try {
      // A successor may have taken the job over, and its ranks or unreached ones may be writing.
      if (running != null && epoch.isCurrent() && !UnreachedRanks.areMarked(disk, job)) {
        running.ended(disk).write(disk, job);
      }
    } catch (IOException | UncheckedIOException e) {
      // The next rollback then cuts off all that follows its marks, and keeps it.
    }
    running = null;
  }

  /** Leaves the folder to other jobs. */
  @Override
  public void close() {
    if (lock != null) {
      lock.close();
      lock = null;
    }
  }
}
