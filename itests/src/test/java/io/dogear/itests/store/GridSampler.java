package io.dogear.itests.store;

import java.util.Arrays;
import mpi.CartComm;

/** Prints the grid of 72 ranks, and goes on as {@link DeclaredSampler}. */
public final class GridSampler {
  private GridSampler() {}

  public static void main(String[] args) {
    int[] dims = {0, 0};
    CartComm.createDims(72, dims);
    System.out.println("grid " + Arrays.toString(dims));
    DeclaredSampler.main(args);
  }
}
