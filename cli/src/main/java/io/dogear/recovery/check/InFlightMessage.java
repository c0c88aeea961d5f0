package io.dogear.recovery.check;

import com.grack.nanojson.JsonObject;
import java.util.List;

/**
 * A message in flight in a checkpoint.
 *
 * @param sender the sender's rank in the world
 * @param receiver the receiver's rank in the world
 * @param tag the message's tag
 * @param collective whether the message is part of a collective, and not one of the program's own
 * @param count the number of items of the sender's datatype
 * @param type the sender's datatype, as {@code dogear inspect} shows it
 * @param size the bytes of data in one item
 * @param extent the bytes from one item to the next in the sender's buffer
 * @param layout a letter for each of an item's first bytes, such as {@code B...FFFF}
 * @param values the first 32 elements. A whole number is an {@code Integer} if it fits one and
 *     otherwise a {@code Long}, and any other number is a {@code Double}
 */
public record InFlightMessage(
    int sender,
    int receiver,
    int tag,
    boolean collective,
    long count,
    String type,
    long size,
    long extent,
    String layout,
    List<Object> values) {
  static InFlightMessage fromJson(JsonObject json) {
    return new InFlightMessage(
        json.getInt("sender"),
        json.getInt("receiver"),
        json.getInt("tag"),
        json.getBoolean("collective"),
        json.getLong("count"),
        json.getString("type"),
        json.getLong("size"),
        json.getLong("extent"),
        json.getString("layout"),
        List.copyOf(json.getArray("values")));
  }
}
