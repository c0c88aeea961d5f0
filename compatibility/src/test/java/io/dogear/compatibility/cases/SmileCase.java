package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.Arrays;
import java.util.List;
import smile.data.DataFrame;
import smile.data.formula.Formula;
import smile.math.MathEx;
import smile.neighbor.KDTree;
import smile.regression.RegressionTree;

@Library(
    name = "Smile",
    use = "A data frame, a regression tree, a k-d tree and its random generator",
    jars = {"smile-core", "smile-base", "slf4j-(api|nop)"})
public final class SmileCase implements SteppedUse {

  private final DataFrame samples;
  private final RegressionTree tree;
  private final KDTree<double[]> neighbours;

  public SmileCase() {
    MathEx.setSeed(3);
    double[][] rows = new double[200][];
    Arrays.setAll(rows, row -> new double[] {row / 200.0, MathEx.random(), Math.sin(row / 30.0)});
    samples = DataFrame.of(rows, "x", "noise", "y");
    tree = RegressionTree.fit(Formula.lhs("y"), samples);
    neighbours = KDTree.of(rows);
  }

  @Override
  public Object step(int step) {
    int nearest = neighbours.nearest(MathEx.random(3)).index;
    return List.of(nearest, tree.predict(samples.get(nearest)));
  }
}
