package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;
import org.hipparchus.analysis.differentiation.DSFactory;
import org.hipparchus.analysis.differentiation.DerivativeStructure;
import org.hipparchus.random.SobolSequenceGenerator;
import org.hipparchus.stat.regression.SimpleRegression;

@Library(
    name = "Hipparchus",
    use = "Automatic derivatives, a Sobol sequence and a regression",
    jars = "hipparchus-.*")
public final class HipparchusCase implements SteppedUse {

  private final DSFactory factory = new DSFactory(1, 3);
  private final SobolSequenceGenerator sobol = new SobolSequenceGenerator(2);
  private final SimpleRegression regression = new SimpleRegression();
  private DerivativeStructure value = factory.variable(0, 0.5);

  @Override
  public Object step(int step) {
    value = value.sin().add(factory.constant(sobol.nextVector()[1]));
    regression.addData(step, value.getPartialDerivative(2));
    return List.of(value.getValue(), regression.getSlope());
  }
}
