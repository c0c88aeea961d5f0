package io.dogear.datatype.jdk;

import org.jspecify.annotations.Nullable;

/** Loops that are generated for one loop body and one direction. */
public abstract class PackKernel {
  public abstract void strided(
      @Nullable Object buffer,
      long at,
      @Nullable Object packed,
      long position,
      long stride,
      int count);

  public abstract void indexed(
      @Nullable Object buffer,
      long at,
      @Nullable Object packed,
      long position,
      int[] offsets,
      int first,
      int end);
}
