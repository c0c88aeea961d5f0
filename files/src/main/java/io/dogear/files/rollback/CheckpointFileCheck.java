package io.dogear.files.rollback;

import static java.util.Objects.requireNonNull;

import io.dogear.files.format.FileInventory;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.FileUse;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.RestartNotes.FileGuard;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides what follows for a restart if a file that the checkpoint has stamped is gone, has changed
 * or belongs to another job: a refusal, a warning, or a guard on the file.
 */
final class CheckpointFileCheck {
  /**
   * The circumstances of a restart.
   *
   * @param foreign whether the checkpoint was taken with another journal than the job has now
   * @param elsewhere whether the job now has another working directory
   * @param journalled whether the journal reaches the checkpoint
   * @param owner the other job whose files this restart could reach, if there is one
   */
  record Restart(
      FileInventory checkpoint,
      JobLocation location,
      boolean foreign,
      boolean elsewhere,
      boolean journalled,
      @Nullable FileOwner owner) {}

  private final FileLayer disk;
  private final Restart restart;
  private final CheckpointStamps stamps;
  private final CutState state;
  private final RestartFindings findings;
  private final List<String> goneOutputs = new ArrayList<>();

  CheckpointFileCheck(
      FileLayer disk,
      Restart restart,
      CheckpointStamps stamps,
      CutState state,
      RestartFindings findings) {
    this.disk = disk;
    this.restart = restart;
    this.stamps = stamps;
    this.state = state;
    this.findings = findings;
  }

  void checkAllBut(IgnoreList ignored) throws IOException {
    for (Path path : stamps.paths()) {
      FileUse use = stamps.use(path);
      FileGuard guard = findings.guards.get(path);
      if (ignored.covers(path)
          // Each branch has its own links to its own directories.
          || (use.isLink() && restart.foreign && restart.elsewhere)
          || (use == FileUse.REMOVED && !state.check.isUnreliable(path))
          || (guard != null && guard.stale())) {
        continue;
      }
      if (state.tree.existing(path) != null) {
        checkPresent(path, use);
      } else if (state.check.isGone(path) && (use.appends() || !mayGoUnused(path))) {
        checkGone(path, use);
      }
    }
    if (!goneOutputs.isEmpty()) {
      findings.warnings.add(
          "the job had written "
              + RestartFindings.abbreviate(goneOutputs, ", ")
              + ", which is gone; the job goes on without it");
    }
  }

  /** A declared branch of another job opens its files anew, and may be given other files. */
  private boolean mayGoUnused(Path path) {
    JobLocation then = restart.checkpoint.location();
    return restart.checkpoint.declared()
        && restart.foreign
        && then != null
        && !then.journal().equals(restart.location.journal())
        && stamps.isUnmoved(path);
  }

  private void checkPresent(Path path, FileUse use) throws IOException {
    FileOwner owner = restart.owner;
    boolean journalled = restart.journalled;
    boolean unmoved = stamps.isUnmoved(path);
    boolean shared =
        unmoved
            && use.appends()
            && (owner == null ? !journalled && restart.elsewhere : owner.elsewhere());
    boolean mayGrow = shared || (journalled && (owner == null || !unmoved));
    boolean disputed =
        !journalled
            && !shared
            && use.isOutput()
            && state.check.isDisputed(path)
            && !state.check.isUnreliable(path);
    boolean matches = !disputed && state.check.matches(path, mayGrow);
    long added =
        requireNonNull(state.tree.existing(path)).file.content.length() - stamps.size(path);
    if (matches && use.appends() && added > 0) {
      state.notes.add(
          path
              + " keeps "
              + added
              + " bytes that something else has appended since the checkpoint");
    }
    boolean taken =
        owner != null
            && unmoved
            && use.isOutput()
            && !shared
            && (owner.running() || owner.elsewhere());
    if (owner != null && taken && use.isOpen()) {
      findings.obstacles.add(owner.claim(path));
    } else if (!matches && mayGoUnused(path)) {
      Path source = requireNonNull(restart.checkpoint.location()).jobDirectory();
      findings.guards.put(path, new FileGuard(true, source.toString()));
    } else if (disputed) {
      findings.obstacles.add(
          path
              + " was being written by several ranks, and the file journal that says which rank wrote what is not in this job directory");
    } else if (!matches) {
      findings.obstacles.add(describeChange(path, use));
    } else if (owner != null && taken) {
      findings.guards.put(path, new FileGuard(false, owner.jobDirectory().toString()));
    }
  }

  private void checkGone(Path path, FileUse use) throws IOException {
    Path former = stamps.stampsAt(path).getFirst().name().real();
    if (use == FileUse.DIRECTORY) {
      if (state.tree.find(path) == null) {
        state.tree.attach(state.tree.toMake(FileType.DIRECTORY, DirectoryStep.DEFAULT_MODE), path);
      }
    } else if (restart.journalled
        && !stamps.isUnmoved(path)
        && disk.status(former) != null
        && !restart.foreign) {
      findings.obstacles.add(
          path
              + " is not there, but "
              + former
              + " is: start the job in its own directory, or bring the file along");
    } else if (use.isOpen()
        || use.appends()
        || (use == FileUse.SCRATCH && !restart.checkpoint.declared())) {
      Path real = disk.realPath(path);
      findings.obstacles.add(
          real.equals(path)
              ? path + " is gone"
              : path
                  + " now leads to "
                  + real
                  + " by a symbolic link, and the job needs the file itself there");
    } else if (use != FileUse.READ && use != FileUse.FOLLOWED) {
      goneOutputs.add(path.toString());
    }
  }

  private String describeChange(Path path, FileUse use) throws IOException {
    PlannedTree.TreeNode node = requireNonNull(state.tree.existing(path));
    if (use.isLink() && node.type == FileType.SYMBOLIC_LINK) {
      return "the symbolic link " + path + " points somewhere else";
    } else if (node.type != FileType.FILE && use != FileUse.DIRECTORY) {
      return path
          + " was a regular file, and is now a "
          + (node.type == FileType.DIRECTORY ? "directory" : "link or a special file");
    }
    PlannedFile file = node.file;
    FileStamp stamp = stamps.stampsAt(path).getFirst();
    String subject = (use.isInput() ? "the input " : "the output ") + path;
    if (file.content.length() != stamp.size()) {
      return "%s has changed: it held %d bytes at the checkpoint, and now has %d"
          .formatted(subject, stamp.size(), file.size());
    }
    return subject
        + " has changed"
        + (stamp.contents().whole()
            ? ""
            : " (a file this large must also keep its modification time, as with cp -a)");
  }
}
