package io.dogear.recovery.output;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.PrivateFiles;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job's record of which output files it wrote last, and of which bytes in them are not its own.
 *
 * @param job where the job directory was
 * @param folder where the files were
 * @param subfolder the last name of {@code folder} if the job had to make way for another, or ""
 * @param files by their names
 * @param copied whether the record was read from a copy of the job directory that wrote it
 */
record OutputLedger(
    Path job, Path folder, String subfolder, Map<String, Written> files, boolean copied) {

  /** How much later than its content a file's inode may have changed, unless it was copied. */
  private static final long SAME_CHANGE_MILLIS = 1000;

  /** The bytes from one offset up to another. */
  record Range(long from, long to) {
    long length() {
      return to - from;
    }

    Range shifted(long by) {
      return new Range(from + by, to + by);
    }
  }

  /**
   * One file that the job has written.
   *
   * @param end where the job's last attempt stopped writing, or null if nobody saw that
   * @param foreign what others have appended between attempts, in order
   */
  record Written(long inode, @Nullable OutputMark end, List<Range> foreign) {}

  private static ControlFile slotIn(Path job) {
    return new ControlFile(new JobFiles(job).outputLedger());
  }

  /** The ledger in a job directory, or null if there is none. */
  static @Nullable OutputLedger read(Path job) throws IOException {
    ControlFile slot = slotIn(job);
    JsonObject json = slot.read();
    if (json == null) {
      return null;
    }
    Map<String, Written> files = new HashMap<>();
    for (String name : json.getObject("files").keySet()) {
      files.put(name, written(json.getObject("files").getObject(name)));
    }
    // A copy can get the number of an inode that was deleted, but not its time of change.
    long changed = ((FileTime) Files.getAttribute(slot.file(), "unix:ctime")).toMillis();
    boolean copied =
        json.getLong("inode") != OutputMark.inodeOf(slot.file())
            || changed - Files.getLastModifiedTime(slot.file()).toMillis() > SAME_CHANGE_MILLIS;
    return new OutputLedger(
        Path.of(URI.create(json.getString("job"))),
        Path.of(URI.create(json.getString("folder"))),
        json.getString("subfolder"),
        files,
        copied);
  }

  private static Written written(JsonObject json) {
    JsonArray offsets = json.getArray("foreign");
    List<Range> foreign = new ArrayList<>();
    for (int i = 0; i < offsets.size(); i += 2) {
      foreign.add(new Range(offsets.getLong(i), offsets.getLong(i + 1)));
    }
    OutputMark end =
        json.has("end") ? new OutputMark(json.getLong("end"), json.getInt("tail"), null) : null;
    return new Written(json.getLong("inode"), end, foreign);
  }

  /** Stores the ledger durably in a job directory. */
  void write(Path directory) throws IOException {
    JsonObject all = new JsonObject();
    files.forEach((name, file) -> all.put(name, toJson(file)));
    ControlFile slot = slotIn(directory);
    // The room is for the ends, which are added at a time when the disk may be full.
    slot.reserve(1024 + 128 * files.size());
    slot.write(
        JsonObject.builder()
            .value("inode", copied ? -1 : OutputMark.inodeOf(slot.file()))
            .value("job", job.toUri().toString())
            .value("folder", folder.toUri().toString())
            .value("subfolder", subfolder)
            .object("files", all)
            .done());
    PrivateFiles.force(slot.file());
  }

  static void remove(Path job) throws IOException {
    Files.deleteIfExists(slotIn(job).file());
  }

  private static JsonObject toJson(Written file) {
    JsonArray offsets = new JsonArray();
    file.foreign.forEach(range -> offsets.addAll(List.of(range.from, range.to)));
    JsonObject json =
        JsonObject.builder().value("inode", file.inode).array("foreign", offsets).done();
    if (file.end != null) {
      json.put("end", file.end.length());
      json.put("tail", file.end.tail());
    }
    return json;
  }

  /** Where the files may be now, if the job directory is now at this path. */
  List<Path> folders(Path jobNow) {
    return List.of(folder, jobNow.resolve(job.relativize(folder)).normalize());
  }

  /** This ledger with the present ends of the files, for when no rank writes them any more. */
  OutputLedger ended() throws IOException {
    Map<String, Written> ended = new HashMap<>(files);
    for (Map.Entry<String, Written> entry : files.entrySet()) {
      Path file = folder.resolve(entry.getKey());
      Written known = entry.getValue();
      if (Files.isRegularFile(file) && OutputMark.inodeOf(file) == known.inode) {
        ended.put(entry.getKey(), new Written(known.inode, OutputMark.of(file), known.foreign));
      }
    }
    return new OutputLedger(job, folder, subfolder, ended, copied);
  }
}
