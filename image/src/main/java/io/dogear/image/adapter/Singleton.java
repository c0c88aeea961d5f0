package io.dogear.image.adapter;

import java.util.function.Supplier;

/**
 * An object of which every JVM has one, and which is saved as its name.
 *
 * @param name what a checkpoint stores
 * @param className the object's exact class
 * @param instance finds the object. A checkpoint calls this only after it has met an object of the
 *     class, so that saving initialises nothing.
 */
public record Singleton(String name, String className, Supplier<Object> instance) {
  /** A name that images of format 1 may hold, and under which nothing is saved any more. */
  public static Singleton ofFormat1(String name, Supplier<Object> instance) {
    return new Singleton(name, "", instance);
  }
}
