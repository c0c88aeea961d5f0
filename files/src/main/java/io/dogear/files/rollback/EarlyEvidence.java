package io.dogear.files.rollback;

import io.dogear.files.format.FileName;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.JournalEntry.Copied;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.format.SegmentWriter;
import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Saves what a rollback to an older checkpoint will need of the entries that this rollback retires.
 *
 * <p>Say rank 0 cuts for checkpoint 5 and writes to a file. Rank 1, which has not cut yet, then
 * copies a page of that file, with rank 0's bytes in it. A rollback to checkpoint 5 undoes rank 0's
 * write, and deletes its entries. A later rollback to checkpoint 4 would bring the write back with
 * rank 1's page. So rank 0's first look at the file and its copies move to a segment before cut 5.
 */
final class EarlyEvidence {

  private final FileLayer disk;
  private final JournalSegment segment;
  private final List<JournalEntry> entries = new ArrayList<>();
  private final FileContent data = new FileContent();
  private long lead;

  private EarlyEvidence(FileLayer disk, JournalSegment segment) {
    this.disk = disk;
    this.segment = segment;
  }

  /** Writes the segment for a rollback to this cut before this attempt, if it has any entry. */
  static void write(
      FileLayer disk,
      JobLocation location,
      long cut,
      int attempt,
      CutState state,
      CheckpointStamps stamps)
      throws IOException {
    EarlyEvidence evidence =
        new EarlyEvidence(disk, JournalSegment.ofRollback(location.journal(), cut - 1, attempt));
    for (PlannedTree.TreeNode node : state.tree.nodes()) {
      Path path = node.destination();
      List<FileStamp> own = path == null || node.missing ? List.of() : stamps.stampsAt(path);
      long lastChange =
          own.stream().mapToLong(stamp -> stamp.activity().changedAt()).max().orElse(0);
      if (path != null && lastChange != 0) {
        evidence.add(node, own.getFirst().name().at(path), lastChange);
      }
    }
    if (!evidence.entries.isEmpty()) {
      evidence.store(location);
    }
  }

  private void add(PlannedTree.TreeNode node, FileName name, long until) {
    LoggedEntry creation = node.file.creation;
    if (creation != null && creation.isEarly()) {
      entries.add(new JournalEntry.Created(creation.time(), false, name, node.type, ""));
    }
    List<LoggedEntry> all = node.file.entries;
    if (all.isEmpty() || !all.getFirst().isEarly() || all.getFirst().time() > until) {
      return;
    }
    long file = entries.size();
    lead = Math.max(lead, all.getFirst().origin().lead());
    for (LoggedEntry logged : all) {
      if (logged.time() > until) {
        break;
      } else if (logged.entry() instanceof JournalEntry.Opened opened && logged.isEarly()) {
        entries.add(
            new JournalEntry.Opened(
                opened.time(), false, file, name, opened.appends(), opened.status()));
      } else if (logged.entry() instanceof JournalEntry.AttributesSet set) {
        entries.add(new JournalEntry.AttributesSet(set.time(), file, set.times()));
      } else if (logged.entry() instanceof Copied copy) {
        long at = copy.copyAt() == Copied.HOLE ? copy.copyAt() : data.length();
        if (at >= 0) {
          data.put(
              new FileContent.Piece(
                  at, copy.to() - copy.from(), logged.origin().segment().data(), copy.copyAt()));
        }
        entries.add(new Copied(copy.time(), file, copy.from(), copy.to(), at, copy.checksum()));
      }
    }
  }

  private void store(JobLocation location) throws IOException {
    try (SegmentWriter log = new SegmentWriter(disk, segment, location, () -> lead)) {
      data.writeTo(disk, segment.data());
      disk.fsyncIfPresent(FileLayer.parent(segment.data()));
      for (JournalEntry entry : entries) {
        log.add(entry);
      }
      log.fsync();
    }
  }
}
