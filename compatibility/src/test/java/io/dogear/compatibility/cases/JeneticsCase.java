package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import io.jenetics.DoubleGene;
import io.jenetics.engine.Codecs;
import io.jenetics.engine.Engine;
import io.jenetics.engine.EvolutionResult;
import io.jenetics.util.DoubleRange;
import io.jenetics.util.RandomRegistry;
import java.util.Iterator;
import java.util.List;
import java.util.Random;

@Library(
    name = "Jenetics",
    use = "An evolution in progress, with its random generator",
    jars = "jenetics")
public final class JeneticsCase implements SteppedUse {

  private final Iterator<EvolutionResult<DoubleGene, Double>> generations;

  public JeneticsCase() {
    RandomRegistry.random(new Random(5));
    generations =
        Engine.builder((Double x) -> Math.sin(x) * x, Codecs.ofScalar(DoubleRange.of(0, 10)))
            .populationSize(30)
            .executor(Runnable::run)
            .build()
            .stream()
            .iterator();
  }

  @Override
  public Object step(int step) {
    EvolutionResult<DoubleGene, Double> result = generations.next();
    return List.of(result.generation(), result.bestFitness(), result.worstFitness());
  }
}
