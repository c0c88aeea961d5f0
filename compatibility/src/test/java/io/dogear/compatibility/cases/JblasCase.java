package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.Random;
import org.jblas.DoubleMatrix;
import org.jblas.Eigen;
import org.jblas.util.Logger;

@Library(
    name = "jblas",
    jars = "jblas",
    use = "Its own JNI build of BLAS and LAPACK, whose files it deletes")
public final class JblasCase implements SteppedUse {
  static {
    // At exit it lists its temporary files, whose names vary.
    Logger.getLogger().setLevel(Logger.WARNING);
  }

  private DoubleMatrix matrix = new DoubleMatrix(20, 20, new Random(1).doubles(400).toArray());

  @Override
  public Object step(int step) {
    matrix = matrix.mmul(matrix.transpose()).div(matrix.norm2() * matrix.norm2());
    return Eigen.symmetricEigenvalues(matrix).max();
  }
}
