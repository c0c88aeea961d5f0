package io.dogear.files.journal;

import static java.util.Comparator.comparingLong;

import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.JournalEntry.Renamed;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.format.SegmentReader;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The files that any rank has made since all ranks took the present cut, by their present names.
 *
 * <p>No restart needs their bytes. So a rank that merges and deletes the others' scratch files
 * reads the others' segments first, and keeps nothing.
 */
final class NewFiles {
  /** Keeping a smaller file costs less than reading the other ranks' segments. */
  static final long MIN_BYTES = 1 << 16;

  private final FileLayer disk;
  private final JournalSegment own;
  private final Map<JournalSegment, SegmentReader> readers = new HashMap<>();
  private final PathMap<Boolean> files = new PathMap<>();
  private final Map<Long, Renamed> renaming = new HashMap<>();

  NewFiles(FileLayer disk, JournalSegment own) {
    this.disk = disk;
    this.own = own;
  }

  boolean contains(Path path) throws IOException {
    List<JournalEntry> entries = new ArrayList<>();
    for (Map.Entry<JournalSegment, List<Path>> each :
        JournalSegment.list(disk, own.directory(), JournalSegment.JOURNAL).entrySet()) {
      JournalSegment segment = each.getKey();
      if (segment.cut() == own.cut()
          && segment.attempt() == own.attempt()
          && each.getValue().contains(segment.log())) {
        entries.addAll(readers.computeIfAbsent(segment, s -> new SegmentReader(disk, s)).read());
      }
    }
    entries.sort(comparingLong(JournalEntry::time));
    entries.forEach(this::follow);
    return files.get(path) != null;
  }

  private void follow(JournalEntry entry) {
    switch (entry) {
      case JournalEntry.Created created when created.type() == FileType.FILE && !created.early() ->
          files.put(created.name().real(), true);
      case JournalEntry.Removed removed -> files.remove(removed.name().real());
      case Renamed renamed -> renaming.put(renamed.time(), renamed);
      case JournalEntry.Completed completed -> {
        Renamed renamed = renaming.remove(completed.begunAt());
        if (renamed != null && completed.succeeded()) {
          files.move(renamed.from().real(), renamed.to().real());
        }
      }
      default -> {}
    }
  }
}
