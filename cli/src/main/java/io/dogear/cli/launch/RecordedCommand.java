package io.dogear.cli.launch;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import io.dogear.recovery.control.JobFiles;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The last {@code dogear run} that a job has accepted, for {@code dogear resume}.
 *
 * @param words those that follow {@code run}
 */
public record RecordedCommand(Path workingDirectory, List<String> words) {
  private static final String DIRECTORY = "directory";
  private static final String JOB = "job";
  private static final String WORDS = "words";

  /** Makes this the job's command. */
  public void write(JobFiles job) throws IOException {
    JsonObject json =
        JsonObject.builder()
            .value(DIRECTORY, workingDirectory.toString())
            .value(JOB, job.directory().toRealPath().toString())
            .array(WORDS, words)
            .done();
    job.command().create(json);
    PrivateFiles.fsync(job.command().file(), job.directory());
  }

  /**
   * A job's command, or null if it has none on record.
   *
   * <p>A job directory inside the working directory is taken to have moved or been copied with it.
   * If {@code a/heat.job} was run in {@code a} and is now {@code b/heat.job}, it works in {@code
   * b}. So a copy of a project never writes to the original's files.
   */
  public static @Nullable RecordedCommand read(JobFiles job) throws IOException {
    JsonObject json = job.command().read();
    if (json == null) {
      return null;
    }
    Path work = Path.of(json.getString(DIRECTORY));
    Path jobThen = Path.of(json.getString(JOB));
    Path jobNow = job.directory().toRealPath();
    if (jobThen.startsWith(work)) {
      Path moved = jobNow;
      for (int depth = work.getNameCount(); depth < jobThen.getNameCount(); depth++) {
        moved = moved.resolve("..").normalize();
      }
      work = moved;
    }
    JsonArray words = json.getArray(WORDS);
    return new RecordedCommand(work, words.stream().map(String.class::cast).toList());
  }
}
