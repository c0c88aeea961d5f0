package io.dogear.recovery.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What a rank under test has seen in one of its calls. Each rank appends these to a file of its
 * own.
 *
 * @param site the call's name and the program's line, such as {@code recv at
 *     Ring.main(Ring.java:9)}
 * @param detail depends on the kind
 */
public record TraceEvent(Kind kind, int rank, long call, String site, String detail) {
  /** The property that puts ranks under test. It names the directory for their files. */
  public static final String DIRECTORY = "dogear.watch";

  /** The property that asks for {@link Kind#CALL}. */
  public static final String TRACE_CALLS = "dogear.watch.calls";

  /** The property with messages to hold: {@code SENDER:RECEIVER:TAG}, separated by commas. */
  public static final String HOLD = "dogear.watch.hold";

  /** A trace has all of a rank's calls up to this one, and a thinning sample of the rest. */
  public static final int ALL_CALLS = 1000;

  /** What the rank has seen. */
  public enum Kind {
    /** The rank made the call. There is a detail if a message was in flight. */
    CALL,
    /** The rank tried to cut, for the checkpoint whose number is the detail. */
    CUT,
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
              kind, rank, json.getLong("call"), json.getString("site"), json.getString("detail")));
    }
    return events;
  }

  /** Such as {@code rank 1, call 7: recv at Ring.main(Ring.java:9)}. */
  public String place() {
    return "rank " + rank + ", call " + call + ": " + site;
  }
}
