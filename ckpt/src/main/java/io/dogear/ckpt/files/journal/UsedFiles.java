package io.dogear.ckpt.files.journal;

import static java.util.Objects.requireNonNull;

import io.dogear.ckpt.files.disk.FileLayer;
import io.dogear.ckpt.files.disk.FileStatus;
import io.dogear.ckpt.files.disk.FileType;
import io.dogear.ckpt.files.format.AppendedBytes;
import io.dogear.ckpt.files.format.FileName;
import io.dogear.ckpt.files.format.Fingerprint;
import io.dogear.ckpt.files.format.Stamp;
import io.dogear.ckpt.files.format.Use;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All paths that a rank's program has used. A checkpoint stamps them, and forces the changed ones.
 */
final class UsedFiles {
  /** A file up to this size is summed whole, so that a copy with another time is recognised. */
  private static final long MAX_WHOLE_BYTES = 64 << 20;

  /** The job pauses for the checksums, so a cut sums this much whole and samples the rest. */
  private static final long WHOLE_BYTES_PER_CUT = 128 << 20;

  /** Only removals between the first rank's cut and this rank's matter, and those come last. */
  private static final int MAX_REMOVALS = 256;

  private static final int MAX_CHILDRENS_FILES = 16;

  private final FileLayer disk;
  private final PathMap<UsedFile> files = new PathMap<>();
  private final Deque<Stamp> removals = new ArrayDeque<>();

  /** Paths to force that need have no record: directories, and files with new attributes. */
  private final Set<Path> alsoChanged = new HashSet<>();

  private final SequencedSet<UsedFile> childrensFiles = new LinkedHashSet<>();
  private long wholeBytesLeft;
  private boolean inSetUp = true;

  UsedFiles(FileLayer disk) {
    this.disk = disk;
  }

  /** The record of a path, which gets this use if it is new. */
  private UsedFile get(FileName name, Use use) {
    UsedFile file = files.get(name.real());
    if (file == null) {
      file = new UsedFile(name, use);
      files.put(name.real(), file);
    } else if (!name.namedAbsolutely()) {
      file.name = name;
    }
    return file;
  }

  @Nullable Use useOf(Path path) {
    UsedFile file = files.get(path);
    return file == null ? null : file.use;
  }

  void markTemporary(Path path) {
    UsedFile file = files.get(path);
    if (file != null) {
      file.temporary = true;
    }
  }

  void followed(FileName link) {
    UsedFile file = get(link, Use.FOLLOWED);
    file.use = file.use.isLink() ? file.use : Use.FOLLOWED;
  }

  void read(FileName name) {
    UsedFile file = get(name, Use.READ);
    if (file.use == Use.WRITTEN) {
      file.use = Use.SCRATCH;
    } else if (!file.use.isOutput()) {
      file.use = Use.READ;
    }
  }

  /** Notes that the rank changes a path, which it then uses in this way. */
  UsedFile change(FileName name, Use use) {
    UsedFile file = get(name, use);
    file.use = file.use == Use.SCRATCH && use == Use.WRITTEN ? Use.SCRATCH : use;
    file.changed(disk.now());
    file.habits |= inSetUp ? 0 : Stamp.RankActivity.AFTER_SET_UP;
    return file;
  }

  void attributesSet(FileName name) {
    alsoChanged.add(name.real());
    UsedFile file = files.get(name.real());
    if (file != null) {
      file.changed(disk.now());
    }
  }

  /** Notes that a directory has gained or lost a name. */
  void nameChanged(FileName name) {
    alsoChanged.add(FileLayer.parent(name.real()));
  }

  void removed(FileName name) {
    files.remove(name.real());
    nameChanged(name);
    Stamp.RankActivity activity =
        new Stamp.RankActivity(disk.now(), disk.now(), 0, AppendedBytes.NONE, List.of());
    removals.add(new Stamp(name, Use.REMOVED, Fingerprint.NONE, 0, 0, 0, activity));
    if (removals.size() > MAX_REMOVALS) {
      removals.removeFirst();
    }
  }

  /**
   * Notes a rename. Other ranks may have written what has moved, so this rank takes it all over.
   */
  void renamed(FileName from, FileName to, Map<Path, FileStatus> tree) {
    files.move(from.real(), to.real()).forEach((below, file) -> file.name = to.resolve(below));
    removed(from);
    nameChanged(to);
    tree.forEach((below, status) -> arrived(to.resolve(below), status));
  }

  private void arrived(FileName to, FileStatus status) {
    UsedFile moved = files.get(to.real());
    Use use =
        status.isFile() && moved != null && moved.use.isOutput() ? moved.use : useOfOutput(status);
    UsedFile file = change(to, use);
    file.shrunk(disk.now(), status.size());
    // A draft that gets its final name is no longer temporary.
    file.temporary = false;
  }

  private static Use useOfOutput(@Nullable FileStatus status) {
    if (status == null) {
      return Use.REMOVED;
    }
    return switch (status.type()) {
      case DIRECTORY -> Use.DIRECTORY;
      case SYMBOLIC_LINK -> Use.LINKED;
      default -> Use.WRITTEN;
    };
  }

  void endSetUp() {
    inSetUp = false;
  }

  /** Takes over a stamp of the checkpoint that the rank resumes, for a file that is now here. */
  void inherit(Stamp stamp, Path path) throws IOException {
    Use use =
        switch (stamp.use()) {
          case READING, READING_LOCALLY -> Use.READ;
          case WRITING -> Use.WRITTEN;
          case APPENDING -> Use.APPENDED;
          case REMOVED ->
              stamp.activity().has(Stamp.RankActivity.TAKEN_AWAY)
                  ? useOfOutput(disk.status(path))
                  : Use.REMOVED;
          default -> stamp.use();
        };
    if (use != Use.REMOVED) {
      UsedFile file = get(stamp.name().at(path), use);
      file.habits |=
          stamp.activity().habits()
              & (Stamp.RankActivity.AFTER_SET_UP | Stamp.RankActivity.FROM_CHILD);
      if (stamp.activity().has(Stamp.RankActivity.FROM_CHILD)) {
        addChildsFile(file);
      }
      file.lastAppend = stamp.activity().lastAppend();
      file.stamp = stamp;
    }
  }

  /**
   * Stamps every path that still exists.
   *
   * @param open the files that are open, and how
   * @param inputs whether to stamp the files that have only been read
   */
  List<Stamp> stamp(Map<Path, Use> open, Path workingDirectory, boolean inputs) throws IOException {
    // Another rank may have given an open file the name that it has now.
    open.forEach(
        (path, use) ->
            get(FileName.of(workingDirectory, path, path), use.isInput() ? Use.READ : Use.WRITTEN));
    wholeBytesLeft = WHOLE_BYTES_PER_CUT;
    List<Stamp> stamps = new ArrayList<>();
    Set<Path> removed = new HashSet<>();
    for (Iterator<UsedFile> all = files.values().iterator(); all.hasNext(); ) {
      UsedFile file = all.next();
      Use held = open.get(file.name.real());
      Use closed = file.use == Use.WRITTEN && file.temporary ? Use.SCRATCH : file.use;
      // An output that is open for reading still belongs to the job.
      Use use =
          held == null ? closed : held == Use.READING && closed.isOutput() ? Use.SCRATCH : held;
      if (inputs || !(use.isInput() || use == Use.FOLLOWED)) {
        file.stamp = stamp(file, use);
        if (file.stamp != null) {
          stamps.add(file.stamp);
        } else {
          // Another rank has taken the name away, perhaps after its own cut.
          stamps.add(
              new Stamp(
                  file.name,
                  Use.REMOVED,
                  Fingerprint.NONE,
                  0,
                  0,
                  0,
                  file.activity(Stamp.RankActivity.TAKEN_AWAY)));
          if (!file.isChanged()) {
            all.remove();
          }
        }
      }
    }
    for (Stamp removal : removals.reversed()) {
      if (files.get(removal.name().real()) == null && removed.add(removal.name().real())) {
        stamps.add(removal);
      }
    }
    return stamps;
  }

  private @Nullable Stamp stamp(UsedFile file, Use use) throws IOException {
    Path path = file.name.real();
    FileStatus status = disk.status(path);
    FileType expected =
        use == Use.DIRECTORY
            ? FileType.DIRECTORY
            : use.isLink() ? FileType.SYMBOLIC_LINK : FileType.FILE;
    if (status == null || status.type() != expected) {
      return null;
    }
    long ownEnd =
        use.appends() && file.lastAppend.length() > 0 ? file.lastAppend.to() : Long.MAX_VALUE;
    long length = Math.min(status.size(), ownEnd);
    Stamp last = file.stamp;
    Fingerprint contents = Fingerprint.NONE;
    if (use.isLink()) {
      contents = Fingerprint.ofLink(disk.readLink(path));
    } else if (last != null
        && !file.isChanged()
        && last.modified() == status.modified()
        && last.size() == status.size()
        && last.contents().length() == length) {
      contents = last.contents();
    } else if (status.isFile()) {
      boolean whole = length <= Math.min(MAX_WHOLE_BYTES, wholeBytesLeft);
      wholeBytesLeft -= whole ? length : 0;
      try {
        contents = Fingerprint.of(disk, path, length, whole);
      } catch (EOFException | NoSuchFileException e) {
        // Another rank has just shortened or removed the file.
        return stamp(file, use);
      }
    }
    return new Stamp(
        file.name,
        use,
        contents,
        status.size(),
        status.modified(),
        status.links(),
        file.activity(isStreaming(file, status) ? Stamp.RankActivity.ONE_PASS : 0));
  }

  private boolean isStreaming(UsedFile file, FileStatus status) throws IOException {
    ProgramOutput stream = file.stream();
    FileStatus open =
        stream == null || stream.via.equals(file.name.real())
            ? null
            : disk.targetStatus(stream.via);
    return open != null && open.isSameFile(status);
  }

  /** Notes that a file that the program reads was written by a child process. */
  void markFromChild(Path path) {
    UsedFile file = requireNonNull(files.get(path));
    file.habits |= Stamp.RankActivity.FROM_CHILD;
    addChildsFile(file);
  }

  private void addChildsFile(UsedFile file) {
    childrensFiles.addLast(file);
    if (childrensFiles.size() > MAX_CHILDRENS_FILES) {
      childrensFiles.removeFirst().habits &= ~Stamp.RankActivity.FROM_CHILD;
    }
  }

  /** The last few files that children wrote and the program read. The next may write them again. */
  List<FileName> childrensFiles() {
    return childrensFiles.stream().map(file -> file.name).toList();
  }

  /** The files and directories that have changed since the last cut. */
  Set<Path> changed() {
    Set<Path> changed = new LinkedHashSet<>();
    for (UsedFile file : files.values()) {
      if (file.isChanged()) {
        if (!file.use.isLink()) {
          changed.add(file.name.real());
        }
        changed.add(FileLayer.parent(file.name.real()));
      }
    }
    changed.addAll(alsoChanged);
    return changed;
  }

  /** Begins the time after a cut. */
  void cut() {
    files.values().forEach(UsedFile::cut);
    removals.clear();
    alsoChanged.clear();
  }
}
