package io.dogear.files.format;

import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the supervisor has found out about single files as it planned a restart, and tells the
 * ranks.
 *
 * @param guarded the files of another job that the program must not disturb
 * @param restored for a declared job, each output that the program's loop had written
 * @param ignored the open outputs that the user has listed to be taken as they are
 * @param earliestTime the attempt's entries must be later than this, whatever its hosts' clocks say
 */
public record RestartNotes(
    Map<Path, FileGuard> guarded,
    Map<Path, RestoredOutput> restored,
    Set<Path> ignored,
    long earliestTime) {
  public static final RestartNotes NONE = new RestartNotes(Map.of(), Map.of(), Set.of(), 0);

  /**
   * Keeps the program from changing a file, for as long as the file exists.
   *
   * @param stale whether the file is not as at the checkpoint, so that it must not be read either
   * @param owner the directory of the job that wrote the file
   */
  public record FileGuard(boolean stale, String owner) {}

  /**
   * An output as the rollback has left it.
   *
   * @param streaming whether the program had it open at the checkpoint, and wrote it in one pass
   */
  public record RestoredOutput(long length, boolean streaming) {}

  private static Path file(Path directory, int attempt) {
    return directory.resolve("notes-" + attempt);
  }

  public static RestartNotes read(FileLayer disk, Path directory, int attempt) throws IOException {
    RestartNotes notes = new RestartNotes(new HashMap<>(), new HashMap<>(), new HashSet<>(), 0);
    long earliestTime = 0;
    for (FileRecord row : FileRecord.readAll(disk, file(directory, attempt))) {
      if (row.kind == 'G') {
        notes.guarded.put(row.path(0), new FileGuard(row.isSet(0), row.text(1)));
      } else if (row.kind == 'T') {
        earliestTime = row.number(0);
      } else if (row.kind == 'I') {
        notes.ignored.add(row.path(0));
      } else {
        notes.restored.put(row.path(0), new RestoredOutput(row.number(0), row.isSet(1)));
      }
    }
    return new RestartNotes(notes.guarded, notes.restored, notes.ignored, earliestTime);
  }

  /** Writes the notes for an attempt, unless there are none. */
  public void write(FileLayer disk, Path directory, int attempt) throws IOException {
    List<FileRecord> rows = new ArrayList<>();
    guarded.forEach(
        (path, guard) ->
            rows.add(
                new FileRecord(
                    'G', List.of(path.toString(), guard.owner), FileRecord.flag(guard.stale))));
    restored.forEach(
        (path, output) ->
            rows.add(new FileRecord('R', path, output.length, FileRecord.flag(output.streaming))));
    ignored.forEach(path -> rows.add(new FileRecord('I', path)));
    if (earliestTime > 0) {
      rows.add(new FileRecord('T', earliestTime));
    }
    if (!rows.isEmpty()) {
      disk.publish(file(directory, attempt), FileRecord.encode(rows));
    }
  }

  /** Deletes the notes of all attempts but one. */
  public static void keepOnly(FileLayer disk, Path directory, int attempt) throws IOException {
    for (String name : disk.list(directory)) {
      if (name.startsWith("notes-") && !directory.resolve(name).equals(file(directory, attempt))) {
        disk.delete(directory.resolve(name));
      }
    }
  }
}
