package io.dogear.image.loader;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Hands over chosen enum constants as they are constructed, so that they can be given identity
 * hashes before anything hashes them. The {@link CallRewriter} adds the call to their constructors.
 */
public final class EnumHashes {
  /** By an enum's binary name, and then by a constant's name. */
  private static final Map<String, Map<String, Consumer<Enum<?>>>> EXPECTED =
      new ConcurrentHashMap<>();

  private EnumHashes() {}

  /** Asks for a constant. Call it before the constant's class is loaded. */
  public static void expect(String className, String constant, Consumer<Enum<?>> action) {
    EXPECTED.computeIfAbsent(className, _ -> new ConcurrentHashMap<>()).put(constant, action);
  }

  static boolean isAnyExpected() {
    return !EXPECTED.isEmpty();
  }

  static boolean isExpected(String internalName) {
    return EXPECTED.containsKey(internalName.replace('/', '.'));
  }

  /** Takes a constant that has its name, and may not have run its own constructor yet. */
  public static void made(Enum<?> constant) {
    Consumer<Enum<?>> action =
        EXPECTED
            .getOrDefault(constant.getDeclaringClass().getName(), Map.of())
            .get(constant.name());
    if (action != null) {
      action.accept(constant);
    }
  }
}
