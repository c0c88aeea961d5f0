package io.dogear.compatibility.cases;

import Jama.EigenvalueDecomposition;
import Jama.Matrix;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;

@Library(name = "JAMA", use = "An eigenvalue decomposition and its matrices", jars = "jama")
public final class JamaCase implements SteppedUse {

  private final Matrix matrix = new Matrix(new double[][] {{4, 1, 0}, {1, 3, 1}, {0, 1, 2}});
  private final EigenvalueDecomposition eigen = matrix.eig();
  private Matrix vector = new Matrix(3, 1, 1);

  @Override
  public Object step(int step) {
    vector = matrix.solve(eigen.getV().times(vector));
    return vector.normF();
  }
}
