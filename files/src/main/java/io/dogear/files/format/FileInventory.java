package io.dogear.files.format;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part of a checkpoint that concerns files.
 *
 * @param journal the identity of the journal that the rank was writing
 * @param attempt which of that journal's attempts the rank belonged to
 * @param number the checkpoint's number
 * @param time a time of the journal's clock after all of the rank's entries so far, or 0
 * @param location null in format 1
 * @param declared whether the program will start from {@code main} and open its files again
 * @param formerDirectories where the project was before it moved. The program may still hold
 *     absolute paths into them
 */
public record FileInventory(
    String journal,
    int attempt,
    long number,
    long time,
    @Nullable JobLocation location,
    String host,
    boolean declared,
    List<Path> formerDirectories,
    List<FileStamp> stamps) {
  private static final String PART = "files";

  public void write(PartSink parts) {
    List<FileRecord> rows = new ArrayList<>();
    rows.add(new FileRecord('C', List.of(journal), attempt, number, time));
    rows.add(
        new FileRecord('P', requireNonNull(location).textsAfter(host), FileRecord.flag(declared)));
    for (Path directory : formerDirectories) {
      rows.add(new FileRecord('F', directory));
    }
    for (FileStamp stamp : stamps) {
      rows.add(stamp.toRow());
    }
    SmallParts.write(parts, PART, FileRecord.encode(rows));
  }

  public static boolean isIn(PartSource parts) {
    return parts.has(PART);
  }

  /** Reads the part in either format. */
  public static FileInventory read(PartSource parts) {
    List<FileRecord> rows = FileRecord.decode(SmallParts.read(parts, PART));
    if (rows.isEmpty()) {
      throw new DamagedDataException("the list of files is empty");
    }
    FileRecord head = rows.removeFirst();
    FileRecord place = head.isFormat1() || rows.isEmpty() ? null : rows.removeFirst();
    List<Path> former = new ArrayList<>();
    List<FileStamp> stamps = new ArrayList<>();
    for (FileRecord row : rows) {
      if (row.kind == 'F') {
        former.add(row.path(0));
      } else {
        stamps.add(FileStamp.of(row));
      }
    }
    return new FileInventory(
        head.text(0),
        (int) head.number(0),
        head.number(1),
        head.count() > 2 ? head.number(2) : 0,
        place == null ? null : JobLocation.read(place, 1),
        place == null ? "" : place.text(0),
        place != null && place.isSet(0),
        former,
        stamps);
  }

  /** Tells this checkpoint from all others of all jobs. */
  public String checkpointId() {
    return journal + "/" + number;
  }
}
