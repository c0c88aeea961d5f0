package io.dogear.datatype;

/** The least and greatest of some displacements. Arithmetic on it throws if it overflows. */
record DisplacementRange(long low, long high) {
  static final DisplacementRange NONE = new DisplacementRange(Long.MAX_VALUE, Long.MIN_VALUE);

  boolean isEmpty() {
    return low > high;
  }

  DisplacementRange with(DisplacementRange other, long shift) {
    if (other.isEmpty()) {
      return this;
    }
    return new DisplacementRange(
        Math.min(low, Math.addExact(other.low, shift)),
        Math.max(high, Math.addExact(other.high, shift)));
  }
}
