package io.dogear.ckpt.cut;

import io.dogear.messaging.collective.CollectiveKind;
import java.util.Arrays;
import java.util.List;

/** What the collectives give, worked out one element at a time. The reduction is a sum. */
final class CollectiveModel {
  static final List<CollectiveKind> KINDS =
      List.of(
          CollectiveKind.BARRIER,
          CollectiveKind.BROADCAST,
          CollectiveKind.GATHER,
          CollectiveKind.SCATTER,
          CollectiveKind.ALLGATHER,
          CollectiveKind.ALLTOALL,
          CollectiveKind.REDUCE,
          CollectiveKind.ALLREDUCE,
          CollectiveKind.REDUCE_SCATTER,
          CollectiveKind.SCAN);

  private CollectiveModel() {}

  static boolean reduces(CollectiveKind kind) {
    return switch (kind) {
      case REDUCE, ALLREDUCE, REDUCE_SCATTER, SCAN -> true;
      default -> false;
    };
  }

  static int input(SimulatedProgram.Meeting meeting, int rank, int index) {
    return (meeting.id() * 31 + rank) * (rank + 1009) + index * (rank + 1);
  }

  /** A rank's receive buffer afterwards, with room for a block from every rank. */
  static int[] output(SimulatedProgram.Meeting meeting, int rank, int ranks) {
    int n = meeting.ints();
    int root = meeting.root();
    int[] out = new int[n * ranks];
    Arrays.fill(out, SimulatedLayout.GAP);
    int length =
        switch (meeting.kind()) {
          case BARRIER -> 0;
          case GATHER -> rank == root ? out.length : 0;
          case REDUCE -> rank == root ? n : 0;
          case ALLGATHER, ALLTOALL -> out.length;
          default -> n;
        };
    for (int i = 0; i < length; i++) {
      out[i] =
          switch (meeting.kind()) {
            case BROADCAST -> input(meeting, root, i);
            case SCATTER -> input(meeting, root, rank * n + i);
            case GATHER, ALLGATHER -> input(meeting, i / n, i % n);
            case ALLTOALL -> input(meeting, i / n, rank * n + i % n);
            case REDUCE_SCATTER -> sum(meeting, ranks, rank * n + i);
            case SCAN -> sum(meeting, rank + 1, i);
            default -> sum(meeting, ranks, i);
          };
    }
    return out;
  }

  private static int sum(SimulatedProgram.Meeting meeting, int ranks, int index) {
    int sum = 0;
    for (int rank = 0; rank < ranks; rank++) {
      sum += input(meeting, rank, index);
    }
    return sum;
  }
}
