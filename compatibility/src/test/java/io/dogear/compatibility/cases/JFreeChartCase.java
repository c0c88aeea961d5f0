package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jfree.chart.ChartFactory;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

@Library(
    name = "JFreeChart",
    use = "A chart that grows, and is drawn to a PNG file in each step",
    jars = "jfreechart",
    files = "energy.png",
    options = "-J-Djava.awt.headless=true")
public final class JFreeChartCase implements SteppedUse {

  private final XYSeries energy = new XYSeries("energy");
  private final JFreeChart chart =
      ChartFactory.createXYLineChart("Run", "time", "energy", new XYSeriesCollection(energy));

  @Override
  public Object step(int step) throws Exception {
    energy.add(step, Math.sqrt(step));
    ChartUtils.saveChartAsPNG(new File("energy.png"), chart, 240, 160);
    return Arrays.hashCode(Files.readAllBytes(Path.of("energy.png")));
  }
}
