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
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A one-sided access that a checkpoint lists, with as many of its first bytes as are known. */
final class LoggedAccess {
  private final int origin;
  private final int target;
  private final WindowFrame frame;
  private final byte[] firstBytes;
  private final boolean delivered;
  private final int maxValues;

  /**
   * The access that a frame belongs to.
   *
   * @param delivered whether all its data has arrived, though the program has not completed it
   */
  LoggedAccess(Traffic.OneSided access, byte[] firstBytes, boolean delivered, int maxValues) {
    this.origin = access.sender();
    this.target = access.receiver();
    this.frame = access.frame();
    this.firstBytes = firstBytes;
    this.delivered = delivered;
    this.maxValues = maxValues;
  }

  void print(PrintWriter out) {
    TypeMap type = frame.type();
    String operator = operator();
    out.printf(
        "rank %s -> rank %s  window %s  %s  at byte %s  count %s  size %s  extent %s  (%s)%s%n",
        origin,
        target,
        window(),
        operation() + (operator == null ? "" : " " + operator),
        frame.displacement(),
        frame.count(),
        type.size(),
        type.extent(),
        Units.bytes(bytes()),
        delivered ? "  delivered" : "");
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
        .value("delivered", delivered)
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
