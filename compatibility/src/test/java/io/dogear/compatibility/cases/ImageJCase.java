package io.dogear.compatibility.cases;

import ij.ImagePlus;
import ij.measure.ResultsTable;
import ij.process.ByteProcessor;
import ij.process.ImageProcessor;
import ij.util.ThreadUtil;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.Arrays;

@Library(
    name = "ImageJ",
    use = "An image that is drawn on, blurred and measured, and a table of results",
    jars = "ij",
    options = "-J-Djava.awt.headless=true")
public final class ImageJCase implements SteppedUse {

  private final ImagePlus image = new ImagePlus("cells", new ByteProcessor(64, 64));
  private final ResultsTable results = new ResultsTable();

  @Override
  public Object step(int step) {
    ImageProcessor pixels = image.getProcessor();
    pixels.setColor(200);
    pixels.fillOval(8 * step, 8 * step, 12, 12);
    pixels.drawString("t" + step, 2, 60);
    pixels.blurGaussian(1);
    results.addRow();
    results.addValue("mean", image.getStatistics().mean);
    return Arrays.toString(results.getColumn("mean"))
        + Arrays.hashCode(image.getBufferedImage().getRGB(0, 0, 64, 64, null, 0, 64));
  }

  @Override
  public Object finish() {
    ThreadUtil.threadPoolExecutor.shutdown();
    return results.size();
  }
}
