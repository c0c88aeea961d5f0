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

  /** Runs the first half of a change, and returns the second; both hold the journal's monitor. */
  private Completion prepare(FileName name, Preparation preparation) {
    Completion[] rest = {Completion.NONE};
    synchronized (journal) {
      journal.tryOrAddGap(name, null, () -> rest[0] = preparation.run(journal.segment()));
    }
    return succeeded -> {
      synchronized (journal) {
        rest[0].complete(succeeded);
      }
    };
  }

  /** A directory is about to be made, unless the name is taken. */
  public void makingDirectory(FileName name) {
    making(name, FileType.DIRECTORY, "");
  }

  /** A symbolic link is about to be made, unless the name is taken. */
  public void makingSymbolicLink(FileName name, String target) {
    making(name, FileType.SYMBOLIC_LINK, target);
  }

  private void making(FileName name, FileType type, String target) {
    prepare(
        name,
        segment -> {
          FileStatus status = disk.status(name.real());
          FileUse use = type == FileType.DIRECTORY ? FileUse.DIRECTORY : FileUse.LINKED;
          if (status != null && status.type() == type && type == FileType.DIRECTORY) {
            journal.used.change(name, use);
          } else if (status == null) {
            journal.used.change(name, use).shrunk(disk.now(), 0);
            segment
                .log()
                .add(new JournalEntry.Created(disk.now(), segment.isEarly(), name, type, target));
            segment.log().fsync();
          }
          return Completion.NONE;
        });
  }

  /** A file is about to get a second name, unless that is taken. */
  public void linking(FileName name, FileName existing) {
    prepare(
        name,
        segment -> {
          if (disk.status(name.real()) == null) {
            journal.used.change(name, FileUse.WRITTEN);
            segment
                .log()
                .add(new JournalEntry.Linked(disk.now(), segment.isEarly(), name, existing));
            segment.log().fsync();
          }
          return Completion.NONE;
        });
  }

  /** A file, an empty directory or a link is about to be removed. */
  public Completion removing(FileName name) {
    Completion rest =
        prepare(
            name,
            segment -> {
              FileStatus status = disk.status(name.real());
              if (status == null) {
                return Completion.NONE;
              }
              Removed entry = keep(segment, name, status);
              segment.log().add(entry);
              // If the entry of a new file is lost, the rollback only finds the file gone already.
              boolean old = entry.kept() >= 0 || !status.isFile();
              if (old) {
                segment.log().fsync();
              }
              return succeeded -> {
                completed(segment, name, entry, entry.time(), succeeded);
                fsyncName(name, succeeded && old);
              };
            });
    return succeeded -> {
      rest.complete(succeeded);
      synchronized (journal) {
        if (succeeded) {
          journal.used.removed(name);
        }
      }
    };
  }

  private Removed keep(OpenSegment segment, FileName name, FileStatus status) throws IOException {
    Path path = name.real();
    long kept = -1;
    FileFingerprint contents = FileFingerprint.NONE;
    if (status.type() == FileType.SPECIAL) {
      throw new IOException("it was a device, a pipe or a socket");
    }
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
    return new Removed(disk.now(), segment.isEarly(), name, status, kept, contents, target);
  }

  /** Something is about to get another name, and to replace what has that name. */
  public Completion renaming(FileName from, FileName to) {
    Map<Path, FileStatus> below = new HashMap<>();
    Completion rest =
        prepare(
            to,
            segment -> {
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
              Removed replaced = target == null ? null : keep(segment, to, target);
              long time = replaced == null ? disk.now() : replaced.time();
              if (replaced != null) {
                segment.log().add(replaced);
              }
              segment
                  .log()
                  .add(new JournalEntry.Renamed(time, segment.isEarly(), from, to, source));
              // If both files are new, a rollback removes whichever is left, with or without the
              // entry.
              if (old || replaced == null || replaced.kept() >= 0 || !replaced.status().isFile()) {
                segment.log().fsync();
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
            });
    return succeeded -> {
      rest.complete(succeeded);
      synchronized (journal) {
        if (succeeded) {
          journal.tryOrAddGap(to, null, () -> noteRename(from, to, below));
        }
      }
    };
  }

  /** A later entry may take an old file's name for free, so a loss of power must not undo that. */
  private void fsyncName(FileName name, boolean needed) {
    if (needed) {
      journal.tryOrAddGap(name, null, () -> disk.fsyncIfPresent(FileLayer.parent(name.real())));
    }
  }

  private void noteRename(FileName from, FileName to, Map<Path, FileStatus> tree)
      throws IOException {
    FileStatus status = disk.status(to.real());
    // Renaming one name of a file to another of its names changes nothing.
    if (status != null && disk.status(from.real()) == null) {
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
    if (status.type() != FileType.SYMBOLIC_LINK) {
      disk.fsyncIfPresent(path);
    }
  }

  private void completed(
      OpenSegment segment, FileName name, @Nullable Removed removed, long time, boolean succeeded) {
    if (segment != journal.segment()) {
      return;
    }
    journal.tryOrAddGap(
        name,
        null,
        () -> {
          segment.log().add(new JournalEntry.Completed(disk.now(), time, succeeded));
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
    prepare(
        name,
        segment -> {
          FileStatus status = disk.status(name.real());
          if (status != null && (status.isFile() || status.isDirectory())) {
            JournalledFile file = journal.contents().file(name, status);
            journal.tryOrAddGap(name, file, () -> file.settingAttributes(status, times));
            journal.used.attributesSet(name);
          }
          return Completion.NONE;
        });
  }
}
