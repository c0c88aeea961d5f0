package io.dogear.files.journal;

import static java.util.Objects.requireNonNull;

import io.dogear.files.format.FileFingerprint;
import io.dogear.files.format.FileName;
import io.dogear.files.format.FileUse;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.JournalEntry.Removed;
import io.dogear.files.journal.FileJournal.Completion;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Journals what a rank does to the names in directories, and to attributes. */
public final class NameChanges {
  private final FileJournal journal;
  private final FileLayer disk;

  NameChanges(FileJournal journal) {
    this.journal = journal;
    this.disk = journal.disk;
  }

  private interface Preparation {
    Completion run(OpenSegment segment) throws IOException;
  }

  private void runLocked(FileName name, FileJournal.JournalStep step) {
    synchronized (journal) {
      journal.tryOrAddGap(name, step);
    }
  }

  /**
   * Journals a removal or a rename that is about to be made.
   *
   * @param onSuccess updates the used files, even if the journal has a gap for this change
   */
  private Completion prepare(
      FileName name, Preparation preparation, FileJournal.JournalStep onSuccess) {
    Completion[] rest = {Completion.NONE};
    runLocked(name, () -> rest[0] = preparation.run(journal.segment()));
    return succeeded -> {
      synchronized (journal) {
        rest[0].complete(succeeded);
        if (succeeded) {
          journal.tryOrAddGap(name, onSuccess);
        }
      }
    };
  }

  /** A directory is about to be made, unless the name is taken. */
  public void makingDirectory(FileName name) {
    runLocked(name, () -> making(name, FileType.DIRECTORY, ""));
  }

  /** A symbolic link is about to be made, unless the name is taken. */
  public void makingSymbolicLink(FileName name, String target) {
    runLocked(name, () -> making(name, FileType.SYMBOLIC_LINK, target));
  }

  private void making(FileName name, FileType type, String target) throws IOException {
    // The next checkpoint must fsync the name even if the journal fails here.
    journal.used.nameChanged(name);
    FileStatus status = disk.status(name.real());
    FileUse use = type == FileType.DIRECTORY ? FileUse.DIRECTORY : FileUse.LINKED;
    if (status == null) {
      OpenSegment segment = journal.segment();
      long time;
      try {
        time = journal.clock.ticket();
      } finally {
        journal.used.change(name, use).shrunk(journal.clock.order(), 0);
      }
      segment.add(new JournalEntry.Created(time, segment.isEarly(), name, type, target));
      segment.newNames.secure(name, type == FileType.DIRECTORY, time);
    } else if (status.isDirectory() && type == FileType.DIRECTORY) {
      journal.tryOrAddGap(name, journal.clock::look);
      journal.used.change(name, use);
    }
  }

  /** A file is about to get a second name, unless that is taken. */
  public void linking(FileName name, FileName existing) {
    runLocked(
        name,
        () -> {
          journal.used.nameChanged(name);
          if (disk.status(name.real()) == null) {
            OpenSegment segment = journal.segment();
            long time;
            try {
              time = journal.clock.ticket();
            } finally {
              journal.used.change(name, FileUse.WRITTEN);
            }
            segment.addDurably(new JournalEntry.Linked(time, segment.isEarly(), name, existing));
            FileStatus source = disk.status(existing.real());
            if (source != null && source.isFile()) {
              journal.used.linkedTo(existing);
            }
          }
        });
  }

  /** A file, an empty directory or a link is about to be removed. */
  public Completion removing(FileName name) {
    return prepare(
        name, segment -> journalRemoval(segment, name), () -> journal.used.removed(name));
  }

  private Completion journalRemoval(OpenSegment segment, FileName name) throws IOException {
    FileStatus status = disk.status(name.real());
    if (status == null) {
      return Completion.NONE;
    }
    journal.claims().removing(name);
    Removed entry = keep(segment, name, status);
    segment.add(entry);
    // If the entry of a new file is lost, the rollback only finds the file gone already.
    boolean old = entry.kept() >= 0 || !status.isFile();
    if (old) {
      segment.log().fsync();
    }
    return succeeded -> {
      completed(segment, name, entry, entry.time(), succeeded);
      fsyncName(name, succeeded && old);
    };
  }

  private Removed keep(OpenSegment segment, FileName name, FileStatus status) throws IOException {
    Path path = name.real();
    long kept = -1;
    FileFingerprint contents = FileFingerprint.NONE;
    if (status.type() == FileType.SPECIAL) {
      throw new IOException("it was a device, a pipe or a socket");
    }
    fingerprintIfLinked(segment, path, status);
    if (status.isFile()) {
      JournalledFile file = journal.contents().file(name, status);
      if (status.links() > 1 || !file.isNew(status.size())) {
        try {
          kept = segment.keep(path, status);
          FileStatus copy = requireNonNull(disk.status(segment.id.kept(kept)));
          contents =
              FileFingerprint.of(
                  disk, segment.id.kept(kept), Math.min(copy.size(), status.size()), false);
        } catch (NoSuchFileException e) {
          // Another rank has just removed the file and kept it, so this removal is going to fail.
        }
      }
    }
    String target = status.type() == FileType.SYMBOLIC_LINK ? disk.readLink(path) : "";
    return new Removed(
        journal.clock.ticket(), segment.isEarly(), name, status, kept, contents, target);
  }

  private void fingerprintIfLinked(OpenSegment segment, Path path, FileStatus status)
      throws IOException {
    if (segment.isEarly() && status.isFile() && status.links() > 1) {
      try {
        boolean whole = status.size() <= UsedFiles.MAX_WHOLE_BYTES;
        FileFingerprint contents = FileFingerprint.of(disk, path, status.size(), whole);
        segment.add(new JournalEntry.Fingerprinted(journal.clock.order(), status, contents));
      } catch (NoSuchFileException | EOFException e) {
        // Another rank has just removed or shortened the file.
      }
    }
  }

  /** Something is about to get another name, and to replace what has that name. */
  public Completion renaming(FileName from, FileName to) {
    Map<Path, FileStatus> below = new HashMap<>();
    return prepare(
        to, segment -> journalRename(segment, from, to, below), () -> noteRename(from, to, below));
  }

  private Completion journalRename(
      OpenSegment segment, FileName from, FileName to, Map<Path, FileStatus> below)
      throws IOException {
    FileStatus source = disk.status(from.real());
    FileStatus target = disk.status(to.real());
    if (source == null || (target != null && target.isSameFile(source))) {
      return Completion.NONE;
    }
    JournalledFile file = source.isFile() ? journal.contents().file(from, source) : null;
    boolean old = file == null || !file.isNew(0);
    if (old) {
      // A rank that is fsyncing its files for a checkpoint would look under the old name.
      fsyncTree(from.real(), Path.of(""), below);
    }
    for (Map.Entry<Path, FileStatus> each : below.entrySet()) {
      fingerprintIfLinked(segment, from.real().resolve(each.getKey()), each.getValue());
    }
    journal.claims().removing(from);
    journal.claims().changing(to);
    Removed replaced = target == null ? null : keep(segment, to, target);
    long time = replaced == null ? journal.clock.ticket() : replaced.time();
    if (replaced != null) {
      segment.add(replaced);
    }
    segment.add(new JournalEntry.Renamed(time, segment.isEarly(), from, to, source));
    // If both files are new, a rollback removes whichever is left, even without the entry.
    if (old || (replaced != null && (replaced.kept() >= 0 || !replaced.status().isFile()))) {
      segment.log().fsync();
    } else if (replaced == null) {
      segment.newNames.secure(to, false, requireNonNull(file).madeAt);
    } else {
      segment.newNames.secureReplacement(requireNonNull(file).madeAt);
    }
    return succeeded -> {
      completed(segment, to, replaced, time, succeeded);
      fsyncName(to, succeeded && (old || (replaced != null && replaced.kept() >= 0)));
      if (succeeded && file != null) {
        file.name = to;
      } else if (succeeded && source.isDirectory()) {
        journal.contents().renamedDirectory(from, to);
      }
    };
  }

  /** A later entry may take an old file's name for free, so a loss of power must not undo that. */
  private void fsyncName(FileName name, boolean needed) {
    if (needed) {
      journal.tryOrAddGap(name, () -> disk.fsyncIfPresent(FileLayer.parent(name.real())));
    } else {
      journal.segment().unsyncedDirectories.add(FileLayer.parent(name.real()));
    }
  }

  private void noteRename(FileName from, FileName to, Map<Path, FileStatus> tree)
      throws IOException {
    FileStatus status = disk.status(to.real());
    // Renaming one name of a file to another of its names changes nothing.
    boolean hasOneName = status != null && status.links() == 1 && !from.real().equals(to.real());
    if (status != null && (hasOneName || disk.status(from.real()) == null)) {
      tree.put(Path.of(""), status);
      journal.used.renamed(from, to, tree);
    }
  }

  /** Fsyncs a part of a tree, and lists it. */
  private void fsyncTree(Path root, Path part, Map<Path, FileStatus> listed) throws IOException {
    Path path = root.resolve(part);
    FileStatus status = disk.status(path);
    if (status == null || status.type() == FileType.SPECIAL) {
      return;
    }
    listed.put(part, status);
    for (String name : status.isDirectory() ? disk.list(path) : List.<String>of()) {
      fsyncTree(root, part.resolve(name), listed);
    }
    journal.fsyncProgramsFiles(List.of(path));
  }

  private void completed(
      OpenSegment segment, FileName name, @Nullable Removed removed, long time, boolean succeeded) {
    if (segment != journal.segment()) {
      return;
    }
    journal.tryOrAddGap(
        name,
        () -> {
          segment.add(new JournalEntry.Completed(journal.clock.now(), time, succeeded));
          if (removed != null && succeeded && removed.status().isFile()) {
            journal.contents().removed(removed.status(), removed.kept() >= 0, time - 1);
            if (removed.kept() >= 0 && removed.status().links() > 1) {
              journal.used.unlinked(removed.status(), segment.id.kept(removed.kept()));
            }
          } else if (removed != null && removed.kept() >= 0) {
            disk.delete(segment.id.kept(removed.kept()));
          }
        });
  }

  /** The times, or else the permissions, of a file or a directory are about to be set. */
  public void settingAttributes(FileName name, boolean times) {
    runLocked(
        name,
        () -> {
          // The next checkpoint must fsync the file even if the journal fails here.
          journal.used.attributesSet(name);
          FileStatus status = disk.status(name.real());
          if (status != null && (status.isFile() || status.isDirectory())) {
            JournalledFile file = journal.contents().file(name, status);
            journal.tryOrAddGap(name, file, () -> file.settingAttributes(status, times));
            journal.used.attributesSet(name);
          }
        });
  }
}
