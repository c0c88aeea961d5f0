package io.dogear.image.environment;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.util.HashMap;
import java.util.Map;

/**
 * The system properties that the program has set or cleared. They have a part of their own, because
 * classes of the JDK read them while the heap is being restored.
 */
final class ChangedProperties {
  private static final String PART = "properties";
  private static final int CLEARED = 0;
  private static final int SET = 1;

  /** Dogear sets it for the program in every JVM, and the jars may have moved. */
  private static final String CLASS_PATH = "java.class.path";

  private final Map<Object, Object> atStart = new HashMap<>(System.getProperties());

  void save(PartSink parts) {
    // A copy, since to ask the JVM for each name would count as reading each property.
    Map<Object, Object> now = new HashMap<>(System.getProperties());
    Encoder out = new Encoder();
    for (Map.Entry<Object, Object> entry : now.entrySet()) {
      if (!entry.getValue().equals(atStart.get(entry.getKey()))
          && !entry.getKey().equals(CLASS_PATH)) {
        if (!(entry.getKey() instanceof String name && entry.getValue() instanceof String value)) {
          throw new CheckpointDeclinedException(
              "system property '" + entry.getKey() + "' is not text; use System.setProperty");
        }
        out.putString(name).putInt(SET).putString(value);
      }
    }
    for (Object name : atStart.keySet()) {
      if (!now.containsKey(name)) {
        out.putString(name.toString()).putInt(CLEARED);
      }
    }
    SmallParts.write(parts, PART, out.toBytes());
  }

  void restore(PartSource parts) {
    Decoder in = new Decoder(SmallParts.read(parts, PART), "the system properties");
    while (in.hasMore()) {
      String name = in.getString();
      if (in.getInt() == CLEARED) {
        System.clearProperty(name);
      } else {
        // It is the program's for good, even if this JVM happens to have started with it.
        atStart.remove(name);
        System.setProperty(name, in.getString());
      }
    }
  }
}
