package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import weka.classifiers.bayes.NaiveBayesUpdateable;
import weka.classifiers.trees.J48;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instances;

@Library(
    name = "Weka",
    use = "A data set, a classifier that learns step by step, and a decision tree",
    jars = {"weka-stable", "java-cup.*", "bounce", "mtj"},
    options = {"-J-Duser.home=.", "-J-Djava.awt.headless=true"})
public final class WekaCase implements SteppedUse {

  private final Instances data =
      new Instances(
          "runs",
          new ArrayList<>(
              List.of(new Attribute("x"), new Attribute("stable", List.of("no", "yes")))),
          0);
  private final NaiveBayesUpdateable bayes = new NaiveBayesUpdateable();
  private final J48 tree = new J48();
  private final Random random = new Random(1);

  public WekaCase() throws Exception {
    data.setClassIndex(1);
    bayes.buildClassifier(data);
  }

  @Override
  public Object step(int step) throws Exception {
    for (int i = 0; i < 20; i++) {
      double x = random.nextGaussian();
      data.add(new DenseInstance(1, new double[] {x, x + random.nextGaussian() > 0 ? 1 : 0}));
      bayes.updateClassifier(data.lastInstance());
    }
    if (step % 3 == 0) {
      tree.buildClassifier(data);
    }
    return List.of(
        bayes.distributionForInstance(data.firstInstance())[0],
        tree.distributionForInstance(data.lastInstance())[0]);
  }
}
