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
  }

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
    synchronized (journal) {
      ProgramOutput output = new ProgramOutput(name, mode == OpenMode.APPEND);
      use(output);
      journal.tryOrAddGap(
          name,
          () -> {
            FileStatus status = disk.status(name.real());
            output.startsEmpty = status == null || mode == OpenMode.REPLACE;
            if (status == null) {
              create(output);
            } else if (mode == OpenMode.REPLACE) {
              JournalledFile file = bind(output, status);
              journal.tryOrAddGap(name, file, () -> file.truncating(output.via, 0));
            }
          });
      return output;
    }
  }

  private void create(ProgramOutput output) throws IOException {
    OpenSegment segment = journal.segment();
    journal.used.nameChanged(output.name);
    segment.add(
        new JournalEntry.Created(disk.now(), segment.isEarly(), output.name, FileType.FILE, ""));
    JournalledFile file = new JournalledFile(segment, output.name);
    file.open(new FileStatus(FileType.FILE, 0, 0, 0, 0, 0, 1, 0), output.appends, disk.now());
    if (!segment.isEarly()) {
      file.markNew();
    }
    output.file = file;
  }

  /** The open has succeeded, and this path leads to the open file. */
  public void opened(ProgramOutput output, Path via) {
    synchronized (journal) {
      output.via = via;
      JournalledFile file = output.file;
      if (output.startsEmpty) {
        use(output).shrunk(disk.now(), 0);
      }
      if (file != null && output.startsEmpty) {
        journal.tryOrAddGap(
            output.name,
            file,
            () -> {
              FileStatus status = disk.targetStatus(via);
              if (status != null) {
                files.put(Inode.of(status), file);
              }
              if (!output.appends) {
                file.truncated(0);
              } else {
                file.changed(0);
              }
            });
      }
    }
  }

  /** An output that was open at the checkpoint, and that the restore has opened again. */
  public ProgramOutput reopened(FileName name, boolean appends, Path via) {
    ProgramOutput output = new ProgramOutput(name, appends);
    output.via = via;
    return output;
  }

  UsedFile use(ProgramOutput output) {
    if (output.precautionary) {
      return new UsedFile(output.name, FileUse.READ);
    }
    FileUse use = output.appends ? FileUse.APPENDED : FileUse.WRITTEN;
    JournalledFile file = output.file;
    // An open file may have got another name, or lost its name to another file.
    return output.nameless || (file != null && file.nameless)
        ? new UsedFile(output.name, use)
        : journal.used.change(file == null ? output.name : file.name, use);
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
    journal.tryOrAddGap(output.name, file, () -> file.open(status, output.appends, disk.now()));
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
        file.open(status, false, lostName);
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
        use(output).wrote(disk.now(), length);
        return FileJournal.Completion.NONE;
      }
      long[] before = {length};
      journal.tryOrAddGap(
          output.name,
          file,
          () -> {
            FileStatus status = requireNonNull(disk.targetStatus(output.via));
            before[0] = status.size();
            file.open(status, false, disk.now());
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
        use(output).shrunk(disk.now(), length);
        journal.tryOrAddGap(output.name, file, () -> file.truncated(length));
      } else {
        use(output).wrote(disk.now(), length);
        journal.tryOrAddGap(output.name, file, () -> file.run(false).end(0, 0, null));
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
