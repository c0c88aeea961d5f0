package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.Arrays;
import java.util.Random;
import org.jtransforms.dct.DoubleDCT_1D;
import org.jtransforms.fft.DoubleFFT_2D;
import org.visnow.jlargearrays.ConcurrencyUtils;

@Library(
    name = "JTransforms",
    use = "Plans for FFTs, and its pool of threads",
    jars = {"JTransforms", "JLargeArrays", "commons-math3"})
public final class JTransformsCase implements SteppedUse {

  private final DoubleFFT_2D plane = new DoubleFFT_2D(128, 128);
  private final DoubleDCT_1D cosine = new DoubleDCT_1D(100);
  private final double[] field = new Random(1).doubles(2 * 128 * 128).toArray();

  public JTransformsCase() {
    ConcurrencyUtils.setNumberOfThreads(2);
  }

  @Override
  public Object step(int step) {
    plane.complexForward(field);
    field[step] = 0;
    plane.complexInverse(field, true);
    cosine.forward(field, true);
    return Arrays.hashCode(field);
  }

  @Override
  public Object finish() {
    ConcurrencyUtils.shutdownThreadPoolAndAwaitTermination();
    return field[0];
  }
}
