package io.dogear.image.jdk.type;

import java.util.List;

/** The JDK's ways for a program to reach memory through an address or a field's offset. */
public final class UncheckedAccess {
  /** One of these is in each class file that uses {@code Unsafe}, directly or by reflection. */
  public static final List<String> UNSAFE_NAMES = List.of("misc/Unsafe", "misc.Unsafe");

  /** The restricted methods of {@code java.lang.foreign} that make an address readable. */
  public static final List<String> POINTER_METHODS = List.of("reinterpret", "withTargetLayout");

  private UncheckedAccess() {}

  /** Whether this is the class of the {@code Unsafe} that programs can get. */
  public static boolean isUnsafe(Class<?> type) {
    return type.getName().equals("sun.misc.Unsafe");
  }
}
