package io.dogear.datatype.plan;

import org.jspecify.annotations.Nullable;

/** Loops that are generated for one {@link LoopBody} and one direction. */
abstract class PackKernel {
  abstract void strided(
      @Nullable Object buffer,
      long at,
      @Nullable Object packed,
      long position,
      long stride,
      int count);

  abstract void indexed(
      @Nullable Object buffer,
      long at,
      @Nullable Object packed,
      long position,
      int[] offsets,
      int first,
      int end);
}
