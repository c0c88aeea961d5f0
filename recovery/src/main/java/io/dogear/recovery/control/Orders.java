package io.dogear.recovery.control;

import com.grack.nanojson.JsonObject;

/**
 * What the supervisor wants. It is state rather than events, so a reader that misses a value loses
 * nothing. Rank 0 polls it, and tells the others by markers.
 *
 * @param requested the number of the newest checkpoint
 * @param stop whether ranks stand still after their cut for that one
 * @param ended the number of the newest checkpoint that is over
 * @param committed the number of the newest checkpoint that was committed, or 0
 * @param warnings how often the supervisor has said that a checkpoint is near
 */
public record Orders(long requested, boolean stop, long ended, long committed, long warnings) {
  /** The orders at the start of an attempt. */
  public static final Orders NONE = new Orders(0, false, 0, 0, 0);

  /** These orders, with a checkpoint begun. */
  public Orders request(long number, boolean thenStop) {
    return new Orders(number, thenStop, ended, committed, warnings);
  }

  /** These orders, with a checkpoint over, whether or not it was ever requested. */
  public Orders end(long number, boolean wasCommitted) {
    return new Orders(number, stop, number, wasCommitted ? number : committed, warnings);
  }

  /** These orders, with one more warning. */
  public Orders warn() {
    return new Orders(requested, stop, ended, committed, warnings + 1);
  }

  /** The form that is kept in a slot. */
  public JsonObject toJson() {
    return JsonObject.builder()
        .value("requested", requested)
        .value("stop", stop)
        .value("ended", ended)
        .value("committed", committed)
        .value("warnings", warnings)
        .done();
  }

  /** Reads {@link #toJson}. */
  public static Orders fromJson(JsonObject json) {
    return new Orders(
        json.getLong("requested"),
        json.getBoolean("stop"),
        json.getLong("ended"),
        json.getLong("committed"),
        json.getLong("warnings"));
  }
}
