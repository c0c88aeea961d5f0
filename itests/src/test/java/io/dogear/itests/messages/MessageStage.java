package io.dogear.itests.messages;

import java.util.Arrays;
import java.util.Objects;
import mpi.Intracomm;
import mpi.MPI;
import org.crac.Core;

/** What the scenarios share: a way to put a checkpoint, and perhaps a kill, at an exact place. */
final class MessageStage {
  static final Intracomm WORLD = MPI.COMM_WORLD;

  final int rank = WORLD.getRank();
  private final Intracomm cues = WORLD.dup();
  private final boolean kill;
  private int checkpoints;

  MessageStage(boolean kill) {
    this.kill = kill;
  }

  /** Checkpoints once every rank is here, before any goes on. */
  void checkpoint() throws Exception {
    cues.barrier();
    if (rank == 0) {
      checkpointAlone();
    }
    cues.barrier();
  }

  /** Checkpoints with the other ranks wherever they are. */
  void checkpointAlone() throws Exception {
    long pid = ProcessHandle.current().pid();
    Core.checkpointRestore();
    if (kill && ProcessHandle.current().pid() == pid) {
      new ProcessBuilder("sh", "-c", "kill -9 " + pid).start().waitFor();
      throw new AssertionError("still alive");
    }
    checkpoints++;
  }

  /** Ends a scenario, and gives the number of checkpoints that it took. */
  int curtain() {
    int[] total = {checkpoints};
    checkpoints = 0;
    cues.allReduce(total, 1, MPI.INT, MPI.SUM);
    expect(WORLD.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG) == null, true);
    cues.barrier();
    return total[0];
  }

  static int[] filled(int length, int value) {
    int[] array = new int[length];
    Arrays.fill(array, value);
    return array;
  }

  static void expect(Object actual, Object expected) {
    if (!Objects.deepEquals(actual, expected)) {
      String both = Arrays.deepToString(new Object[] {actual, expected});
      throw new AssertionError(
          "got and expected: " + both.substring(0, Math.min(2000, both.length())));
    }
  }
}
