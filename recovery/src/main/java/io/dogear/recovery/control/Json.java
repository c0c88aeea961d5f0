package io.dogear.recovery.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Conversions that the control files share. */
final class Json {
  private Json() {}

  /** The whole objects in a file with one a line, or none if there is no such file. */
  static List<JsonObject> readLines(Path file) {
    List<JsonObject> objects = new ArrayList<>();
    try {
      String text = Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
      for (String line : text.lines().toList()) {
        try {
          objects.add(JsonParser.object().from(line));
        } catch (JsonParserException torn) {
          // The line is being written, or its writer was killed.
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return objects;
  }

  static List<String> strings(JsonObject json, String key) {
    List<String> strings = new ArrayList<>();
    for (Object element : json.getArray(key, new JsonArray())) {
      strings.add((String) element);
    }
    return strings;
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** The constant whose {@link #word} is under this key, or the first. */
  static <E extends Enum<E>> E constant(JsonObject json, String key, E[] constants) {
    for (E constant : constants) {
      if (word(constant).equals(json.getString(key))) {
        return constant;
      }
    }
    return constants[0];
  }

  static @Nullable Duration duration(JsonObject json, String key) {
    return json.isNumber(key) ? Duration.ofMillis(json.getLong(key)) : null;
  }

  static @Nullable Long millis(@Nullable Duration duration) {
    return duration == null ? null : duration.toMillis();
  }

  static @Nullable Path path(JsonObject json, String key) {
    return json.isString(key) ? Path.of(json.getString(key)) : null;
  }

  static @Nullable String text(@Nullable Path path) {
    return path == null ? null : path.toString();
  }
}
