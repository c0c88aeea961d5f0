package io.dogear.cli.report;

import com.grack.nanojson.JsonObject;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.engine.WindowFrame;
import io.dogear.messaging.reduce.BuiltinOperator;
import io.dogear.messaging.rma.Verb;
import io.dogear.recovery.text.Units;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A one-sided access in flight.
 *
 * <p>An origin lists each access that is not wholly sent, and each fetch that is not answered. Any
 * other access in flight has its last piece in its target's log. So each is found exactly once.
 */
final class LoggedAccess {
  private record Flow(int origin, long window) {}

  private final int origin;
  private final int target;
  private final WindowFrame frame;
  private final byte[] firstBytes;
  private final int maxValues;

  private LoggedAccess(Traffic.OneSided access, byte[] firstBytes, int maxValues) {
    this.origin = access.sender();
    this.target = access.receiver();
    this.frame = access.frame();
    this.firstBytes = firstBytes;
    this.maxValues = maxValues;
  }

  /** Picks the accesses out of one rank's log, and adds them to a list. */
  static Consumer<Traffic> collector(List<LoggedAccess> found, int maxValues) {
    Map<Flow, byte[]> starts = new HashMap<>();
    return traffic -> {
      if (traffic instanceof Traffic.MovingOneSided(Traffic.OneSided access)) {
        found.add(new LoggedAccess(access, access.bytes(), maxValues));
      } else if (traffic instanceof Traffic.OneSided piece && Verb.isWrite(piece.frame())) {
        Flow flow = new Flow(piece.sender(), piece.frame().window());
        if (piece.frame().offset() == 0) {
          long wanted = Math.min((long) maxValues * Long.BYTES, piece.bytes().length);
          starts.put(flow, Arrays.copyOf(piece.bytes(), (int) wanted));
        }
        if (piece.frame().last()) {
          byte[] start = Objects.requireNonNullElse(starts.remove(flow), new byte[0]);
          found.add(new LoggedAccess(piece, start, maxValues));
        }
      }
    };
  }

  void print(PrintWriter out) {
    TypeMap type = frame.type();
    String operator = operator();
    out.printf(
        "rank %s -> rank %s  window %s  %s  at byte %s  count %s  size %s  extent %s  (%s)%n",
        origin,
        target,
        window(),
        operation() + (operator == null ? "" : " " + operator),
        frame.displacement(),
        frame.count(),
        type.size(),
        type.extent(),
        Units.bytes(bytes()));
    out.println("  type    " + type);
    out.println("  layout  " + type.picture(LoggedMessage.PICTURE_CHARS));
    List<Object> values = values();
    if (!values.isEmpty()) {
      out.println("  values  " + LoggedMessage.abridged(values, type.elementsIn(bytes())));
    }
  }

  JsonObject toJson() {
    TypeMap type = frame.type();
    return JsonObject.builder()
        .value("origin", origin)
        .value("target", target)
        .value("window", window())
        .value("operation", operation())
        .value("operator", operator())
        .value("displacement", frame.displacement())
        .value("count", frame.count())
        .value("size", type.size())
        .value("extent", type.extent())
        .value("bytes", bytes())
        .value("type", type.toString())
        .value("layout", type.picture(LoggedMessage.PICTURE_CHARS))
        .array("values", values())
        .done();
  }

  private List<Object> values() {
    return LoggedMessage.values(frame.type(), firstBytes, maxValues);
  }

  private long bytes() {
    return frame.count() * frame.type().size();
  }

  private String window() {
    return new MessageContext(frame.window()).communicatorName();
  }

  private String operation() {
    return Verb.of(frame.verb()).methodName();
  }

  private @Nullable String operator() {
    return switch (Verb.of(frame.verb())) {
      case ACCUMULATE, GET_ACCUMULATE, FETCH_AND_OP ->
          BuiltinOperator.of(frame.operator()).map(Enum::name).orElse(null);
      default -> null;
    };
  }
}
