package io.dogear.files.rollback;

import io.dogear.files.format.ByteRanges;
import io.dogear.store.disk.FileStatus;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A file as it is now and as the rollback is to leave it, whatever names it has. */
final class PlannedFile {
  /** Where the file is now, and its status; both null if it is gone. */
  final @Nullable Path path;

  final @Nullable FileStatus status;

  /** The entries about the file's contents that are to be undone, oldest first. */
  final List<LoggedEntry> entries = new ArrayList<>();

  FileContent content;
  long modified;
  int mode;

  /** How many hard links the file had at the checkpoint; 0 if that is not known. */
  int linksThen;

  /** The entry with which the job made the file after the cut, if it did. */
  @Nullable LoggedEntry creation;

  /**
   * Whether the file has no name but in the journal, so that no one else can have written to it.
   */
  boolean onlyInJournal;

  /** If the job only appended to the file: the ranges that it appended after the cut. */
  @Nullable ByteRanges appended;

  /** Whether others have appended to the file since the cut. */
  boolean shared;

  /** The file that this one has turned out to be. */
  @Nullable PlannedFile sameAs;

  PlannedFile(@Nullable Path path, @Nullable FileStatus status) {
    this.path = path;
    this.status = status;
    this.content = FileContent.of(path, size());
    this.modified = status == null ? 0 : status.modified();
    this.mode = status == null ? 0600 : status.mode();
  }

  boolean isCreated() {
    return creation != null;
  }

  long size() {
    return status == null ? 0 : status.size();
  }

  /** Whether the file is to get other bytes than it has. */
  boolean changesContent() {
    return content.length() != size() || !content.differencesFrom(path).isEmpty();
  }

  PlannedFile resolve() {
    return sameAs == null ? this : sameAs.resolve();
  }

  /** The ranges of the present file that the planned contents overwrite or cut off. */
  ByteRanges destroyed() {
    ByteRanges destroyed = new ByteRanges();
    destroyed.add(content.length(), size());
    for (FileContent.Piece piece : content.differencesFrom(path)) {
      destroyed.add(piece.at(), Math.min(piece.end(), size()));
    }
    return destroyed;
  }
}
