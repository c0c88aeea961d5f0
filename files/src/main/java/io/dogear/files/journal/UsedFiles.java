package io.dogear.files.journal;

import static java.util.Objects.requireNonNull;

import io.dogear.files.format.AppendedBytes;
import io.dogear.files.format.FileFingerprint;
import io.dogear.files.format.FileName;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.FileStamp.RankActivity;
import io.dogear.files.format.FileUse;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All paths that a rank's program has used. A checkpoint stamps them, and fsyncs the changed ones.
 */
final class UsedFiles {
  /** A file up to this size is summed whole, so that a copy with another time is recognised. */
  static final long MAX_WHOLE_BYTES = 64 << 20;

  /** The job pauses for the checksums, so a cut sums this much whole and samples the rest. */
  private static final long WHOLE_BYTES_PER_CUT = 128 << 20;

  /** Only removals between the first rank's cut and this rank's matter, and those come last. */
  private static final int MAX_REMOVALS = 256;

  private static final int MAX_CHILDRENS_FILES = 16;

  private record UnlinkedFile(UsedFile kept, FileStatus status) {}

  private final FileLayer disk;
  private final JournalClock clock;
  private final PathMap<UsedFile> files = new PathMap<>();
  private final Deque<FileStamp> removals = new ArrayDeque<>();

  /** The files with several hard links of which the rank has removed one since its last cut. */
  private final Deque<UnlinkedFile> unlinked = new ArrayDeque<>();

  /** Further paths to fsync: directories, and files with new attributes. */
  private final Set<Path> alsoChanged = new HashSet<>();

  private final SequencedSet<UsedFile> childrensFiles = new LinkedHashSet<>();
  private long wholeBytesLeft;
  private boolean inSetUp = true;

  /** Grows whenever a path may have lost its record. */
  private long generation;

  UsedFiles(FileLayer disk, JournalClock clock) {
    this.clock = clock;
    this.disk = disk;
  }

  /** The record of a path, which gets this use if it is new. */
  private UsedFile get(FileName name, FileUse use) {
    UsedFile file = files.get(name.real());
    if (file == null) {
      file = new UsedFile(name, use);
      files.put(name.real(), file);
    } else if (!name.namedAbsolutely()) {
      file.name = name;
    }
    return file;
  }

  @Nullable FileUse useOf(Path path) {
    UsedFile file = files.get(path);
    return file == null ? null : file.use;
  }

  void forget(Path path) {
    generation++;
    files.remove(path);
  }

  void markTemporary(Path path) {
    UsedFile file = files.get(path);
    if (file != null) {
      file.temporary = true;
    }
  }

  void followed(FileName link) {
    UsedFile file = get(link, FileUse.FOLLOWED);
    file.use = file.use.isLink() ? file.use : FileUse.FOLLOWED;
  }

  void read(FileName name) {
    UsedFile file = get(name, FileUse.READ);
    file.readAt = clock.order();
    if (file.use == FileUse.WRITTEN) {
      file.use = FileUse.SCRATCH;
    } else if (!file.use.isOutput()) {
      file.use = FileUse.READ;
    }
  }

  /** Notes that a file gets another name, which the program may write through and then remove. */
  void linkedTo(FileName existing) {
    UsedFile _ = get(existing, FileUse.READ);
  }

  /** Notes that the rank changes a path, which it then uses in this way. */
  UsedFile change(FileName name, FileUse use) {
    return change(get(name, use), use, clock.order());
  }

  /** As {@link #change(FileName, FileUse)}, but remembers the record in the output. */
  @SuppressWarnings("ReferenceEquality") // An equal name only costs a lookup.
  UsedFile change(ProgramOutput output, FileName name, FileUse use, long time) {
    UsedFile file = output.used;
    if (file == null || output.usedName != name || output.usedGeneration != generation) {
      file = get(name, use);
      output.used = file;
      output.usedName = name;
      output.usedGeneration = generation;
    }
    return change(file, use, time);
  }

  private UsedFile change(UsedFile file, FileUse use, long time) {
    file.use = file.use == FileUse.SCRATCH && use == FileUse.WRITTEN ? FileUse.SCRATCH : use;
    file.changed(time);
    file.usageFlags |= inSetUp ? 0 : RankActivity.AFTER_SET_UP;
    return file;
  }

  void attributesSet(FileName name) {
    alsoChanged.add(name.real());
    UsedFile file = files.get(name.real());
    if (file != null) {
      file.changed(clock.order());
    }
  }

  /** Notes that a directory has gained or lost a name. */
  void nameChanged(FileName name) {
    alsoChanged.add(FileLayer.parent(name.real()));
  }

  void removed(FileName name) {
    generation++;
    files.remove(name.real());
    nameChanged(name);
    RankActivity activity =
        new RankActivity(clock.order(), clock.order(), 0, AppendedBytes.NONE, List.of());
    removals.add(new FileStamp(name, FileUse.REMOVED, FileFingerprint.NONE, activity));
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
    FileUse use =
        status.isFile() && moved != null && moved.use.isOutput() ? moved.use : useOfOutput(status);
    UsedFile file = change(to, use);
    file.shrunk(clock.order(), status.size());
    // A draft that gets its final name is no longer temporary.
    file.temporary = false;
  }

  private static FileUse useOfOutput(@Nullable FileStatus status) {
    if (status == null) {
      return FileUse.REMOVED;
    }
    return switch (status.type()) {
      case DIRECTORY -> FileUse.DIRECTORY;
      case SYMBOLIC_LINK -> FileUse.LINKED;
      default -> FileUse.WRITTEN;
    };
  }

  /** Notes that a file has lost one of several names, and that the journal keeps it at a path. */
  void unlinked(FileStatus status, Path keptAt) {
    UsedFile kept = new UsedFile(FileName.fixed(keptAt), FileUse.UNLINKED);
    kept.changed(clock.order());
    unlinked.add(new UnlinkedFile(kept, status));
    if (unlinked.size() > MAX_REMOVALS) {
      unlinked.removeFirst();
    }
  }

  void endSetUp() {
    inSetUp = false;
  }

  /** Takes over a stamp of the checkpoint that the rank resumes, for a file that is now here. */
  void inherit(FileStamp stamp, Path path) throws IOException {
    FileUse use =
        switch (stamp.use()) {
          case READING, READING_LOCALLY -> FileUse.READ;
          case WRITING -> FileUse.WRITTEN;
          case APPENDING -> FileUse.APPENDED;
          case REMOVED ->
              stamp.activity().has(RankActivity.TAKEN_AWAY)
                  ? useOfOutput(disk.status(path))
                  : FileUse.REMOVED;
          default -> stamp.use();
        };
    if (use != FileUse.REMOVED && use != FileUse.UNLINKED) {
      UsedFile file = get(stamp.name().at(path), use);
      file.usageFlags |=
          stamp.activity().usageFlags() & (RankActivity.AFTER_SET_UP | RankActivity.FROM_CHILD);
      if (stamp.activity().has(RankActivity.FROM_CHILD)) {
        addChildsFile(file);
      }
      file.readAt = use == FileUse.READ || use == FileUse.SCRATCH ? 1 : 0;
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
  List<FileStamp> stamp(Map<Path, FileUse> open, Path workingDirectory, boolean inputs)
      throws IOException {
    // Another rank may have given an open file the name that it has now.
    open.forEach(
        (path, use) ->
            get(
                FileName.of(workingDirectory, path, path),
                use.isInput() ? FileUse.READ : FileUse.WRITTEN));
    wholeBytesLeft = WHOLE_BYTES_PER_CUT;
    List<FileStamp> stamps = new ArrayList<>();
    Set<Path> removed = new HashSet<>();
    for (Iterator<UsedFile> all = files.values().iterator(); all.hasNext(); ) {
      UsedFile file = all.next();
      FileUse held = open.get(file.name.real());
      FileUse closed = file.use == FileUse.WRITTEN && file.temporary ? FileUse.SCRATCH : file.use;
      // An output that is open for reading still belongs to the job.
      FileUse use =
          held == null
              ? closed
              : held == FileUse.READING && closed.isOutput() ? FileUse.SCRATCH : held;
      if (inputs || !(use.isInput() || use == FileUse.FOLLOWED)) {
        file.stamp = stamp(file, use);
        if (file.stamp != null) {
          stamps.add(file.stamp);
        } else {
          // Another rank has taken the name away, perhaps after its own cut.
          stamps.add(
              new FileStamp(
                  file.name,
                  FileUse.REMOVED,
                  FileFingerprint.NONE,
                  file.activity(RankActivity.TAKEN_AWAY)));
          if (!file.isChanged()) {
            all.remove();
            generation++;
          }
        }
      }
    }
    for (FileStamp removal : removals.reversed()) {
      if (files.get(removal.name().real()) == null && removed.add(removal.name().real())) {
        stamps.add(removal);
      }
    }
    for (UnlinkedFile file : unlinked) {
      FileStamp stamp = stamp(file.kept, FileUse.UNLINKED);
      if (stamp != null) {
        // On another file system, the kept file is a copy with an inode of its own.
        stamps.add(stamp.with(FileUse.UNLINKED, file.status.links(), file.status.inode()));
      }
    }
    return stamps;
  }

  private @Nullable FileStamp stamp(UsedFile file, FileUse use) throws IOException {
    Path path = file.name.real();
    FileStatus status = disk.status(path);
    FileType expected =
        use == FileUse.DIRECTORY
            ? FileType.DIRECTORY
            : use.isLink() ? FileType.SYMBOLIC_LINK : FileType.FILE;
    if (status == null || status.type() != expected) {
      return null;
    }
    long ownEnd =
        use.appends() && file.lastAppend.length() > 0 ? file.lastAppend.to() : Long.MAX_VALUE;
    long length = Math.min(status.size(), ownEnd);
    FileStamp last = file.stamp;
    FileFingerprint contents = FileFingerprint.NONE;
    if (use.isLink()) {
      contents = FileFingerprint.ofLink(disk.readLink(path));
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
        contents = FileFingerprint.of(disk, path, length, whole);
      } catch (EOFException | NoSuchFileException e) {
        // Another rank has just shortened or removed the file.
        return stamp(file, use);
      }
    }
    return new FileStamp(
        file.name,
        use,
        contents,
        status.size(),
        status.modified(),
        status.links(),
        status.inode(),
        file.activity(isStreaming(file, status) ? RankActivity.ONE_PASS : 0));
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
    file.usageFlags |= RankActivity.FROM_CHILD;
    addChildsFile(file);
  }

  private void addChildsFile(UsedFile file) {
    childrensFiles.addLast(file);
    if (childrensFiles.size() > MAX_CHILDRENS_FILES) {
      childrensFiles.removeFirst().usageFlags &= ~RankActivity.FROM_CHILD;
    }
  }

  /** The last few files that children wrote and the program read. A new child may rewrite them. */
  List<FileName> childrensFiles() {
    return childrensFiles.stream().map(file -> file.name).toList();
  }

  /** Each path that the program has used, with when it last opened the path to read, or 0. */
  Map<Path, Long> readTimes() {
    Map<Path, Long> times = new HashMap<>();
    for (UsedFile file : files.values()) {
      times.put(file.name.real(), file.readAt);
    }
    return times;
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
    generation++;
    files.values().forEach(UsedFile::cut);
    removals.clear();
    unlinked.clear();
    alsoChanged.clear();
  }
}
