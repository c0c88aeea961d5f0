package io.dogear.files.journal;

import static java.util.Objects.requireNonNull;

import io.dogear.files.format.ByteRanges.ByteRange;
import io.dogear.files.format.FileName;
import io.dogear.files.format.FileUse;
import io.dogear.files.format.JournalEntry;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Journals what a rank does to the contents of files: opening, writing and resizing. The journal's
 * monitor guards all state, and callers of the package-private methods hold that monitor.
 */
public final class ContentChanges {
  private record Inode(long device, long number) {
    static Inode of(FileStatus status) {
      return new Inode(status.device(), status.inode());
    }

    // The generated methods take tens of milliseconds to link, in the program's first open.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Inode inode && inode.device == device && inode.number == number;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(31 * device + number);
    }
  }

  /** Gives the status of a file, or null if there is no such file. */
  public interface StatusSource {
    @Nullable FileStatus get() throws IOException;
  }

  private static final FileStatus EMPTY_FILE = new FileStatus(FileType.FILE, 0, 0, 0, 0, 0, 1, 0);

  private final FileJournal journal;
  private final FileLayer disk;
  private final Map<Inode, JournalledFile> files = new HashMap<>();

  /** When each kept file lost its name. The program may still write to such a file. */
  private final Map<Inode, Long> removedAt = new HashMap<>();

  ContentChanges(FileJournal journal) {
    this.journal = journal;
    this.disk = journal.disk;
  }

  /** A regular file is about to be opened for writing, and perhaps created or truncated. */
  public ProgramOutput opening(FileName name, OpenMode mode) {
    return opening(name, mode, () -> disk.status(name.real()));
  }

  /** As {@link #opening(FileName, OpenMode)}, for a caller that may know the file's status. */
  public ProgramOutput opening(FileName name, OpenMode mode, StatusSource present) {
    synchronized (journal) {
      ProgramOutput output = new ProgramOutput(name, mode == OpenMode.APPEND);
      journal.tryOrAddGap(name, () -> prepare(output, mode, present.get()));
      use(output);
      return output;
    }
  }

  private void prepare(ProgramOutput output, OpenMode mode, @Nullable FileStatus status)
      throws IOException {
    output.startsEmpty = status == null || mode == OpenMode.REPLACE;
    if (!output.appends) {
      journal.claims().changing(output.name);
    }
    if (status == null) {
      create(output);
    } else if (mode == OpenMode.REPLACE) {
      journal
          .segment()
          .withOneFsync(
              () -> {
                JournalledFile file = bind(output, status);
                journal.tryOrAddGap(output.name, file, () -> file.truncating(output.via, 0));
              });
    } else if (!output.appends || known(output, status) == null) {
      journal.clock.look();
    }
  }

  private void create(ProgramOutput output) throws IOException {
    OpenSegment segment = journal.segment();
    journal.used.nameChanged(output.name);
    JournalledFile file = new JournalledFile(segment, output.name);
    file.madeAt = journal.clock.ticket();
    segment.add(
        new JournalEntry.Created(file.madeAt, segment.isEarly(), output.name, FileType.FILE, ""));
    file.describe(EMPTY_FILE, output.appends, journal.clock.order());
    segment.newNames.secure(output.name, false, file.madeAt);
    if (!segment.isEarly()) {
      file.markNew();
    }
    output.file = file;
  }

  /** The record of a file whose entries serve for an output too, or null. */
  private @Nullable JournalledFile known(ProgramOutput output, FileStatus status) {
    JournalledFile file = files.get(Inode.of(status));
    return file != null
            && !file.nameless
            && file.name.real().equals(output.name.real())
            && file.isOpenFor(output.appends)
        ? file
        : null;
  }

  /** The open has succeeded, and this path leads to the open file. */
  public void opened(ProgramOutput output, Path via) {
    opened(output, via, () -> disk.targetStatus(via));
  }

  /** As {@link #opened(ProgramOutput, Path)}, for a caller that may know the file's status. */
  public void opened(ProgramOutput output, Path via, StatusSource present) {
    synchronized (journal) {
      output.via = via;
      if (output.startsEmpty) {
        long time = journal.clock.order();
        use(output, time).shrunk(time, 0);
      }
      journal.tryOrAddGap(output.name, output.file, () -> follow(output, present.get()));
    }
  }

  private void follow(ProgramOutput output, @Nullable FileStatus status) throws IOException {
    JournalledFile file = output.file;
    if (file != null && output.startsEmpty) {
      if (status != null) {
        files.put(Inode.of(status), file);
      }
      if (output.appends) {
        file.changed(0);
      } else {
        file.truncated(0);
      }
    } else if (file == null && status != null && known(output, status) != null) {
      // This spares the first write the search for the file's present name.
      bind(output, status);
    }
  }

  /** An output that was open at the checkpoint, and that the restore has opened again. */
  public ProgramOutput reopened(FileName name, boolean appends, Path via) {
    ProgramOutput output = new ProgramOutput(name, appends);
    output.via = via;
    return output;
  }

  UsedFile use(ProgramOutput output) {
    return use(output, journal.clock.order());
  }

  UsedFile use(ProgramOutput output, long time) {
    if (output.precautionary) {
      return new UsedFile(output.name, FileUse.READ);
    }
    FileUse use = output.appends ? FileUse.APPENDED : FileUse.WRITTEN;
    JournalledFile file = output.file;
    // An open file may have got another name, or lost its name to another file.
    return output.nameless || (file != null && file.nameless)
        ? new UsedFile(output.name, use)
        : journal.used.change(output, file == null ? output.name : file.name, use, time);
  }

  JournalledFile file(FileName name, FileStatus status) {
    JournalledFile file = files.get(Inode.of(status));
    if (file == null || file.nameless || !file.name.real().equals(name.real())) {
      file = new JournalledFile(journal.segment(), name);
      files.put(Inode.of(status), file);
    }
    return file;
  }

  /** Notes that the files under a directory have other paths. */
  void renamedDirectory(FileName from, FileName to) {
    journal.segment().newNames.forgetDirectories();
    for (JournalledFile file : files.values()) {
      if (file.name.real().startsWith(from.real())) {
        file.name = to.resolve(from.real().relativize(file.name.real()));
      }
    }
  }

  /** Notes that a file has lost its name just after this time. */
  void removed(FileStatus status, boolean kept, long time) {
    JournalledFile file = files.get(Inode.of(status));
    if (file != null) {
      file.nameless = true;
    }
    if (kept) {
      removedAt.put(Inode.of(status), time);
    } else {
      files.remove(Inode.of(status));
      removedAt.remove(Inode.of(status));
    }
  }

  private JournalledFile bind(ProgramOutput output, FileStatus status) {
    JournalledFile file = file(output.name, status);
    journal.tryOrAddGap(output.name, file, () -> file.open(status, output.appends));
    output.file = file;
    return file;
  }

  /** The record of an open file in the present segment; null if a restart can't see the file. */
  @Nullable JournalledFile bound(ProgramOutput output) {
    if (!output.nameless && (output.file == null || output.file.segment != journal.segment())) {
      output.file = null;
      journal.tryOrAddGap(output.name, () -> bindOpen(output));
    }
    return output.file;
  }

  private void bindOpen(ProgramOutput output) throws IOException {
    FileStatus status = disk.targetStatus(output.via);
    if (status == null) {
      return;
    }
    Path present =
        output.via.equals(output.name.real()) ? output.via : Path.of(disk.readLink(output.via));
    FileStatus named = disk.status(present);
    Long lostName = removedAt.get(Inode.of(status));
    if (named != null && named.isSameFile(status)) {
      if (!present.equals(output.name.real())) {
        output.name = renamed(output.name, present);
      }
      bind(output, status);
    } else if (lostName != null && files.containsKey(Inode.of(status))) {
      JournalledFile file = requireNonNull(files.get(Inode.of(status)));
      if (file.number() == 0) {
        file.describe(status, false, lostName);
        file.segment.log().fsync();
      }
      output.file = file;
    } else {
      output.nameless = true;
    }
  }

  /** The name of a file that has been found at another real path. */
  FileName renamed(FileName old, Path present) {
    Path home = journal.location.workingDirectory();
    return FileName.of(home, old.namedAbsolutely() ? present : home.relativize(present), present);
  }

  /**
   * At most this many bytes are about to be written. Other threads' writes to the file wait until
   * the result has been completed.
   */
  public FileWrite writing(
      ProgramOutput output,
      FileWrite.Offsets offsets,
      long length,
      ByteBuffer @Nullable [] payload) {
    return new FileWrite(journal, output, boundNow(output), offsets, length, payload, null);
  }

  /** As {@link #writing}, for ranges that are not empty. They may come in any order. */
  public FileJournal.Completion writingPieces(ProgramOutput output, List<ByteRange> pieces) {
    long lowest = Long.MAX_VALUE;
    long highest = 0;
    for (ByteRange piece : pieces) {
      lowest = Math.min(lowest, piece.from());
      highest = Math.max(highest, piece.to());
    }
    long from = lowest;
    long span = highest - lowest;
    FileWrite write =
        new FileWrite(journal, output, boundNow(output), () -> from, span, null, pieces);
    return succeeded -> write.complete(succeeded ? span : -1);
  }

  private @Nullable JournalledFile boundNow(ProgramOutput output) {
    synchronized (journal) {
      return bound(output);
    }
  }

  /** An open file is about to get this length. */
  public FileJournal.Completion resizing(ProgramOutput output, long length) {
    synchronized (journal) {
      JournalledFile file = bound(output);
      if (file == null) {
        use(output).wrote(journal.clock.order(), length);
        return FileJournal.Completion.NONE;
      }
      long[] before = {length};
      journal.tryOrAddGap(
          output.name,
          file,
          () -> {
            journal.claims().writing(file.name, false);
            journal.clock.catchUp();
            FileStatus status = requireNonNull(disk.targetStatus(output.via));
            before[0] = status.size();
            file.open(status, false);
            if (length < status.size()) {
              file.truncating(output.via, length);
            } else {
              file.run(false).extending(length);
            }
          });
      return succeeded ->
          resized(output, file, succeeded && length < before[0], succeeded ? length : before[0]);
    }
  }

  private void resized(ProgramOutput output, JournalledFile file, boolean shrank, long length) {
    synchronized (journal) {
      if (shrank) {
        use(output).shrunk(journal.clock.order(), length);
        journal.tryOrAddGap(output.name, file, () -> file.truncated(length));
      } else {
        use(output).wrote(journal.clock.order(), length);
        journal.tryOrAddGap(
            output.name, file, () -> file.run(false).end(journal.clock.now(), 0, 0, null));
        file.changed(length);
      }
    }
  }

  /** Notes that an output goes on at the end of a restored file, as if it had written all of it. */
  public void continueStream(ProgramOutput output, long length) {
    synchronized (journal) {
      UsedFile file = use(output);
      file.onlyWriter = new WeakReference<>(output);
      file.streamEnd = length;
    }
  }

  /** Forgets the files of the segment that has just ended. */
  void cut() {
    files.clear();
    removedAt.clear();
  }
}
