package io.dogear.benchmarks.computing;

import java.util.function.DoubleSupplier;
import org.apache.commons.math3.distribution.GammaDistribution;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.LUDecomposition;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.random.Well19937c;
import org.apache.commons.math3.transform.DftNormalization;
import org.apache.commons.math3.transform.FastFourierTransformer;
import org.apache.commons.math3.transform.TransformType;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.SingularOps_DDRM;

/** Kernels that run in real libraries, whose classes get polls as the program's do. */
final class LibraryKernels {
  private static final int SIZE = 64;

  private LibraryKernels() {}

  /** A product, an inverse and singular values. */
  static DoubleSupplier ejml() {
    DMatrixRMaj a = new DMatrixRMaj(LoopKernels.matrix(SIZE, 1));
    DMatrixRMaj b = new DMatrixRMaj(LoopKernels.matrix(SIZE, 2));
    DMatrixRMaj product = new DMatrixRMaj(SIZE, SIZE);
    return () -> {
      CommonOps_DDRM.mult(a, b, product);
      CommonOps_DDRM.invert(product);
      return SingularOps_DDRM.singularValues(product)[0];
    };
  }

  /** Sampling from a distribution, a Fourier transform and an LU decomposition. */
  static DoubleSupplier commonsMath() {
    RealMatrix matrix = new Array2DRowRealMatrix(LoopKernels.matrix(SIZE, 1));
    FastFourierTransformer fourier = new FastFourierTransformer(DftNormalization.STANDARD);
    return () -> {
      double[] samples = new GammaDistribution(new Well19937c(1), 2, 1).sample(4096);
      return fourier.transform(samples, TransformType.FORWARD)[1].abs()
          + new LUDecomposition(matrix).getSolver().getInverse().getTrace();
    };
  }
}
