package io.dogear.recovery.check;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;

/**
 * How a command ended, and what it wrote.
 *
 * @param code the exit code
 * @param out its standard output
 * @param err its standard error, which has all of Dogear's own messages
 */
public record Result(int code, String out, String err) {
  /**
   * Returns this result if it has the expected exit code.
   *
   * @throws AssertionError with all that the command wrote, if the code is another
   */
  public Result expect(int expected) {
    if (code != expected) {
      throw new AssertionError(
          "the exit code is %d, not %d; the command wrote:%n%s%s"
              .formatted(code, expected, out, err));
    }
    return this;
  }

  /**
   * Parses the standard output of a command that was given {@code --json}.
   *
   * @throws AssertionError if the output is no JSON object
   */
  public JsonMap json() {
    return new JsonMap(parse());
  }

  JsonObject parse() {
    try {
      return JsonParser.object().from(out);
    } catch (JsonParserException e) {
      throw new AssertionError("not JSON: " + this, e);
    }
  }
}
