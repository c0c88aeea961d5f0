package io.dogear.image.settings;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Tells a rank under a cluster launcher which of its variables are the same as its supervisor's. A
 * later supervisor can compare those before it changes any file. The launcher or the host has set
 * or withheld the others, so only the rank can compare them.
 */
public final class SupervisorEnvironment {
  /** The system property that gives a rank the path of a file with the {@link #digests}. */
  public static final String FILE_PROPERTY = "dogear.supervisor.environment";

  private SupervisorEnvironment() {}

  /** The names of these variables, and a salted digest of each value. */
  public static byte[] digests(Map<String, String> variables) {
    long salt = ThreadLocalRandom.current().nextLong();
    NavigableMap<String, Long> digests = new TreeMap<>();
    variables.forEach((name, value) -> digests.put(name, SavedEnvironment.digest(salt, value)));
    Encoder out = new Encoder();
    new SavedEnvironment(salt, new TreeSet<>(), true, digests, new TreeSet<>()).write(out);
    return out.toBytes();
  }

  /** The names of the variables in which a rank differs from the digests in this file. */
  static NavigableSet<String> differences(String file, Map<String, String> variables) {
    try (InputStream in = new FileInputStream(file)) {
      return SavedEnvironment.read(new Decoder(in.readAllBytes(), file)).changedIn(variables);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
