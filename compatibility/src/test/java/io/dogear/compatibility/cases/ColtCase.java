package io.dogear.compatibility.cases;

import cern.colt.matrix.DoubleMatrix1D;
import cern.colt.matrix.DoubleMatrix2D;
import cern.colt.matrix.impl.SparseDoubleMatrix2D;
import cern.colt.matrix.linalg.Algebra;
import cern.jet.math.Functions;
import cern.jet.random.Normal;
import cern.jet.random.engine.MersenneTwister;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;

@Library(
    name = "Colt",
    use = "Sparse and dense matrices, their views, and a Mersenne twister",
    jars = {"colt", "concurrent"})
public final class ColtCase implements SteppedUse {

  private final Normal normal = new Normal(0, 1, new MersenneTwister(4));
  private final DoubleMatrix2D matrix = new SparseDoubleMatrix2D(6, 6);
  private final DoubleMatrix1D firstRow = matrix.viewRow(0);

  @Override
  public Object step(int step) {
    matrix.set(0, step, normal.nextDouble());
    matrix.set(step, step, 1 + step);
    return List.of(
        firstRow.aggregate(Functions.plus, Functions.square), Algebra.DEFAULT.norm2(matrix));
  }
}
