package io.dogear.benchmarks.computing;

import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/** The kinds of computing that polls could slow down. */
public enum Kernel {
  AXPY(LoopKernels::axpy),
  INT_SUM(LoopKernels::intSum),
  STENCIL(LoopKernels::stencil),
  MATRIX_PRODUCT(LoopKernels::matrixProduct),
  MONTE_CARLO(LoopKernels::monteCarlo),
  RECURSION(CallKernels::recursion),
  CALL_CHAIN(CallKernels::callChain),
  RECORDS(CallKernels::records),
  STREAM(CallKernels::stream),
  SORT(CallKernels::sort),
  SET_OF(CallKernels::immutableSets),
  SYNCHRONIZED(MonitorKernels::uncontended),
  WAIT_NOTIFY(MonitorKernels::handOver),
  EJML(LibraryKernels::ejml),
  COMMONS_MATH(LibraryKernels::commonsMath);

  @SuppressWarnings("ImmutableEnumChecker") // Each refers to a static method.
  private final Supplier<DoubleSupplier> setUp;

  Kernel(Supplier<DoubleSupplier> setUp) {
    this.setUp = setUp;
  }

  /**
   * Makes the kernel's data, and gives its step: a few milliseconds of work, the same each time,
   * that returns a checksum.
   */
  public DoubleSupplier prepare() {
    return setUp.get();
  }

  /** The name in tables and for {@code --only}. */
  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
