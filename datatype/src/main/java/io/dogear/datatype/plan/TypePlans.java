package io.dogear.datatype.plan;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The pack plans of one datatype.
 *
 * <p>A {@code TypeMap} holds these, but it is users' API and so has no method that returns them.
 * Its class initialiser registers an {@link Accessor} here instead.
 *
 * @param start the displacement of the first packed byte, from which both plans count
 * @param one the plan of one item
 * @param many the plan of any number of items, an extent apart
 * @param dense whether any number of items is one run of bytes
 */
public record TypePlans(long start, PackPlan one, PackPlan many, boolean dense) {
  /** Reads the plans out of a {@code TypeMap}, a class that this package lies below. */
  public interface Accessor {
    TypePlans plansOf(Object typeMap);

    void walkPrimitives(Object typeMap, long from, long to, PrimitiveVisitor visitor);
  }

  /** Whoever has a {@code TypeMap} has seen its class initialised, and so sees this set. */
  private static @Nullable Accessor accessor;

  public static void register(Accessor typeMaps) {
    accessor = typeMaps;
  }

  public static TypePlans of(Object typeMap) {
    return Objects.requireNonNull(accessor).plansOf(typeMap);
  }

  /** Shows a visitor the primitives in a range of packed bytes, which must split no primitive. */
  public static void walkPrimitives(Object typeMap, long from, long to, PrimitiveVisitor visitor) {
    Objects.requireNonNull(accessor).walkPrimitives(typeMap, from, to, visitor);
  }

  public PackPlan plan(long count) {
    return count == 1 ? one : many;
  }
}
