package io.dogear.recovery.control;

import com.grack.nanojson.JsonObject;

/**
 * What the supervisor wants. It is state rather than events, so a reader that misses a value loses
 * nothing.
 *
 * @param requested the number of the newest checkpoint
 * @param stop whether ranks stand still after their cut for that one
 * @param ended the number of the newest checkpoint that is over
 * @param committed the number of the newest checkpoint that was committed, or 0
 * @param warnings how often the supervisor has said that a checkpoint is near
 */
public record SupervisorOrders(
    long requested, boolean stop, long ended, long committed, long warnings) {
  /** The orders at the start of an attempt. */
  public static final SupervisorOrders NONE = new SupervisorOrders(0, false, 0, 0, 0);

  /** These orders, with a checkpoint begun. */
  public SupervisorOrders request(long number, boolean thenStop) {
    return new SupervisorOrders(number, thenStop, ended, committed, warnings);
  }

  /** These orders, with a checkpoint over, whether or not it was ever requested. */
  public SupervisorOrders end(long number, boolean wasCommitted) {
    return new SupervisorOrders(number, stop, number, wasCommitted ? number : committed, warnings);
  }

  public SupervisorOrders warn() {
    return new SupervisorOrders(requested, stop, ended, committed, warnings + 1);
  }

  public JsonObject toJson() {
    return JsonObject.builder()
        .value("requested", requested)
        .value("stop", stop)
        .value("ended", ended)
        .value("committed", committed)
        .value("warnings", warnings)
        .done();
  }

  public static SupervisorOrders fromJson(JsonObject json) {
    return new SupervisorOrders(
        json.getLong("requested"),
        json.getBoolean("stop"),
        json.getLong("ended"),
        json.getLong("committed"),
        json.getLong("warnings"));
  }
}
