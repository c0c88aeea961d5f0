package mpi;

import io.dogear.image.Probe;

/** Stops that a program may refer to. A heap can name a class in mpi, but not {@link Probe}. */
public final class ProbeApi {
  private ProbeApi() {}

  public static int stopInt(int value) {
    return Probe.stopInt(value);
  }

  public static long stopLong(long value) {
    return Probe.stopLong(value);
  }
}
