package io.dogear.recovery.supervisor;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.control.JobFiles;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The file that names the command which has begun in a job directory and has not come to its own
 * end. It tells a job that was killed before its first checkpoint from a new job.
 */
record UnfinishedMark(JobFiles job) {
  private static final String COMMAND = "command";
  private static final String FROM = "from";

  void write(JobSettings settings) throws IOException {
    job.unfinished()
        .create(
            JsonObject.builder()
                .value(COMMAND, settings.spec().command())
                .value(FROM, settings.start().from())
                .done());
    PrivateFiles.fsync(job.unfinished().file(), job.directory());
  }

  /** Whether running this command would carry on the marked job. */
  boolean isContinuedBy(JobSpec spec) {
    return from() != null || spec.command().equals(read(COMMAND));
  }

  /** The {@code --from} with which the marked job began, if any. */
  @Nullable String from() {
    return read(FROM);
  }

  private @Nullable String read(String key) {
    JsonObject mark = job.unfinished().read();
    return mark == null ? null : mark.getString(key);
  }

  /**
   * Notes that the program came to its own end, so that its files are the user's. A job that began
   * at a checkpoint and failed stays marked, since zero is still not where it starts.
   */
  void programEnded(boolean finished) {
    if (finished || from() == null) {
      remove();
    }
  }

  void remove() {
    PrivateFiles.remove(job.unfinished().file());
  }
}
