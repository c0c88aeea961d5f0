package io.dogear.files.rollback;

import io.dogear.files.format.FileRecord;
import io.dogear.files.rollback.FileContent.Piece;
import io.dogear.store.disk.ByteSource;
import io.dogear.store.disk.FileHandle;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Rewrites ranges of a file in place, and sets its length and attributes. */
record EditStep(Path path, FileVersion before, FileVersion after) implements RollbackStep {
  @Override
  public List<Path> paths() {
    return List.of(path);
  }

  @Override
  public boolean isSafe(FileLayer disk, boolean begun) throws IOException {
    FileStatus status = disk.status(path);
    if (status == null || status.isDirectory()) {
      return status != null && before.pieces().isEmpty() && after.pieces().isEmpty();
    } else if (!begun) {
      return status.size() == before.size() && status.modified() == before.modified();
    } else if (status.size() < Math.min(before.size(), after.size())
        || status.size() > Math.max(before.size(), after.size())) {
      return false;
    }
    try (ReadableFile now = disk.openToRead(path);
        ByteSource old = FileContent.of(before.pieces()).open(disk);
        ByteSource planned = FileContent.of(after.pieces()).open(disk)) {
      for (Piece piece :
          Stream.concat(before.pieces().stream(), after.pieces().stream()).toList()) {
        if (!now.matchesEither(piece.at(), Math.min(piece.end(), status.size()), old, planned)) {
          return false;
        }
      }
    }
    return true;
  }

  @Override
  public void run(FileLayer disk) throws IOException {
    if (before.size() != after.size() || !after.pieces().isEmpty()) {
      try (FileHandle file = RollbackStep.openToEdit(disk, path)) {
        // Shortening the file first frees room for the rest.
        file.setLength(Math.min(file.length(), after.size()));
        FileContent.write(disk, after.pieces(), file);
        file.setLength(after.size());
        file.fsync();
      }
    }
    disk.setAttributes(path, after.mode(), after.modified());
    disk.fsyncIfPresent(path);
  }

  @Override
  public RollbackStep inverse() {
    return new EditStep(path, after, before);
  }

  @Override
  public void addRows(List<FileRecord> rows) {
    rows.add(new FileRecord('E', path));
    for (FileVersion version : List.of(before, after)) {
      rows.add(
          new FileRecord(
              'V', version.size(), version.modified(), version.mode(), version.pieces().size()));
      for (Piece piece : version.pieces()) {
        rows.add(
            new FileRecord(
                'B',
                List.of(Objects.toString(piece.file(), "")),
                piece.at(),
                piece.length(),
                piece.offset()));
      }
    }
  }

  static EditStep read(FileRecord row, Deque<FileRecord> rows) {
    return new EditStep(row.path(0), readVersion(rows), readVersion(rows));
  }

  private static FileVersion readVersion(Deque<FileRecord> rows) {
    FileRecord head = rows.removeFirst();
    List<Piece> pieces = new ArrayList<>();
    while (pieces.size() < head.number(3)) {
      FileRecord row = rows.removeFirst();
      pieces.add(
          new Piece(
              row.number(0),
              row.number(1),
              row.text(0).isEmpty() ? null : row.path(0),
              row.number(2)));
    }
    return new FileVersion(head.number(0), head.number(1), (int) head.number(2), pieces);
  }
}
