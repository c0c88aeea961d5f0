package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;
import java.util.Random;
import org.ejml.data.DMatrixRMaj;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.interfaces.linsol.LinearSolverSparse;
import org.ejml.simple.SimpleMatrix;
import org.ejml.sparse.FillReducing;
import org.ejml.sparse.csc.RandomMatrices_DSCC;
import org.ejml.sparse.csc.factory.LinearSolverFactory_DSCC;

@Library(
    name = "EJML",
    use = "Dense matrices, and a sparse solver that holds its factorisation",
    jars = "ejml-.*")
public final class EjmlCase implements SteppedUse {

  private final SimpleMatrix matrix = SimpleMatrix.random_DDRM(8, 8, -1, 1, new Random(1));
  private final LinearSolverSparse<DMatrixSparseCSC, DMatrixRMaj> solver =
      LinearSolverFactory_DSCC.lu(FillReducing.NONE);
  private SimpleMatrix vector = SimpleMatrix.ones(8, 1);

  public EjmlCase() {
    solver.setA(RandomMatrices_DSCC.symmetricPosDef(8, 0.3, new Random(2)));
  }

  @Override
  public Object step(int step) {
    DMatrixRMaj solution = new DMatrixRMaj(8, 1);
    solver.solve(matrix.mult(vector).getDDRM(), solution);
    vector = SimpleMatrix.wrap(solution);
    return List.of(vector.normF(), matrix.scale(step).svd().getSingleValue(0));
  }
}
