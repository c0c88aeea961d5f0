package io.dogear.files.rollback;

import io.dogear.files.format.FileName;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.format.Relocation;
import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An entry of the journal, and the segment that it was found in. */
record LoggedEntry(JournalEntry entry, SegmentOrigin origin) {
  /**
   * How a segment is to be read.
   *
   * @param complete whether the segment is sure to hold all that the rank wrote into it
   * @param endedAt when the segment's attempt had ended, or 0 if that is not known
   * @param lead by how much its times may be later than the modification times of its changes
   * @param opensAtCut whether the segment began at the very cut that the rollback goes back to
   */
  record SegmentOrigin(
      JournalSegment segment,
      Relocation relocation,
      boolean complete,
      long endedAt,
      long lead,
      boolean opensAtCut) {
    SegmentOrigin followingNewLinks() {
      return new SegmentOrigin(
          segment, relocation.followingNewLinks(), complete, endedAt, lead, opensAtCut);
    }

    /** A time after which nothing of the segment's attempt can have written. */
    long lastPossibleTime() {
      return endedAt == 0 ? Long.MAX_VALUE : endedAt;
    }
  }

  /** Tells one opening of a file from all others. */
  record FileKey(JournalSegment segment, long file) {}

  long time() {
    return entry.time();
  }

  /** The earliest modification time that a change after this entry can have. */
  long earliestDate() {
    return entry.time() - origin.lead - FileLayer.CLOCK_TICK_NANOS;
  }

  int rank() {
    return origin.segment.rank();
  }

  /** The opening that this entry belongs to. The entry must be about a file's contents. */
  FileKey key() {
    return new FileKey(origin.segment, ((JournalEntry.OfFile) entry).file());
  }

  /** Whether other ranks may have taken the cut after this change. */
  boolean isEarly() {
    return origin.opensAtCut && entry.early();
  }

  /** The names that the entry itself holds. */
  List<FileName> names() {
    return switch (entry) {
      case JournalEntry.Created e -> List.of(e.name());
      case JournalEntry.Linked e -> List.of(e.name());
      case JournalEntry.Removed e -> List.of(e.name());
      case JournalEntry.Renamed e -> List.of(e.from(), e.to());
      case JournalEntry.Opened e -> List.of(e.name());
      default -> List.of();
    };
  }

  /** The paths that the {@link #names} have now. */
  List<Path> paths() throws IOException {
    List<Path> paths = new ArrayList<>();
    for (FileName name : names()) {
      paths.add(
          entry instanceof JournalEntry.Opened
              ? origin.relocation.file(name)
              : origin.relocation.entry(name));
    }
    return paths;
  }
}
