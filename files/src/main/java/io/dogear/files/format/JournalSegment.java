package io.dogear.files.format;

import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names what one rank journalled in one attempt, from one cut to its next: the files {@code
 * journal/CUT-ATTEMPT-RANK.*}. Cut 0 is the start of the job.
 */
public record JournalSegment(Path directory, long cut, int attempt, int rank) {
  /** Stands for the rank in segments that a rollback writes. */
  public static final int ROLLBACK = 1_000_000_000;

  /** The subdirectory that holds the segments. */
  public static final String JOURNAL = "journal";

  /** The subdirectory with a file for each change that could not be journalled. */
  public static final String GAPS = "gaps";

  /** The subdirectory in which ranks tell each other what they do to files around a cut. */
  public static final String CLAIMS = "claims";

  /** The subdirectory through which ranks on several hosts order their entries. */
  public static final String TICKETS = "tickets";

  /** All subdirectories whose files are named after segments. */
  public static final List<String> SUBDIRECTORIES = List.of(JOURNAL, GAPS, CLAIMS);

  private static final Pattern NAME = Pattern.compile("(\\d{1,18})-(\\d{1,9})-(\\d{1,10})\\..+");

  /** The segment that the rollback before an attempt writes. */
  public static JournalSegment ofRollback(Path directory, long cut, int attempt) {
    return new JournalSegment(directory, cut, attempt, ROLLBACK);
  }

  /** The files of each segment in one of the subdirectories. */
  public static Map<JournalSegment, List<Path>> list(
      FileLayer disk, Path directory, String subdirectory) throws IOException {
    Map<JournalSegment, List<Path>> segments = new LinkedHashMap<>();
    for (String name : disk.list(directory.resolve(subdirectory))) {
      Matcher words = NAME.matcher(name);
      if (words.matches()) {
        JournalSegment segment =
            new JournalSegment(
                directory,
                Long.parseLong(words.group(1)),
                Integer.parseInt(words.group(2)),
                (int) Long.parseLong(words.group(3)));
        segments
            .computeIfAbsent(segment, _ -> new ArrayList<>())
            .add(directory.resolve(subdirectory).resolve(name));
      }
    }
    return segments;
  }

  /** The file that holds the segment's entries. */
  public Path log() {
    return file(JOURNAL, "entries");
  }

  /** The old bytes of files that were overwritten or truncated. */
  public Path data() {
    return file(JOURNAL, "data");
  }

  /** A file that the program removed or replaced. */
  public Path kept(long index) {
    return file(JOURNAL, "kept").resolve(Long.toString(index));
  }

  /** The stamps that a rollback took of files that several ranks were changing at the cut. */
  public Path settled() {
    return file(JOURNAL, "settled");
  }

  /**
   * Says which change is missing. An empty file says only that some change is missing, and fits on
   * a full disk.
   */
  public Path gap(int index) {
    return file(GAPS, Integer.toString(index));
  }

  public Path file(String subdirectory, String suffix) {
    return directory.resolve(subdirectory).resolve(cut + "-" + attempt + "-" + rank + "." + suffix);
  }
}
