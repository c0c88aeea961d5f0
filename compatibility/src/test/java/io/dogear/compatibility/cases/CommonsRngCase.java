package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.apache.commons.rng.sampling.distribution.DiscreteSampler;
import org.apache.commons.rng.sampling.distribution.PoissonSampler;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.apache.commons.rng.simple.RandomSource;

@Library(
    name = "Commons RNG",
    use = "Generators and samplers in mid-sequence",
    jars = "commons-rng-.*")
public final class CommonsRngCase implements SteppedUse {

  private final UniformRandomProvider twister = RandomSource.MT_64.create(7L);
  private final UniformRandomProvider xoshiro = RandomSource.XO_SHI_RO_256_PP.create(8L);
  private final ContinuousSampler gaussian = ZigguratSampler.NormalizedGaussian.of(twister);
  private final DiscreteSampler poisson = PoissonSampler.of(xoshiro, 55);

  @Override
  public Object step(int step) {
    return List.of(
        gaussian.sample(), poisson.sample(), RandomSource.KISS.create((long) step).nextLong());
  }
}
