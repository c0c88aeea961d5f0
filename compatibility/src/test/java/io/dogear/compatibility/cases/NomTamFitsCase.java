package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import nom.tam.fits.BasicHDU;
import nom.tam.fits.Fits;
import nom.tam.util.FitsOutputStream;

@Library(
    name = "nom.tam.fits",
    use = "A FITS file to which each step appends an image",
    jars = {"nom-tam-fits", "commons-compress", "commons-io"})
public final class NomTamFitsCase implements SteppedUse {

  private final FitsOutputStream out;

  public NomTamFitsCase() throws Exception {
    out = new FitsOutputStream(Files.newOutputStream(Path.of("frames.fits")));
  }

  @Override
  public Object step(int step) throws Exception {
    BasicHDU<?> image = Fits.makeHDU(new double[][] {{step, 1}, {2, Math.sqrt(step)}});
    image.addValue("STEP", step, "the time step");
    image.write(out);
    return image.getSize();
  }

  @Override
  public Object finish() throws Exception {
    out.close();
    try (Fits fits = new Fits("frames.fits")) {
      return Arrays.stream(fits.read())
          .map(
              image ->
                  image.getHeader().getIntValue("STEP")
                      + Arrays.deepToString((Object[]) image.getKernel()))
          .toList();
    }
  }
}
