package io.dogear.compatibility.cases;

import dev.ludovic.netlib.blas.BLAS;
import dev.ludovic.netlib.blas.NativeBLAS;
import dev.ludovic.netlib.lapack.LAPACK;
import dev.ludovic.netlib.lapack.NativeLAPACK;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.Random;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.netlib.util.intW;

@Library(
    name = "netlib on the system's BLAS and LAPACK",
    jars = {"blas", "lapack", "arpack_combined_all"},
    // The threaded OpenBLAS overflows the default stack in dgesv, on a bare JVM too.
    options = "-J-Xss8m",
    use = "Both JNI bindings, which unpack their libraries into temporary files")
public final class NetlibCase implements SteppedUse {
  private static final int N = 20;

  /** Its warning that the Vector API is absent has a time stamp. */
  private static final Logger LOG = Logger.getLogger("dev.ludovic.netlib");

  static {
    LOG.setLevel(Level.OFF);
  }

  // Unlike BLAS.getInstance, these fail if there is no native library.
  private final BLAS blas = NativeBLAS.getInstance();
  private final LAPACK lapack = NativeLAPACK.getInstance();
  private final double[] matrix = new Random(1).doubles(N * N).toArray();
  private final double[] vector = new Random(2).doubles(N).toArray();

  @Override
  public Object step(int step) {
    lapack.dgesv(N, 1, matrix.clone(), N, new int[N], vector, N, new intW(0));
    return blas.dnrm2(N, vector, 1);
  }
}
