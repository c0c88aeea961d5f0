package io.dogear.recovery.control;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.activity.RankActivity;
import io.dogear.ckpt.activity.Standstill;
import io.dogear.ckpt.activity.ThreadActivity;
import io.dogear.messaging.engine.ChannelCounts;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rank's activity, as its report and the job's status hold it. */
final class ActivityJson {
  /** Keeps a report within the space reserved for it, whatever the program names its threads. */
  private static final int MAX_TEXT_CHARS = 300;

  private ActivityJson() {}

  static JsonObject write(RankActivity activity) {
    JsonObject json = new JsonObject();
    json.put("threads", write(activity.threads()));
    json.put("remarks", new JsonArray(activity.remarks()));
    Standstill standstill = activity.standstill();
    if (standstill != null) {
      json.put("waitedNanos", standstill.waitedNanos());
      json.put("settled", standstill.isSettled());
      json.put("needsMessage", standstill.needsMessage());
      json.put("frames", standstill.channels().frames());
      json.put("balance", Long.toString(standstill.channels().balance()));
      json.put("backlog", standstill.channels().hasBacklog());
      json.put("holding", standstill.channels().isHolding());
    }
    return json;
  }

  static RankActivity read(JsonObject json) {
    Standstill standstill =
        !json.has("settled")
            ? null
            : new Standstill(
                json.getLong("waitedNanos"),
                json.getBoolean("settled"),
                json.getBoolean("needsMessage"),
                new ChannelCounts(
                    json.getLong("frames"),
                    Long.parseLong(json.getString("balance")),
                    json.getBoolean("backlog"),
                    json.getBoolean("holding")));
    return new RankActivity(readThreads(json), Json.strings(json, "remarks"), standstill);
  }

  static JsonArray write(List<ThreadActivity> threads) {
    JsonArray array = new JsonArray();
    for (ThreadActivity thread : threads) {
      JsonObject json = new JsonObject();
      json.put("name", shorten(thread.thread()));
      json.put("call", shorten(thread.call()));
      json.put("for", shorten(thread.waitsFor()));
      json.put("peer", thread.peer());
      json.put("tag", thread.tag());
      json.put("at", shorten(thread.location()));
      json.put("millis", Json.millis(thread.waited()));
      array.add(json);
    }
    return array;
  }

  /** The list under the key {@code threads}, which the first release did not write. */
  static List<ThreadActivity> readThreads(JsonObject owner) {
    List<ThreadActivity> threads = new ArrayList<>();
    for (Object element : owner.getArray("threads", new JsonArray())) {
      JsonObject json = (JsonObject) element;
      threads.add(
          new ThreadActivity(
              json.getString("name"),
              json.getString("call"),
              json.getString("for"),
              json.isNumber("peer") ? json.getInt("peer") : null,
              json.isNumber("tag") ? json.getInt("tag") : null,
              json.getString("at"),
              Json.duration(json, "millis")));
    }
    return threads;
  }

  private static @Nullable String shorten(@Nullable String text) {
    return text == null || text.length() <= MAX_TEXT_CHARS
        ? text
        : text.substring(0, MAX_TEXT_CHARS) + "...";
  }
}
