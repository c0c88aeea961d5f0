package io.dogear.datatype.jdk;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/** What the serialisers of strings, hash tables and proxies need, and the JDK does not offer. */
@SuppressWarnings("NonApiType") // It reads the fields of exactly these classes.
public final class JdkValues {
  private static final long STRING_BYTES = UNSAFE.objectFieldOffset(String.class, "value");
  private static final long STRING_CODER = UNSAFE.objectFieldOffset(String.class, "coder");
  private static final long LOAD_FACTOR = UNSAFE.objectFieldOffset(HashMap.class, "loadFactor");
  private static final long MAP_OF_SET = UNSAFE.objectFieldOffset(HashSet.class, "map");
  private static final long ACCESS_ORDER =
      UNSAFE.objectFieldOffset(LinkedHashMap.class, "accessOrder");
  private static final long HANDLER = UNSAFE.objectFieldOffset(Proxy.class, "h");

  private JdkValues() {}

  /** A string's own array, which must not be changed, or null if the string is not in Latin-1. */
  public static byte @Nullable [] latin1(String text) {
    return UNSAFE.getByte(text, STRING_CODER) == 0
        ? (byte[]) UNSAFE.getReference(text, STRING_BYTES)
        : null;
  }

  public static float loadFactor(HashMap<?, ?> map) {
    return UNSAFE.getFloat(map, LOAD_FACTOR);
  }

  public static float loadFactor(HashSet<?> set) {
    return loadFactor((HashMap<?, ?>) UNSAFE.getReference(set, MAP_OF_SET));
  }

  public static boolean isInAccessOrder(LinkedHashMap<?, ?> map) {
    return UNSAFE.getBoolean(map, ACCESS_ORDER);
  }

  /**
   * An empty map as its {@code readObject} leaves it. Unlike a map that is constructed with this
   * load factor, it grows when it is three quarters full.
   */
  public static HashMap<@Nullable Object, @Nullable Object> emptyMap(float loadFactor) {
    HashMap<@Nullable Object, @Nullable Object> map = new HashMap<>();
    UNSAFE.putFloat(map, LOAD_FACTOR, loadFactor);
    return map;
  }

  public static void setHandler(Proxy proxy, InvocationHandler handler) {
    UNSAFE.putReference(proxy, HANDLER, handler);
  }
}
