package io.dogear.files.rollback;

import io.dogear.files.format.FileInventory;
import io.dogear.files.format.FileRecord;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.FileUse;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.format.Relocation;
import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The stamps of all ranks of a checkpoint, by the paths that their files have now. */
final class CheckpointStamps {
  /** A stamp, and the rank that took the stamp. The rank is -1 if a rollback took it. */
  record RankStamp(int rank, FileStamp stamp) {}

  private final Map<Path, List<RankStamp>> byPath = new TreeMap<>();

  /** The stamps of the files with several hard links that their ranks have changed, by inode. */
  private final Map<Long, List<RankStamp>> changedLinks = new HashMap<>();

  private final Set<Path> settled = new HashSet<>();
  private final Set<Path> unmoved = new HashSet<>();
  private final String checkpointId;

  /** No stamps, as at the start of a job. */
  CheckpointStamps() {
    checkpointId = "";
  }

  CheckpointStamps(List<FileInventory> ranks, Relocation relocation) throws IOException {
    checkpointId = ranks.getFirst().checkpointId();
    for (int rank = 0; rank < ranks.size(); rank++) {
      for (FileStamp stamp : ranks.get(rank).stamps()) {
        if (stamp.links() > 1
            && stamp.activity().changedAt() != 0
            && stamp.use() != FileUse.DIRECTORY
            && !stamp.use().isLink()) {
          changedLinks
              .computeIfAbsent(stamp.inode(), _ -> new ArrayList<>())
              .add(new RankStamp(rank, stamp));
        }
        if (stamp.use() != FileUse.READING_LOCALLY && stamp.use() != FileUse.UNLINKED) {
          Path path = relocation.of(stamp);
          byPath.computeIfAbsent(path, _ -> new ArrayList<>()).add(new RankStamp(rank, stamp));
          if (relocation.isUnmoved(stamp.name(), path)) {
            unmoved.add(path);
          }
        }
      }
    }
  }

  /** Lets the stamps that an earlier rollback to this checkpoint took replace the ranks' own. */
  void readSettled(FileLayer disk, JournalSegment segment, Relocation relocation)
      throws IOException {
    List<FileRecord> rows = FileRecord.readAll(disk, segment.settled());
    if (rows.isEmpty()
        || (!rows.getFirst().isFormat1() && !rows.removeFirst().text(0).equals(checkpointId))) {
      return;
    }
    for (FileRecord row : rows) {
      FileStamp stamp = FileStamp.of(row);
      Path path = relocation.of(stamp);
      List<RankStamp> own = at(path);
      if (!own.isEmpty()) {
        // Format 1 did not repeat how the ranks use the file.
        FileUse use = row.isFormat1() ? use(path) : stamp.use();
        settle(path, stamp.with(use, stamp.links(), stamp.inode()));
      }
    }
  }

  /** Replaces the ranks' stamps of a path. */
  void settle(Path path, FileStamp stamp) {
    byPath.put(path, List.of(new RankStamp(-1, stamp)));
    settled.add(path);
  }

  /** Stores the stamps that have replaced the ranks' own, if there are any. */
  void writeSettled(FileLayer disk, JournalSegment segment) throws IOException {
    List<FileRecord> rows = new ArrayList<>(List.of(new FileRecord('C', List.of(checkpointId))));
    settled.forEach(path -> rows.add(at(path).getFirst().stamp.toRow()));
    if (!settled.isEmpty()) {
      disk.publish(segment.settled(), FileRecord.encode(rows));
    }
  }

  /** The paths, with directories before what they hold. */
  List<Path> paths() {
    return List.copyOf(byPath.keySet());
  }

  List<RankStamp> at(Path path) {
    return byPath.getOrDefault(path, List.of());
  }

  List<FileStamp> stampsAt(Path path) {
    return at(path).stream().map(RankStamp::stamp).toList();
  }

  /** The stamps of the ranks that changed a stamp's file through another of its hard links. */
  List<RankStamp> byOtherLinks(FileStamp stamp) {
    return changedLinks.getOrDefault(stamp.inode(), List.of()).stream()
        .filter(other -> !other.stamp.name().real().equals(stamp.name().real()))
        .toList();
  }

  /** The strictest of all ranks' uses of a path. */
  FileUse use(Path path) {
    Set<FileUse> uses = EnumSet.noneOf(FileUse.class);
    stampsAt(path).forEach(stamp -> uses.add(stamp.use()));
    // One rank may write a file's first line, and all ranks append to it afterwards.
    return Stream.of(
            FileUse.WRITING,
            FileUse.APPENDING,
            FileUse.APPENDED,
            FileUse.SCRATCH,
            FileUse.WRITTEN,
            FileUse.READING,
            FileUse.READ,
            FileUse.DIRECTORY,
            FileUse.LINKED,
            FileUse.FOLLOWED)
        .filter(uses::contains)
        .map(
            use ->
                use == FileUse.WRITTEN
                        && (uses.contains(FileUse.READ) || uses.contains(FileUse.READING))
                    ? FileUse.SCRATCH
                    : use)
        .findFirst()
        .orElse(FileUse.REMOVED);
  }

  /** The greatest size that a rank saw at its cut. */
  long size(Path path) {
    return stampsAt(path).stream().mapToLong(FileStamp::size).max().orElse(0);
  }

  /** Whether the path is still the one that the checkpoint's job used. */
  boolean isUnmoved(Path path) {
    return unmoved.contains(path);
  }
}
