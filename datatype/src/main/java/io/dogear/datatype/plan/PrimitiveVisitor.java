package io.dogear.datatype.plan;

/** Visits the primitives of packed items, in order. */
public interface PrimitiveVisitor {
  /** The next {@code bytes} packed bytes are primitives of {@code width} bytes each. */
  void primitives(int width, long bytes);
}
