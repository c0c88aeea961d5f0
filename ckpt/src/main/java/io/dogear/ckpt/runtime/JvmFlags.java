package io.dogear.ckpt.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The options that every JVM that runs Dogear needs. {@code jvm.options} is the one list of them.
 */
public final class JvmFlags {
  private static final String RESOURCE = "/io/dogear/ckpt/jvm.options";

  private JvmFlags() {}

  /** The options, in order. */
  public static List<String> required() {
    try (InputStream in = JvmFlags.class.getResourceAsStream(RESOURCE)) {
      List<String> options = new ArrayList<>();
      for (String line : new String(in.readAllBytes(), UTF_8).split("\n", -1)) {
        if (line.startsWith("-")) {
          options.add(line);
        }
      }
      return options;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
