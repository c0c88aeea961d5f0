package io.dogear.base.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.StringTokenizer;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of record that a checkpoint can hold. Each module lists its own in the resource {@value
 * #TABLE}, one to a line, in one of three forms:
 *
 * <pre>
 * KIND  CLASS                 objects of the class; its constructor without arguments makes a blank
 * KIND  CLASS  OWNER#METHOD() the same, but a static method makes the blank
 * KIND  CLASS  OWNER#FIELD    the one object in a static field, which is loaded in place
 * </pre>
 *
 * <p>An internal class implements {@link Stateful}. A class of the users' API must not, so it has
 * package-private {@code saveRecord} and {@code loadRecord} methods, which are called by
 * reflection. A program's subclass has the kind of the listed class that it extends.
 *
 * <p>The table is text so that it can name classes that are not public, and so that a restart loads
 * only the classes that its checkpoint holds.
 */
public final class RecordKinds {
  /** Where each module keeps its table. */
  public static final String TABLE = "META-INF/dogear/record-kinds";

  private static final Map<String, RecordClass> BY_KIND = new HashMap<>();
  private static final Map<String, RecordClass> BY_CLASS_NAME = new HashMap<>();

  static {
    try {
      for (URL table : Collections.list(RecordClass.LOADER.getResources(TABLE))) {
        try (InputStream in = table.openStream()) {
          for (String line : new String(in.readAllBytes(), UTF_8).split("\n", -1)) {
            if (!line.isBlank() && !line.startsWith("#")) {
              add(new StringTokenizer(line));
            }
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Dogear's jars cannot be read", e);
    }
  }

  private RecordKinds() {}

  private static void add(StringTokenizer row) {
    String kind = row.nextToken();
    String className = row.nextToken();
    RecordClass listed = BY_CLASS_NAME.get(className);
    if (listed == null) {
      listed = new RecordClass(className);
      BY_CLASS_NAME.put(className, listed);
    }
    listed.add(kind, row.hasMoreTokens() ? row.nextToken() : "");
    BY_KIND.put(kind, listed);
  }

  public static boolean isRecord(Class<?> type) {
    return Stateful.class.isAssignableFrom(type) || nearestListed(type) != null;
  }

  /** What saves and loads an object whose class {@linkplain #isRecord is a record}. */
  public static Stateful recordOf(Object object) {
    return object instanceof Stateful record
        ? record
        : require(nearestListed(object.getClass()), object).recordOf(object);
  }

  /** The object to load a record of this kind into, or null if this release has no such kind. */
  public static @Nullable Object blank(String kind) {
    RecordClass listed = BY_KIND.get(kind);
    return listed == null ? null : listed.blank(kind);
  }

  static String kindOf(Stateful record) {
    return require(BY_CLASS_NAME.get(record.getClass().getName()), record).kindOf(record);
  }

  private static @Nullable RecordClass nearestListed(Class<?> type) {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      RecordClass listed = BY_CLASS_NAME.get(owner.getName());
      if (listed != null && RecordClass.LOADER.equals(owner.getClassLoader())) {
        return listed;
      }
    }
    return null;
  }

  private static RecordClass require(@Nullable RecordClass listed, Object object) {
    if (listed == null) {
      throw new IllegalStateException(object.getClass().getName() + " has no line in " + TABLE);
    }
    return listed;
  }
}
