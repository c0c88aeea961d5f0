package io.dogear.recovery.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What a rank under test has seen. Each rank appends these to a file of its own.
 *
 * @param call the number of the rank's newest call
 * @param nanos the host's monotonic clock, less the time for which a script has held the rank
 * @param checkpoint the newest checkpoint that the rank had heard of
 * @param site the call's name and the program's line, such as {@code recv at
 *     Ring.main(Ring.java:9)}
 * @param detail depends on the kind
 */
public record TraceEvent(
    Kind kind, int rank, long call, long nanos, long checkpoint, String site, String detail) {
  /** The property that puts ranks under test. It names the directory for their files. */
  public static final String DIRECTORY = "dogear.watch";

  /** The property that asks for {@link Kind#CALL}. */
  public static final String TRACE_CALLS = "dogear.watch.calls";

  /** The property that has a rank soon give up a checkpoint for which its calls can't be saved. */
  public static final String SURVEY = "dogear.watch.survey";

  /**
   * The property that leaves a rank's messages on their fastest paths. The rank then compares no
   * type signatures, and holds no messages.
   */
  public static final String SHORTCUTS = "dogear.watch.shortcuts";

  /**
   * The property that declares the job from its start. A rank that lags would otherwise try to save
   * an image of its set-up, and so spoil the checkpoint at the first point.
   */
  public static final String DECLARES = "dogear.watch.declares";

  /** Stands in a site for the call's name, if the rank is in no call. */
  public static final String COMPUTING = "computing";

  /** The property with messages to hold: {@code SENDER:RECEIVER:TAG}, separated by commas. */
  public static final String HOLD = "dogear.watch.hold";

  /** A trace has all of a rank's calls up to this one, and a thinning sample of the rest. */
  public static final int ALL_CALLS = 1000;

  /** What the rank has seen. */
  public enum Kind {
    /** The program is about to start or to resume. */
    START,
    /** The job has turned out to declare its state. */
    DECLARED,
    /** The rank made the call. There is a detail if a message was in flight. */
    CALL,
    /** The moment of a timed step has come. The detail is the step's position. */
    MOMENT,
    /** The rank tried to cut. */
    CUT,
    /** In a try to cut, all of the program's threads have stopped. */
    STOPPED,
    /** The rank could not be saved; the detail says why. */
    OBSTACLE,
    /** The call has waited for a while; the detail says for what, if that is known. */
    WAIT,
    /** A message did not match its receive's type; the detail says how. */
    MISMATCH
  }

  public static Path file(Path directory, int rank) {
    return directory.resolve("rank-" + rank);
  }

  /** The event as it is appended. The line break comes first, to end a line that a kill tore. */
  public byte[] toLine() {
    JsonObject json = new JsonObject();
    json.put("kind", Json.word(kind));
    json.put("call", call);
    json.put("nanos", nanos);
    json.put("checkpoint", checkpoint);
    json.put("site", site);
    json.put("detail", detail);
    return ("\n" + JsonWriter.string(json)).getBytes(UTF_8);
  }

  /** A rank's events, oldest first. */
  public static List<TraceEvent> read(Path directory, int rank) {
    List<TraceEvent> events = new ArrayList<>();
    for (JsonObject json : Json.readLines(file(directory, rank))) {
      Kind kind = Json.constant(json, "kind", Kind.values());
      events.add(
          new TraceEvent(
              kind,
              rank,
              json.getLong("call"),
              json.getLong("nanos"),
              json.getLong("checkpoint"),
              json.getString("site"),
              json.getString("detail")));
    }
    return events;
  }

  /** Such as {@code rank 1, call 7: recv at Ring.main(Ring.java:9)}. */
  public String place() {
    return "rank " + rank + (isInCall() ? ", call " : ", after call ") + call + ": " + site;
  }

  /** An obstacle in the place of this event. */
  public TraceEvent asObstacle(String reason) {
    return new TraceEvent(Kind.OBSTACLE, rank, call, nanos, checkpoint, site, reason);
  }

  /** Whether a thread of the program was in a call, as against computing. */
  public boolean isInCall() {
    return !site.startsWith(COMPUTING + " at ");
  }

  /** Whether the call is a checkpoint point of declared state. */
  public boolean isPoint() {
    return site.startsWith("checkpoint point at ");
  }

  /** Whether the call is {@code MPI.Finalize}. */
  public boolean isFinalize() {
    return site.startsWith("Finalize at ");
  }
}
