package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.DecompositionSolver;
import org.apache.commons.math3.linear.QRDecomposition;
import org.apache.commons.math3.ode.FirstOrderDifferentialEquations;
import org.apache.commons.math3.ode.FirstOrderIntegrator;
import org.apache.commons.math3.ode.nonstiff.DormandPrince853Integrator;
import org.apache.commons.math3.random.Well19937c;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;
import org.apache.commons.math3.util.FastMath;

@Library(
    name = "Commons Math",
    use = "An ODE integrator, a distribution in mid-sequence, a QR solver and running statistics",
    jars = "commons-math3")
public final class CommonsMathCase implements SteppedUse {

  private final NormalDistribution noise = new NormalDistribution(new Well19937c(3), 0, 0.01);
  private final SummaryStatistics statistics = new SummaryStatistics();
  private final FirstOrderIntegrator integrator =
      new DormandPrince853Integrator(1e-8, 1, 1e-9, 1e-9);
  private final DecompositionSolver solver =
      new QRDecomposition(new Array2DRowRealMatrix(new double[][] {{4, 1}, {1, 3}})).getSolver();
  private final double[] state = {1, 0};

  private static final class Oscillator implements FirstOrderDifferentialEquations {
    @Override
    public int getDimension() {
      return 2;
    }

    @Override
    public void computeDerivatives(double time, double[] y, double[] rate) {
      rate[0] = y[1];
      rate[1] = -FastMath.sin(y[0]);
    }
  }

  @Override
  public Object step(int step) {
    state[1] += noise.sample();
    integrator.integrate(new Oscillator(), step, state, step + 1, state);
    statistics.addValue(state[0]);
    return List.of(
        Arrays.toString(solver.solve(new ArrayRealVector(state)).toArray()),
        statistics.getVariance());
  }
}
