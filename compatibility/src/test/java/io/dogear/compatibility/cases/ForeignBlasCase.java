package io.dogear.compatibility.cases;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Random;

@Library(
    name = "OpenBLAS through java.lang.foreign",
    use = "Downcall handles, their library, and vectors in the global arena")
@SuppressWarnings("restricted")
public final class ForeignBlasCase implements SteppedUse {
  private static final int N = 1000;
  private static final SymbolLookup BLAS =
      SymbolLookup.libraryLookup("libopenblas.so.0", Arena.ofAuto());
  private static final MethodHandle DOT =
      link(
          "cblas_ddot",
          FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT, ADDRESS, JAVA_INT, ADDRESS, JAVA_INT));
  private static final MethodHandle SCALE =
      MethodHandles.insertArguments(
          link("cblas_dscal", FunctionDescriptor.ofVoid(JAVA_INT, JAVA_DOUBLE, ADDRESS, JAVA_INT)),
          0,
          N);

  private final MemorySegment vector =
      Arena.global().allocateFrom(JAVA_DOUBLE, new Random(1).doubles(N).toArray());

  private static MethodHandle link(String name, FunctionDescriptor descriptor) {
    return Linker.nativeLinker().downcallHandle(BLAS.findOrThrow(name), descriptor);
  }

  @Override
  public Object step(int step) {
    try {
      SCALE.invokeExact(1.5 + step, vector, 1);
      return (double) DOT.invokeExact(N, vector, 1, vector, 1);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }
}
