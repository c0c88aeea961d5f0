package io.dogear.itests.mpiio;

import io.dogear.ckpt.declared.DeclaredState;
import io.dogear.ckpt.declared.Variable;
import java.util.List;
import mpi.File;
import mpi.MPI;

/**
 * A declared job that opens its file in the first step that it runs, and appends one byte in each
 * step. With the argument {@code empties}, it empties the file that it has opened. With {@code
 * seeks}, each step first sets its pointer.
 */
public final class LateOpener {
  static final String FILE = "late.dat";

  private LateOpener() {}

  public static void main(String[] args) {
    MPI.Init(args);
    DeclaredState state = DeclaredState.open();
    Variable<Integer> step = state.shared("step", Integer.class, 0);
    File file = null;
    for (; step.get() < 4; step.set(step.get() + 1)) {
      int now = step.get();
      if (now == 2) {
        state.checkpoint("half");
      } else {
        state.point();
      }
      if (file == null) {
        file = new File(MPI.COMM_WORLD, FILE, MPI.MODE_CREATE | MPI.MODE_WRONLY);
        if (List.of(args).contains("empties")) {
          file.setSize(0);
        }
        file.setView(0, MPI.BYTE, MPI.BYTE, "external32");
      }
      if (List.of(args).contains("seeks")) {
        file.seek(now, MPI.SEEK_SET);
      }
      file.write(new byte[] {(byte) ('0' + now)}, 1, MPI.BYTE);
    }
    file.close();
    MPI.Finalize();
  }
}
