package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;
import java.util.Random;
import org.ojalgo.matrix.decomposition.LU;
import org.ojalgo.matrix.store.R064Store;
import org.ojalgo.optimisation.Expression;
import org.ojalgo.optimisation.ExpressionsBasedModel;

@Library(
    name = "ojAlgo",
    use = "An LU decomposition, and an optimisation model that is solved in each step",
    jars = "ojalgo",
    options = "-J-Dshut.up.ojAlgo=true")
public final class OjAlgoCase implements SteppedUse {

  private final R064Store matrix = R064Store.FACTORY.make(60, 60);
  private final LU<Double> decomposition = LU.R064.make(matrix);
  private final ExpressionsBasedModel model = new ExpressionsBasedModel();
  private final Expression budget = model.addExpression("budget");

  public OjAlgoCase() {
    Random random = new Random(1);
    for (int i = 0; i < matrix.size(); i++) {
      matrix.set(i, random.nextDouble());
    }
    decomposition.decompose(matrix);
    budget.set(model.addVariable("x").lower(0).upper(4).weight(3), 2);
    budget.set(model.addVariable("y").lower(0).weight(1), 1);
  }

  @Override
  public Object step(int step) {
    budget.upper(5 + step);
    return List.of(
        model.maximise().getValue(),
        decomposition.getSolution(matrix.multiply(matrix)).doubleValue(step, 0));
  }
}
