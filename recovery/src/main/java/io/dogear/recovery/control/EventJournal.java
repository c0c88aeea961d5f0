package io.dogear.recovery.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import io.dogear.store.disk.LocalFiles;
import io.dogear.store.disk.SequentialFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The job's events, one JSON object a line. The oldest go when there are too many. */
public final class EventJournal {
  /** The names of all events. */
  public static final List<String> EVENTS =
      List.of(
          """
          launched running restarting resuming restoring settings changes-accepted continuing
          from-zero rolled-back reverted fencing hosts-lost listening copied rebuilding
          begun committed declined unprotected
          protected pruned unrestorable warning deadlock stopping stopped finished failed"""
              .split("\\s"));

  private static final long MAX_BYTES = 4 << 20;

  private final Path file;
  private final Consumer<String> console;
  private final boolean verbose;
  private volatile @Nullable Consumer<JsonObject> observer;

  /** A journal that also tells the console of unusual events, or, if verbose, of all. */
  public EventJournal(JobFiles job, Consumer<String> console, boolean verbose) {
    this.file = job.journal();
    this.console = console;
    this.verbose = verbose;
  }

  /** Also hands each event's line to this observer, which must not wait. */
  public void observe(Consumer<JsonObject> newObserver) {
    observer = newObserver;
  }

  /** Records an event that the user should see. */
  public void announce(String event, String message, Map<String, ?> details) {
    console.accept(message);
    append(event, message, details);
  }

  /** Records an event that the user should see, and that has no details. */
  public void announce(String event, String message) {
    announce(event, message, Map.of());
  }

  /** Records an event whose message the user is shown in another way. */
  public void record(String event, String message) {
    append(event, message, Map.of());
  }

  /** Records a routine event. */
  public void note(String event, String message, Map<String, ?> details) {
    if (verbose) {
      console.accept(message);
    }
    append(event, message, details);
  }

  /** The events that are still kept, oldest first. */
  public static List<JsonObject> read(JobFiles job) {
    List<JsonObject> events = Json.readLines(older(job.journal()));
    events.addAll(Json.readLines(job.journal()));
    return events;
  }

  private static Path older(Path file) {
    return file.resolveSibling(file.getFileName() + ".1");
  }

  private synchronized void append(String event, String message, Map<String, ?> details) {
    JsonObject line = new JsonObject();
    line.put("time", Instant.ofEpochMilli(System.currentTimeMillis()).toString());
    line.put("event", event);
    line.put("message", message);
    line.putAll(new TreeMap<>(details));
    ByteBuffer bytes = ByteBuffer.wrap((JsonWriter.string(line) + "\n").getBytes(UTF_8));
    try (SequentialFile out = LocalFiles.INSTANCE.open(file, SequentialFile.Mode.APPEND)) {
      long length = out.length();
      try {
        out.write(bytes);
      } catch (IOException e) {
        out.truncate(length);
        throw e;
      }
      if (length > MAX_BYTES) {
        LocalFiles.INSTANCE.rename(file, older(file));
      }
    } catch (IOException e) {
      // A full disk must not end the job. The console and the status still say what matters.
    }
    Consumer<JsonObject> told = observer;
    if (told != null) {
      told.accept(line);
    }
  }
}
