package io.dogear.image.jdk.statics;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.JvmArguments;
import io.dogear.image.jdk.hotspot.JdkMethods;
import io.dogear.image.jdk.hotspot.RawFields;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;

/** Where the JDK keeps a JVM's options, system properties and environment variables. */
public final class SettingTables {
  /** The property that has the encoding of file names, arguments and variables. */
  public static final String NAME_ENCODING = "sun.jnu.encoding";

  private SettingTables() {}

  /** The options that this JVM was started with, from wherever they came. */
  public static List<String> jvmOptions() {
    return JvmArguments.all();
  }

  /** Asks the host as the JDK would, but fixes no default: the program may still choose its own. */
  public static String hostTimeZone() {
    Object id =
        JdkMethods.callStatic(
            "java.util.TimeZone", "getSystemTimeZoneID", System.getProperty("java.home"));
    return Objects.toString(id, "GMT");
  }

  /** Replaces the table inside the system properties. */
  public static void replaceProperties(ConcurrentHashMap<Object, Object> table) {
    UNSAFE.putReferenceVolatile(
        System.getProperties(), UNSAFE.objectFieldOffset(Properties.class, "map"), table);
  }

  /** The table of which {@link System#getenv()} is a view. */
  @SuppressWarnings("unchecked")
  public static Map<String, String> variables() {
    return (Map<String, String>) UNSAFE.getReference(System.getenv(), viewedTableOffset());
  }

  /** The table that {@link ProcessBuilder#environment()} clones. Its keys are not strings. */
  public static Map<?, ?> childVariables() {
    return (Map<?, ?>) Objects.requireNonNull(RawFields.staticReference(childTableField()));
  }

  /** Replaces {@link #variables} and {@link #childVariables}. */
  @SuppressWarnings("NonApiType") // The JDK's field is a HashMap.
  public static void replaceVariables(Map<String, String> own, HashMap<?, ?> forChildren) {
    UNSAFE.putReferenceVolatile(System.getenv(), viewedTableOffset(), own);
    Field field = childTableField();
    UNSAFE.putReferenceVolatile(
        UNSAFE.staticFieldBase(field), UNSAFE.staticFieldOffset(field), forChildren);
  }

  private static long viewedTableOffset() {
    return UNSAFE.objectFieldOffset(System.getenv().getClass(), "m");
  }

  private static Field childTableField() {
    try {
      return JdkInternals.type("java.lang.ProcessEnvironment").getDeclaredField("theEnvironment");
    } catch (NoSuchFieldException e) {
      throw new LinkageError("this JDK keeps its environment variables elsewhere", e);
    }
  }
}
