package io.dogear.messaging.collective;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.messaging.comm.ContextHash;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.reduce.BuiltinOperator;
import io.dogear.messaging.reduce.ReduceOperator;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** One collective with seeded arguments, checked against what the standard says it yields. */
final class CollectiveTrial {
  private static final int[][] NONE = {};
  private static final List<BufferLayout> LAYOUTS = List.of(BufferLayout.values());

  private final SimulatedJob job;
  private final CollectiveKind kind;
  private final BufferLayout common;
  private final ReduceOperator op;
  private final boolean inter;
  private final boolean varying;
  private final boolean inPlace;
  private final int root;
  private final int unit;
  private final int salt;

  CollectiveTrial(SimulatedJob job, CollectiveKind kind, int maxItems) {
    this.job = job;
    this.kind = kind;
    Random random = job.random;
    common = LAYOUTS.get(random.nextInt(LAYOUTS.size()));
    boolean user = common == BufferLayout.OBJECTS || random.nextInt(3) == 0;
    boolean reduces = kind.name().contains("REDUCE") || kind.name().contains("SCAN");
    op = !reduces ? null : user ? new Composition(common) : BuiltinOperator.SUM;
    inter = job.comms[0].isInter();
    varying = kind.name().endsWith("V");
    inPlace = !inter && kind != CollectiveKind.BROADCAST && random.nextBoolean();
    root = random.nextInt(job.size);
    unit = 3 * random.nextInt(1 + random.nextInt(maxItems + 1));
    salt = random.nextInt();
  }

  void run() {
    int[][][] expected = new int[job.size][][];
    Side[] sends = new Side[job.size];
    Side[] receives = new Side[job.size];
    Arrays.setAll(expected, this::received);
    SimulatedJob.assertSucceeded(
        job.collective(
            kind,
            this::rootArgument,
            op,
            (rank, call) -> bind(rank, call, expected[rank], sends, receives)));
    for (int rank = 0; rank < job.size; rank++) {
      if (receives[rank] != null) {
        int[][] after = expected[rank];
        if (inPlace && op != null) {
          // Whatever the result does not cover is still the input.
          int[] vector = sent(rank)[0];
          for (int[] result : after) {
            System.arraycopy(result, 0, vector, 0, result.length);
          }
          after = new int[][] {vector};
        }
        assertThat(receives[rank].buffer)
            .as("rank %d", rank)
            .isEqualTo(receives[rank].holding(after));
      }
      if (sends[rank] != null) {
        assertThat(sends[rank].buffer)
            .as("sent by %d", rank)
            .isEqualTo(sends[rank].holding(sent(rank)));
      }
    }
  }

  private void bind(int rank, Collective call, int[][] due, Side[] sends, Side[] receives) {
    int[][] out = sent(rank);
    boolean scatters = kind == CollectiveKind.SCATTER || kind == CollectiveKind.SCATTERV;
    boolean manyOut = scatters || kind == CollectiveKind.ALLTOALLV;
    if (inPlace && scatters && rank == root) {
      call.receive().inPlace();
    } else if (inPlace && !scatters && due.length > 0) {
      int[][] initial = out;
      if (op == null && kind != CollectiveKind.ALLTOALL && kind != CollectiveKind.ALLTOALLV) {
        initial = new int[due.length][];
        initial[job.comms[rank].rank()] = out[0];
      }
      receives[rank] = new Side(layout(), lengths(op == null ? due : out), varying, initial);
      call.send().inPlace();
      out = NONE;
    } else if (due.length > 0) {
      receives[rank] = new Side(layout(), lengths(due), varying && !scatters, NONE);
    }
    if (out.length > 0) {
      sends[rank] = new Side(layout(), lengths(out), varying && manyOut, out);
      sends[rank].bind(kind == CollectiveKind.BROADCAST ? call.receive() : call.send());
    }
    if (kind == CollectiveKind.REDUCE_SCATTER) {
      receives[rank].bindCounts(call.receive(), shares(rank));
    } else if (receives[rank] != null) {
      receives[rank].bind(call.receive());
    }
  }

  /** Only reductions and objects need one type everywhere. */
  private BufferLayout layout() {
    return op != null || common == BufferLayout.OBJECTS
        ? common
        : LAYOUTS.get(job.random.nextInt(3));
  }

  private static int[] lengths(int[][] blocks) {
    return Arrays.stream(blocks).mapToInt(block -> block.length).toArray();
  }

  private int[] peers(int rank) {
    return job.comms[rank].peers().members();
  }

  private int rootArgument(int rank) {
    if (!kind.hasRoot()) {
      return 0;
    } else if (facesRoot(rank)) {
      return job.comms[rank].peers().rankOf(root);
    }
    return rank == root ? RankGroup.ROOT : RankGroup.PROC_NULL;
  }

  private boolean facesRoot(int rank) {
    return job.comms[rank].peers().rankOf(root) != RankGroup.UNDEFINED;
  }

  /** The block that goes from one world rank to another, or to everyone if that is 0. */
  private int[] block(int from, int to) {
    int length = varying ? unit * Math.floorMod(from + to + salt, 3) : unit;
    return values(from, to, kind == CollectiveKind.REDUCE_SCATTER ? unit * job.size : length);
  }

  private int[] values(int from, int to, int length) {
    return IntStream.range(0, length)
        .map(i -> (int) ContextHash.mix(salt, new int[] {from, to, i}))
        .toArray();
  }

  /** How a reduce-scatter's vector is shared out in this rank's group: unevenly, some empty. */
  private int[] shares(int rank) {
    int[] shares = new int[job.comms[rank].size()];
    for (int i = 0; i < job.size; i++) {
      shares[Math.floorMod(ContextHash.mix(salt, i), shares.length)] += unit;
    }
    return shares;
  }

  private int[][] sent(int rank) {
    int[][] one = {block(rank, 0)};
    int[][] each = Arrays.stream(peers(rank)).mapToObj(to -> block(rank, to)).toArray(int[][]::new);
    return switch (kind) {
      case BARRIER -> NONE;
      case BROADCAST -> rank == root ? one : NONE;
      case GATHER, GATHERV, REDUCE -> facesRoot(rank) ? one : NONE;
      case SCATTER, SCATTERV -> rank == root ? each : NONE;
      case ALLTOALL, ALLTOALLV -> each;
      default -> one;
    };
  }

  private int[][] received(int rank) {
    int[] peers = peers(rank);
    int local = job.comms[rank].rank();
    int[][] all = Arrays.stream(peers).mapToObj(from -> block(from, 0)).toArray(int[][]::new);
    return switch (kind) {
      case BROADCAST -> facesRoot(rank) && rank != root ? new int[][] {block(root, 0)} : NONE;
      case GATHER, GATHERV -> rank == root ? all : NONE;
      case SCATTER, SCATTERV -> facesRoot(rank) ? new int[][] {block(root, rank)} : NONE;
      case ALLGATHER, ALLGATHERV -> all;
      case ALLTOALL, ALLTOALLV ->
          Arrays.stream(peers).mapToObj(from -> block(from, rank)).toArray(int[][]::new);
      case REDUCE -> rank == root ? reduced(all, all.length) : NONE;
      case ALLREDUCE -> reduced(all, all.length);
      case SCAN -> reduced(all, local + 1);
      case EXSCAN -> local == 0 ? NONE : reduced(all, local);
      case REDUCE_SCATTER -> {
        int from = Arrays.stream(shares(rank), 0, local).sum();
        int[] whole = reduced(all, all.length)[0];
        yield new int[][] {Arrays.copyOfRange(whole, from, from + shares(rank)[local])};
      }
      default -> NONE;
    };
  }

  private int[][] reduced(int[][] vectors, int count) {
    int[] result = vectors[0].clone();
    for (int v = 1; v < count; v++) {
      int[] next = vectors[v];
      Arrays.setAll(
          result,
          i ->
              op == BuiltinOperator.SUM
                  ? result[i] + next[i]
                  : Composition.compose(result[i], next[i]));
    }
    return new int[][] {result};
  }
}
