package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import io.jhdf.HdfFile;
import io.jhdf.WritableHdfFile;
import io.jhdf.api.Dataset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;

@Library(
    name = "jHDF",
    use = "An HDF5 file open for reading, and another being built",
    jars = {"jhdf", "commons-lang3", "compress-lzf", "lz4-java", "slf4j-(api|nop)"})
public final class JhdfCase implements SteppedUse {

  private final Dataset grid;
  private final WritableHdfFile output;

  public JhdfCase() {
    try (WritableHdfFile input = HdfFile.write(Path.of("input.h5"))) {
      input.putDataset("grid", new Random(1).doubles(600).toArray());
    }
    grid = new HdfFile(Path.of("input.h5")).getDatasetByPath("grid");
    output = HdfFile.write(Path.of("output.h5"));
  }

  @Override
  public Object step(int step) {
    double[] slice = (double[]) grid.getData(new long[] {100L * step}, new int[] {100});
    output.putDataset("step" + step, slice);
    return Arrays.hashCode(slice);
  }

  @Override
  public Object finish() {
    output.close();
    try (HdfFile written = new HdfFile(Path.of("output.h5"))) {
      return Arrays.hashCode((double[]) written.getDatasetByPath("step1").getData());
    }
  }
}
