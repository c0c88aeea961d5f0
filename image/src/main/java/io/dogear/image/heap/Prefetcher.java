package io.dogear.image.heap;

import org.jspecify.annotations.Nullable;

/**
 * Brings objects into the processor's cache before they are worked on. The reads of a tight loop
 * wait for memory side by side, whereas those of the walk would wait one after another.
 */
final class Prefetcher {
  /** How many objects are worth fetching at once. */
  static final int BATCH = 256;

  @SuppressWarnings("unused") // Storing here keeps the compiler from leaving the reads out.
  private static int arrays;

  private Prefetcher() {}

  /** Fetches a batch of an array's elements, or as many as there are. */
  static void fetch(@Nullable Object[] objects, int from) {
    int found = 0;
    for (int i = from, end = from + Math.min(BATCH, objects.length - from); i < end; i++) {
      found += objects[i] instanceof byte[] ? 1 : 0;
    }
    arrays = found;
  }
}
