package io.dogear.itests.mpiio;

import io.dogear.ckpt.declared.DeclaredState;
import io.dogear.ckpt.declared.Variable;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.split.Split;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;

/**
 * A declared job whose set-up empties two files and writes a header. Each step appends a frame to
 * one file through the ranks' own pointers, updates the header, and logs itself in the other file
 * through the shared pointer. With the argument {@code seeks}, each step first sets its own
 * pointer.
 */
public final class DeclaredFrames {
  static final int STEPS = 6;
  static final int FRAME = 5;

  private DeclaredFrames() {}

  public static void main(String[] args) {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    int ranks = MPI.COMM_WORLD.getSize();
    Split split = Split.even(FRAME, ranks);
    int first = (int) split.start(rank);
    int count = (int) split.count(rank);
    File header = create("frames.dat");
    header.setView(0, MPI.INT, MPI.INT, "external32");
    header.writeAtAll(0, new int[] {0}, rank == 0 ? 1 : 0, MPI.INT);
    File frames = new File(MPI.COMM_WORLD, "frames.dat", MPI.MODE_WRONLY);
    TypeMap share = TypeMap.contiguous(count, TypeMap.of(Primitive.INT));
    frames.setView(
        4 + 4L * first, MPI.INT, Datatype.of(TypeMap.resized(share, 0, 4 * FRAME)), "external32");
    File log = create("log.dat");

    DeclaredState state = DeclaredState.open();
    Variable<Integer> step = state.shared("step", Integer.class, 0);
    for (; step.get() < STEPS; step.set(step.get() + 1)) {
      int now = step.get();
      if (now == STEPS / 2) {
        state.checkpoint("half");
      } else {
        state.point();
      }
      if (args.length > 0) {
        frames.seek((long) now * count, MPI.SEEK_SET);
      }
      int[] values = IntStream.range(first, first + count).map(i -> FRAME * now + i).toArray();
      frames.writeAll(values, count, MPI.INT);
      if (rank == ranks - 1) {
        header.writeAt(0, new int[] {now + 1}, 1, MPI.INT);
        log.writeShared(new byte[] {(byte) ('0' + now)}, 1, MPI.BYTE);
      }
    }
    log.close();
    frames.close();
    header.close();
    MPI.Finalize();
  }

  private static File create(String name) {
    File file = new File(MPI.COMM_WORLD, name, MPI.MODE_CREATE | MPI.MODE_WRONLY);
    file.setSize(0);
    return file;
  }
}
