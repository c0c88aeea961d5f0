package io.dogear.recovery.check;

import com.grack.nanojson.JsonObject;
import java.util.List;

/**
 * A message in flight in a checkpoint.
 *
 * @param sender a rank in the world, as {@code receiver} is
 * @param collective whether it is part of a collective, and not a message of the program's own
 * @param type the sender's datatype, as {@code dogear inspect} shows it
 * @param size that type's bytes of data, and {@code extent} its step from one item to the next
 * @param layout a letter for each of its first bytes, such as {@code B...FFFF}
 * @param values its first 32 elements, as JSON has them: whole numbers are {@code Integer} where
 *     they fit and otherwise {@code Long}, and the others {@code Double}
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
