package io.dogear.cli.report;

import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.log.MessageLog;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.engine.Envelope;
import io.dogear.messaging.engine.Traffic;
import io.dogear.recovery.text.Units;
import io.dogear.store.part.PartSource;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A message in flight, with as many of its first bytes as are to be shown. */
final class LoggedMessage {
  static final int PICTURE_CHARS = 100;

  private final Envelope envelope;
  private final int maxValues;
  private final ByteArrayOutputStream start = new ByteArrayOutputStream(0);

  private LoggedMessage(Envelope envelope, int maxValues) {
    this.envelope = envelope;
    this.maxValues = maxValues;
  }

  /**
   * The messages in one rank's log, put together from their pieces.
   *
   * @param oneSided takes the log's traffic of windows
   */
  static List<LoggedMessage> readAll(
      PartSource parts, Path scratch, int maxValues, Consumer<Traffic> oneSided) {
    List<LoggedMessage> messages = new ArrayList<>();
    Map<Integer, LoggedMessage> lastBySender = new HashMap<>();
    MessageLog.read(
        parts,
        scratch,
        traffic -> {
          switch (traffic) {
            case Traffic.Head(Envelope envelope, long _, byte[] bytes) -> {
              messages.add(new LoggedMessage(envelope, maxValues).extend(bytes));
              lastBySender.put(envelope.sender(), messages.getLast());
            }
            case Traffic.Data(int sender, byte[] bytes) ->
                lastBySender.computeIfPresent(sender, (_, message) -> message.extend(bytes));
            case Traffic.Body(int sender, long _) -> lastBySender.remove(sender);
            case Traffic.Moving(Envelope envelope) ->
                messages.add(new LoggedMessage(envelope, maxValues));
            case Traffic.OneSided _, Traffic.MovingOneSided _ -> oneSided.accept(traffic);
            case Traffic.Signal _ -> {}
          }
        });
    return messages;
  }

  private LoggedMessage extend(byte[] bytes) {
    long wanted = Math.min((long) maxValues * Long.BYTES, envelope.totalBytes()) - start.size();
    start.write(bytes, 0, (int) Math.min(wanted, bytes.length));
    return this;
  }

  void print(PrintWriter out) {
    TypeMap type = envelope.type();
    out.printf(
        "rank %s -> rank %s  communicator %s%s  tag %s  count %s  size %s  extent %s  (%s)%n",
        envelope.sender(),
        envelope.receiver(),
        communicator(),
        isCollective() ? " (collective)" : "",
        envelope.tag(),
        envelope.count(),
        type.size(),
        type.extent(),
        Units.bytes(envelope.totalBytes()));
    out.println("  type    " + type);
    out.println("  layout  " + type.picture(PICTURE_CHARS));
    out.println("  values  " + valuesText());
  }

  private String valuesText() {
    if (envelope.type().holdsObjects()) {
      return "(serialised objects)";
    }
    List<Object> values = values();
    if (values.isEmpty() && maxValues > 0) {
      return envelope.totalBytes() == 0 ? "(none)" : "(still in the program's own buffer)";
    }
    return abridged(values, envelope.type().elementsIn(envelope.totalBytes()));
  }

  /** The first values of so many, as text. */
  static String abridged(List<Object> values, long total) {
    String shown = values.stream().map(String::valueOf).collect(Collectors.joining(", "));
    long more = total - values.size();
    return more > 0 ? shown + " ... (" + more + " more)" : shown;
  }

  JsonObject toJson() {
    TypeMap type = envelope.type();
    return JsonObject.builder()
        .value("sender", envelope.sender())
        .value("receiver", envelope.receiver())
        .value("communicator", communicator())
        .value("collective", isCollective())
        .value("source", envelope.source())
        .value("tag", envelope.tag())
        .value("count", envelope.count())
        .value("size", type.size())
        .value("extent", type.extent())
        .value("bytes", envelope.totalBytes())
        .value("type", type.toString())
        .value("layout", type.picture(PICTURE_CHARS))
        .array("values", values())
        .done();
  }

  private List<Object> values() {
    return values(envelope.type(), start.toByteArray(), maxValues);
  }

  /** The first values in packed bytes, in a form that text and JSON can show. */
  static List<Object> values(TypeMap type, byte[] packed, int maxValues) {
    return type.values(packed, maxValues).stream().map(LoggedMessage::printable).toList();
  }

  /** A char may be half a character or a control code, and JSON has no infinite numbers. */
  private static Object printable(Object value) {
    return switch (value) {
      case Character c -> (int) c;
      case Number n when !Double.isFinite(n.doubleValue()) -> n.toString();
      default -> value;
    };
  }

  private boolean isCollective() {
    return envelope.context().isCollective();
  }

  private String communicator() {
    return envelope.context().communicatorName();
  }
}
