package io.dogear.messaging.collective;

/**
 * The collectives. Their v, w and block forms differ only in how their {@link BlockArguments} are
 * set.
 */
public enum CollectiveKind {
  BARRIER(1),
  BROADCAST(2),
  GATHER(3),
  GATHERV(4),
  SCATTER(5),
  SCATTERV(6),
  ALLGATHER(7),
  ALLGATHERV(8),
  ALLTOALL(9),
  ALLTOALLV(10),
  REDUCE(11),
  ALLREDUCE(12),
  REDUCE_SCATTER(13),
  SCAN(14),
  EXSCAN(15),
  NEIGHBOR_ALLGATHER(16),
  NEIGHBOR_ALLTOALL(17);

  /** What stands for this kind in a {@link CallSignature}. */
  final int code;

  CollectiveKind(int code) {
    this.code = code;
  }

  boolean reduces() {
    return switch (this) {
      case REDUCE, ALLREDUCE, REDUCE_SCATTER, SCAN, EXSCAN -> true;
      default -> false;
    };
  }

  boolean hasRoot() {
    return switch (this) {
      case BROADCAST, GATHER, GATHERV, SCATTER, SCATTERV, REDUCE -> true;
      default -> false;
    };
  }
}
