package io.dogear.itests.api;

import static io.dogear.itests.api.Expect.equal;

import io.dogear.datatype.jdk.LibraryCopy;
import java.util.Arrays;
import java.util.Random;
import mpi.Datatype;
import mpi.MPI;
import org.crac.Core;

/** On two ranks: long messages, before and after the C library takes over their copies. */
public final class LongMessages {
  private static final int ROUNDS_ONCE_LINKED = 20;

  private LongMessages() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Random random = new Random(1);
    exchangeUntilLongLinked(random);
    Core.checkpointRestore();
    MPI.Finalize();
  }

  private static void exchangeUntilLongLinked(Random random) {
    int[] linkedRounds = {0};
    while (linkedRounds[0] < ROUNDS_ONCE_LINKED) {
      exchange(random);
      linkedRounds[0] += LibraryCopy.isLinked() ? 1 : 0;
      MPI.COMM_WORLD.allReduce(linkedRounds, 1, MPI.INT, MPI.MIN);
    }
  }

  private static void exchange(Random random) {
    int count = random.nextInt(1000, 100_000);
    int stride = random.nextInt(1, 4);
    int rank = MPI.COMM_WORLD.getRank();
    long seed = random.nextLong();
    long[] out = new Random(seed + rank).longs((long) count * stride).toArray();
    long[] theirs = new Random(seed + 1 - rank).longs((long) count * stride).toArray();
    long[] expected = new long[count];
    Arrays.setAll(expected, i -> theirs[i * stride]);

    Datatype type = Datatype.createVector(count, 1, stride, MPI.LONG);
    type.commit();
    long[] in = new long[count];
    MPI.COMM_WORLD.sendRecv(out, 1, type, 1 - rank, 0, in, count, MPI.LONG, 1 - rank, 0);
    type.free();
    equal(Arrays.mismatch(in, expected), -1);
  }
}
