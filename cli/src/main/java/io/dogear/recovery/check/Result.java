package io.dogear.recovery.check;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;

/** How a command ended, and what it wrote. */
public record Result(int code, String out, String err) {
  /** Fails, showing all that was written, unless this is the exit code. */
  public Result expect(int expected) {
    if (code != expected) {
      throw new AssertionError(
          "the exit code is %d, not %d; the command wrote:%n%s%s"
              .formatted(code, expected, out, err));
    }
    return this;
  }

  /** The standard output, as the JSON object that it must be. */
  public JsonObject json() {
    try {
      return JsonParser.object().from(out);
    } catch (JsonParserException e) {
      throw new AssertionError("not JSON: " + this, e);
    }
  }
}
