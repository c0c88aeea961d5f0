package io.dogear.files.rollback;

import io.dogear.files.format.AttemptHistory;
import io.dogear.files.format.FileRecord;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.JournalSegment;
import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A change that a rank made but could not journal. No checkpoint up to the cut can be restored.
 *
 * @param subject the file's path, or other words for what was changed
 */
public record JournalGap(long cut, int rank, String subject, String reason) {
  /** The gaps in the changes that are still in the job's files, but for ignored files. */
  static List<JournalGap> list(FileLayer disk, JobLocation location, AttemptHistory history)
      throws IOException {
    List<JournalGap> gaps = new ArrayList<>();
    for (Map.Entry<JournalSegment, List<Path>> each :
        JournalSegment.list(disk, location.journal(), JournalSegment.GAPS).entrySet()) {
      JournalSegment segment = each.getKey();
      for (Path file : history.isLive(segment) ? each.getValue() : List.<Path>of()) {
        List<FileRecord> rows = FileRecord.readAll(disk, file);
        gaps.add(
            rows.isEmpty()
                ? new JournalGap(
                    segment.cut(),
                    segment.rank(),
                    "some file",
                    "the job directory's disk was full or failed")
                : new JournalGap(
                    segment.cut(),
                    segment.rank(),
                    rows.getFirst().text(0),
                    rows.getFirst().text(1)));
      }
    }
    IgnoreList ignored = new IgnoreList(disk, location);
    gaps.removeIf(gap -> gap.subject.startsWith("/") && ignored.covers(Path.of(gap.subject)));
    return gaps;
  }

  public String describe() {
    return "rank " + rank + " could not journal its change to " + subject + ": " + reason;
  }
}
