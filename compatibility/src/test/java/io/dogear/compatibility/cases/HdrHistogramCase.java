package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;
import java.util.Random;
import org.HdrHistogram.DoubleHistogram;
import org.HdrHistogram.Recorder;

@Library(
    name = "HdrHistogram",
    use = "A recorder and a histogram of doubles",
    jars = "HdrHistogram")
public final class HdrHistogramCase implements SteppedUse {

  private final Recorder recorder = new Recorder(3);
  private final DoubleHistogram errors = new DoubleHistogram(3);
  private final Random random = new Random(1);

  @Override
  public Object step(int step) {
    random.longs(100, 1, 1_000_000).forEach(recorder::recordValue);
    errors.recordValue(random.nextExponential());
    return List.of(
        step % 3 == 2 ? recorder.getIntervalHistogram().getValueAtPercentile(99) : 0,
        errors.getMean());
  }
}
