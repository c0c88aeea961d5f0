package io.dogear.itests.cluster;

import io.dogear.ckpt.declared.Block;
import io.dogear.ckpt.declared.DeclaredState;
import io.dogear.ckpt.declared.GlobalArray;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;

/**
 * Ranks share a large array. In each round they change a slice of it by a digest of all that went
 * before, and rank 0 prints the digest and appends it to the file {@code digests}. The result does
 * not depend on the number of ranks, and the last line depends on every element.
 *
 * <p>The arguments are the rounds, the array's size in KiB, and "declared" or "image". The ranks
 * mark time before a round while there is a file {@code hold-ROUND}, and take 50 ms over each round
 * while there is a file {@code slow}.
 */
public final class Accumulator {
  private static final int SLICES = 64;
  private static final int SLICE_ELEMENTS = 4096;

  private Accumulator() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rounds = Integer.parseInt(args[0]);
    long total = Long.parseLong(args[1]) * 1024 / Long.BYTES;
    long first = total * world.getRank() / world.getSize();
    long[] cells = new long[(int) (total * (world.getRank() + 1) / world.getSize() - first)];
    Arrays.setAll(cells, i -> mix(1, first + i));
    // The round, and the digest.
    long[] progress = new long[2];
    DeclaredState state = args[2].equals("declared") ? DeclaredState.open() : null;
    if (state != null) {
      progress = state.shared("progress", long[].class, progress).get();
      state.array(
          GlobalArray.of("cells", long.class, total),
          Block.at(first).sized(cells.length).in(() -> cells));
    }
    while (progress[0] < rounds) {
      if (state != null) {
        state.point();
      }
      int[] held = {world.getRank() == 0 && new File("hold-" + progress[0]).exists() ? 1 : 0};
      if (held[0] == 1 || (world.getRank() == 0 && new File("slow").exists())) {
        Thread.sleep(50);
      }
      world.bcast(held, 1, MPI.INT, 0);
      if (held[0] == 0) {
        progress[1] = sum(change(cells, first, progress[0], progress[1]));
        record(progress[0]++ + " " + progress[1]);
      }
    }
    record("all " + sum(Arrays.stream(cells).sum()));
    MPI.Finalize();
  }

  private static long change(long[] cells, long first, long round, long digest) {
    long sum = 0;
    for (int i = 0; i < cells.length; i++) {
      if ((first + i) / SLICE_ELEMENTS % SLICES == round % SLICES) {
        cells[i] = mix(cells[i], digest);
        sum += cells[i];
      }
    }
    return sum;
  }

  private static long sum(long own) {
    long[] sum = {own};
    MPI.COMM_WORLD.allReduce(sum, 1, MPI.LONG, MPI.SUM);
    return sum[0];
  }

  private static void record(String line) throws IOException {
    if (MPI.COMM_WORLD.getRank() == 0) {
      Files.writeString(
          Path.of("digests"), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      System.out.println(line);
    }
  }

  private static long mix(long value, long salt) {
    long mixed = (value + salt) * 0x9e3779b97f4a7c15L;
    return mixed ^ (mixed >>> 29);
  }

  /** What rank 0 prints, worked out with no MPI. */
  public static String expected(int rounds, int kibibytes) {
    long[] cells = new long[kibibytes * 1024 / Long.BYTES];
    Arrays.setAll(cells, i -> mix(1, i));
    StringBuilder text = new StringBuilder();
    long digest = 0;
    for (int round = 0; round < rounds; round++) {
      digest = change(cells, 0, round, digest);
      text.append(round).append(' ').append(digest).append('\n');
    }
    return text + "all " + Arrays.stream(cells).sum() + "\n";
  }
}
