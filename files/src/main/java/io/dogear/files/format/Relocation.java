package io.dogear.files.format;

import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Says where a file is after its project has been moved or copied.
 *
 * <p>A file that the program named by a relative path is always in the present working directory.
 * Libraries often make such a path absolute before they open it. So an absolute path into the old
 * working directory moves too, but only if the whole project did. A user who merely starts the job
 * from another directory leaves those files where they are.
 */
public final class Relocation {
  private final FileLayer disk;
  private final Path workingDirectory;
  private final boolean elsewhere;
  private final boolean projectMoved;
  private final boolean followsNewLinks;

  /**
   * Compares two locations of a job.
   *
   * @param then null in format 1, which has no relative names
   * @param branch whether the names come from another job's checkpoint
   */
  public Relocation(FileLayer disk, @Nullable JobLocation then, JobLocation now, boolean branch)
      throws IOException {
    this.disk = disk;
    this.followsNewLinks = false;
    this.workingDirectory = now.workingDirectory();
    this.elsewhere = then != null && !then.workingDirectory().equals(workingDirectory);
    this.projectMoved =
        then != null
            && elsewhere
            && (branch
                || disk.status(then.workingDirectory()) == null
                || then.workingDirectory()
                    .relativize(then.journal())
                    .equals(workingDirectory.relativize(now.journal())));
  }

  private Relocation(Relocation other) {
    this.disk = other.disk;
    this.workingDirectory = other.workingDirectory;
    this.elsewhere = other.elsewhere;
    this.projectMoved = other.projectMoved;
    this.followsNewLinks = true;
  }

  /**
   * A relocation that also finds a file that the user has moved and left a symbolic link to. Do not
   * use it while symbolic links that the job has made are still to be rolled back.
   */
  public Relocation followingNewLinks() {
    return new Relocation(this);
  }

  /** Whether a relocated path is still the very file that the name stood for. */
  public boolean isUnmoved(FileName name, Path path) {
    return !moves(name) || path.equals(name.real());
  }

  /** Whether the working directory is another one. */
  public boolean isElsewhere() {
    return elsewhere;
  }

  /** Whether absolute paths into the old working directory have gone out of date. */
  public boolean hasProjectMoved() {
    return projectMoved;
  }

  /** Where the directory entry with this name is, which may be a symbolic link. */
  public Path entry(FileName name) throws IOException {
    if (!moves(name) && !followsNewLinks) {
      return name.real();
    }
    Path path = moves(name) ? workingDirectory.resolve(name.relative()) : name.real();
    return disk.realPath(FileLayer.parent(path)).resolve(path.getFileName()).normalize();
  }

  /** Where the file is that opening this name leads to. */
  public Path file(FileName name) throws IOException {
    if (moves(name)) {
      return disk.realPath(workingDirectory.resolve(name.relative()));
    }
    return followsNewLinks ? disk.realPath(name.real()) : name.real();
  }

  /**
   * Where the subject of a stamp is. An input with an absolute name stays, if it is still there.
   */
  public Path of(FileStamp stamp) throws IOException {
    FileName name = stamp.name();
    if (moves(name)
        && name.namedAbsolutely()
        && stamp.use().isInput()
        && disk.status(name.real()) != null) {
      return name.real();
    }
    return stamp.use().isLink() || stamp.use() == FileUse.REMOVED ? entry(name) : file(name);
  }

  private boolean moves(FileName name) {
    return !name.relative().isEmpty() && (name.namedAbsolutely() ? projectMoved : elsewhere);
  }
}
