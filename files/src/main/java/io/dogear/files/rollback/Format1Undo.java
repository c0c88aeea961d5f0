package io.dogear.files.rollback;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import io.dogear.files.format.ByteRanges;
import io.dogear.files.format.FileFingerprint;
import io.dogear.files.format.FileRecord;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.rollback.FileContent.Piece;
import io.dogear.store.disk.ByteSource;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Undoes the segments that a rank wrote in format 1, which knows paths but not files, and has no
 * record of who wrote which bytes.
 *
 * <p>The earliest look at a path gives its kind and length, and the earliest copy of each byte its
 * contents. Pieces that a late rank wrote before its cut stay: appended ones are moved together,
 * and the others keep their place.
 */
final class Format1Undo {
  private static final long CLOCK_SLACK_NANOS = 60_000_000_000L;
  private static final String ORIGINS = "ADLF";

  private record Format1Row(FileRecord row, JournalSegment segment) {
    long number(int index) {
      return row.number(index);
    }
  }

  private final FileLayer disk;
  private final PlannedTree tree;
  private final long cut;
  private final List<String> obstacles;
  private final NavigableMap<Path, List<Format1Row>> rowsByPath = new TreeMap<>();

  Format1Undo(FileLayer disk, PlannedTree tree, long cut, List<String> obstacles) {
    this.disk = disk;
    this.tree = tree;
    this.cut = cut;
    this.obstacles = obstacles;
  }

  static Path log(JournalSegment segment) {
    return segment.file(JournalSegment.JOURNAL, "log");
  }

  /** Exists if a rank of format 1 could not write an entry. */
  static Path incomplete(JournalSegment segment) {
    return segment.file(JournalSegment.JOURNAL, "incomplete");
  }

  /** Reads the segments, and returns the paths that they have changed. */
  Set<Path> read(List<JournalSegment> segments, IgnoreList ignored) throws IOException {
    for (JournalSegment segment : segments) {
      byte[] gap = disk.readAll(incomplete(segment));
      if (gap != null) {
        obstacles.add(
            "rank "
                + segment.rank()
                + " could not journal a change to a file: "
                + new String(gap, UTF_8));
      }
      for (FileRecord row : FileRecord.readAll(disk, log(segment))) {
        if (!ignored.covers(row.path(0))) {
          rowsByPath
              .computeIfAbsent(row.path(0), _ -> new ArrayList<>())
              .add(new Format1Row(row, segment));
          if (row.kind == 'X') {
            obstacles.add(row.path(0) + " can't be put back: " + row.text(1));
          }
        }
      }
    }
    rowsByPath.values().removeIf(rows -> all(ORIGINS, rows).isEmpty());
    return rowsByPath.keySet();
  }

  private static List<Format1Row> all(String kinds, List<Format1Row> rows) {
    return rows.stream().filter(each -> kinds.indexOf(each.row.kind) >= 0).toList();
  }

  /**
   * Plans the paths.
   *
   * @param interrupted the segment of a rollback of format 1 that a kill has interrupted, or null
   */
  void undo(@Nullable JournalSegment interrupted) throws IOException {
    for (Path path : rowsByPath.descendingKeySet()) {
      PlannedTree.TreeNode node = tree.find(path);
      if (node != null
          && (node.missing || node.type != typeAtCut(path) || node.type == FileType.SYMBOLIC_LINK)
          && !(node.type == FileType.DIRECTORY && tree.holdsAnything(node))) {
        tree.detach(node);
      }
    }
    int index = 0;
    for (Path path : rowsByPath.keySet()) {
      Path staged =
          interrupted == null ? null : interrupted.file(JournalSegment.JOURNAL, "staged" + index++);
      String obstacle =
          restore(path, staged == null || disk.status(staged) == null ? null : staged);
      if (obstacle != null) {
        obstacles.add(path + " can't be put back: " + obstacle);
      }
    }
  }

  private List<Format1Row> rows(Path path) {
    return requireNonNull(rowsByPath.get(path));
  }

  private boolean onlyGrew(Path path) {
    return all("BDL", rows(path)).isEmpty();
  }

  private Format1Row origin(Path path) {
    Comparator<Format1Row> byLength =
        comparingLong(each -> !onlyGrew(path) ? 0 : each.row.kind == 'F' ? each.number(3) : -1);
    return Collections.min(
        all(ORIGINS, rows(path)), byLength.thenComparingLong(each -> each.number(1)));
  }

  /** The pieces that other ranks wrote before their cuts but after the first look, by offset. */
  private List<Format1Row> latePieces(Path path) {
    Format1Row origin = origin(path);
    List<Format1Row> atCut = rows(path).stream().filter(each -> each.segment.cut() == cut).toList();
    long since =
        origin.number(0) - (onlyGrew(path) && all("S", atCut).isEmpty() ? CLOCK_SLACK_NANOS : 0);
    return all("W", atCut).stream()
        .filter(each -> each.segment.rank() != origin.segment.rank() && each.number(0) >= since)
        .sorted(comparingLong(each -> each.number(1)))
        .toList();
  }

  private @Nullable FileType typeAtCut(Path path) {
    return switch (origin(path).row.kind) {
      case 'D' -> FileType.DIRECTORY;
      case 'L' -> FileType.SYMBOLIC_LINK;
      case 'F' -> FileType.FILE;
      default -> latePieces(path).isEmpty() ? null : FileType.FILE;
    };
  }

  private @Nullable String restore(Path path, @Nullable Path staged) throws IOException {
    FileType type = typeAtCut(path);
    Format1Row origin = origin(path);
    if (all("U", rows(path)).stream()
        .anyMatch(each -> each.segment.cut() == cut && each.number(0) >= origin.number(0))) {
      return "several ranks wrote to the file in so many pieces that Dogear can't tell whose bytes are whose";
    } else if (type == null) {
      return null;
    }
    PlannedTree.TreeNode node = tree.find(path);
    if (node == null) {
      node = tree.toMake(type, origin.row.count() > 2 ? (int) origin.number(2) : 0644);
      node.target = origin.row.text(1);
      tree.attach(node, path);
    }
    return node.type != type
        ? "a directory has its name"
        : type == FileType.FILE ? restoreContents(path, node.file, staged) : null;
  }

  private @Nullable String restoreContents(Path path, PlannedFile file, @Nullable Path staged)
      throws IOException {
    Format1Row origin = origin(path);
    List<Format1Row> late = latePieces(path);
    List<Format1Row> copies = new ArrayList<>(all("B", rows(path)));
    copies.sort(comparingLong(each -> -each.number(1)));
    FileContent content = file.content;
    for (Format1Row copy : copies) {
      Path data = copy.segment.data();
      if (!ContentUndo.isIntact(
          disk, data, copy.number(4), copy.number(3) - copy.number(2), copy.number(5))) {
        return "the copy of its old contents in " + data + " is damaged";
      }
      ByteRanges stay = new ByteRanges();
      for (Format1Row piece : copy.row.isSet(6) ? List.<Format1Row>of() : late) {
        stay.add(piece.number(1), piece.number(0) >= copy.number(0) ? piece.number(2) : 0);
      }
      for (ByteRanges.ByteRange range : stay.gaps(copy.number(2), copy.number(3))) {
        content.put(
            new Piece(
                range.from(),
                range.length(),
                data,
                copy.number(4) + range.from() - copy.number(2)));
      }
      // The name may have stood for another file since, which must not get these bytes.
      file.linksThen = copy.row.isSet(6) ? 1 : file.linksThen;
    }
    long length = origin.row.kind == 'F' ? origin.number(3) : 0;
    FileContent whole = FileContent.of(content.pieces(0, content.length()));
    content.setLength(length);
    if (!content.isComplete()) {
      return "it held "
          + length
          + " bytes, and "
          + (file.status == null ? "is gone" : "now has " + file.size());
    }
    long stagedAt = 0;
    for (Format1Row piece : late) {
      long from = Math.max(length, piece.number(1));
      long bytes = Math.max(0, piece.number(2) - from);
      long shift = piece.row.isSet(3) ? content.length() - from : 0;
      if (staged == null && bytes > 0 && from + bytes > whole.length()) {
        return "it held " + (from + bytes) + " bytes, and now has " + file.size();
      }
      for (Piece part :
          staged == null
              ? whole.pieces(from, from + bytes)
              : List.of(new Piece(from, bytes, staged, stagedAt))) {
        content.put(part.movedTo(part.at() + shift));
      }
      stagedAt += bytes;
    }
    if (origin.row.kind != 'F') {
      return null;
    }
    file.mode = (int) origin.number(2);
    file.modified = origin.number(4);
    try (ByteSource bytes = content.open(disk)) {
      boolean startIsUntouched =
          copies.isEmpty() && late.stream().allMatch(piece -> piece.row.isSet(3));
      return startIsUntouched
              && !FileFingerprint.ofFormat1(length, origin.number(5)).starts(bytes, length)
          ? "its first " + length + " bytes have been changed"
          : null;
    }
  }
}
