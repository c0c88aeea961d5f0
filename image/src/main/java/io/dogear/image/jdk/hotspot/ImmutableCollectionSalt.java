package io.dogear.image.jdk.hotspot;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.Jvmti;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The number, drawn at each JVM's start, that orders the elements of {@code Set.of} and {@code
 * Map.of}. A restored JVM takes over the saved one.
 *
 * <p>The salt is a constant to the JIT, which inlines its readers into any loop over such a set. So
 * the compiled code that has the old salt is thrown away.
 */
public final class ImmutableCollectionSalt {
  private static final String HOLDER = "java.util.ImmutableCollections";
  private static final Object STATICS = UNSAFE.staticFieldBase(field("SALT32L"));
  private static final long SALT = UNSAFE.staticFieldOffset(field("SALT32L"));
  private static final long REVERSE = UNSAFE.staticFieldOffset(field("REVERSE"));
  private static final int PROBE_SIZE = 10;

  private ImmutableCollectionSalt() {}

  /** This JVM's salt: 32 bits. */
  public static long current() {
    return UNSAFE.getLong(STATICS, SALT);
  }

  /** Makes this JVM iterate as the one with this salt did. */
  public static void adopt(long salt) {
    if (salt == current()) {
      return;
    }
    boolean reverse = (salt & 1) == 0;
    UNSAFE.putLong(STATICS, SALT, salt);
    UNSAFE.putBoolean(STATICS, REVERSE, reverse);
    discardCompiledCode();
    if (!isFollowed(salt, reverse)) {
      throw new RestartRefusedException(
          "this JVM can't be made to order Set.of and Map.of as the saved one did;"
              + " resume on a HotSpot JVM");
    }
  }

  /**
   * Redefines the classes that read the salt as what they already are. HotSpot then drops all
   * compiled code that has their methods in it.
   */
  private static void discardCompiledCode() {
    Map<Class<?>, byte[]> classFiles = new HashMap<>();
    for (String reader :
        List.of("$Set12", "$Set12$1", "$SetN$SetNIterator", "$MapN$MapNIterator")) {
      String resource = "/" + HOLDER.replace('.', '/') + reader + ".class";
      try (InputStream in = Objects.requireNonNull(Object.class.getResourceAsStream(resource))) {
        classFiles.put(JdkInternals.type(HOLDER + reader), in.readAllBytes());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    Jvmti.redefine(classFiles);
  }

  /** Tries every method that reads the salt. */
  private static boolean isFollowed(long salt, boolean reverse) {
    Set<Integer> pair = Set.of(0, 1);
    List<Integer> pairOrder = reverse ? List.of(1, 0) : List.of(0, 1);
    List<Integer> visited = new ArrayList<>();
    pair.forEach(new Collect(visited));
    // These keys lie in every second slot, in order.
    Set<Integer> set = Set.of(0, 2, 4, 6, 8, 10, 12, 14, 16, 18);
    Map<Integer, Integer> map =
        Map.of(0, 0, 2, 0, 4, 0, 6, 0, 8, 0, 10, 0, 12, 0, 14, 0, 16, 0, 18, 0);
    List<Integer> order = probeOrder(salt, reverse);
    return visited.equals(pairOrder)
        && Arrays.asList(pair.toArray()).equals(pairOrder)
        && Arrays.asList(pair.toArray(new Integer[0])).equals(pairOrder)
        && pairOrder.getFirst().equals(pair.iterator().next())
        && new ArrayList<>(set).equals(order)
        && new ArrayList<>(map.keySet()).equals(order);
  }

  private static List<Integer> probeOrder(long salt, boolean reverse) {
    int slots = 2 * PROBE_SIZE;
    int slot = (int) ((salt * slots) >>> 32);
    List<Integer> order = new ArrayList<>();
    while (order.size() < PROBE_SIZE) {
      slot = Math.floorMod(reverse ? slot + 1 : slot - 1, slots);
      if (slot % 2 == 0) {
        order.add(slot);
      }
    }
    return order;
  }

  private static Field field(String name) {
    try {
      return JdkInternals.type(HOLDER).getDeclaredField(name);
    } catch (NoSuchFieldException e) {
      throw new IllegalStateException("this JDK has no " + HOLDER + "." + name, e);
    }
  }

  /** Not a lambda, which would cost every restart a few milliseconds. */
  private record Collect(List<Integer> into) implements Consumer<Integer> {
    @Override
    public void accept(Integer value) {
      into.add(value);
    }
  }
}
