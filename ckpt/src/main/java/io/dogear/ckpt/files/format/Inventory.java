package io.dogear.ckpt.files.format;

import static java.util.Objects.requireNonNull;

import io.dogear.ckpt.Damaged;
import io.dogear.ckpt.part.PartSink;
import io.dogear.ckpt.part.PartSource;
import io.dogear.ckpt.part.SmallParts;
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
 * @param location null in format 1
 * @param declared whether the program will start from {@code main} and open its files again
 * @param formerDirectories where the project was before it moved. The program may still hold
 *     absolute paths into them
 */
public record Inventory(
    String journal,
    int attempt,
    long number,
    @Nullable JobLocation location,
    String host,
    boolean declared,
    List<Path> formerDirectories,
    List<Stamp> stamps) {
  private static final String PART = "files";

  /** Adds the part to a checkpoint. */
  public void write(PartSink parts) {
    List<Row> rows = new ArrayList<>();
    rows.add(new Row('C', List.of(journal), attempt, number));
    rows.add(new Row('P', requireNonNull(location).after(host), Row.flag(declared)));
    for (Path directory : formerDirectories) {
      rows.add(new Row('F', List.of(directory.toString())));
    }
    for (Stamp stamp : stamps) {
      rows.add(stamp.toRow());
    }
    SmallParts.write(parts, PART, Row.encode(rows));
  }

  /** Whether these parts have an inventory. */
  public static boolean isIn(PartSource parts) {
    return parts.has(PART);
  }

  /** Reads the part in either format. */
  public static Inventory read(PartSource parts) {
    List<Row> rows = Row.decode(SmallParts.read(parts, PART));
    if (rows.isEmpty()) {
      throw new Damaged("the list of files is empty");
    }
    Row head = rows.removeFirst();
    Row place = head.isFormat1() || rows.isEmpty() ? null : rows.removeFirst();
    List<Path> former = new ArrayList<>();
    List<Stamp> stamps = new ArrayList<>();
    for (Row row : rows) {
      if (row.kind == 'F') {
        former.add(row.path(0));
      } else {
        stamps.add(Stamp.of(row));
      }
    }
    return new Inventory(
        head.text(0),
        (int) head.number(0),
        head.number(1),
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
