package io.dogear.benchmarks.messaging;

import static java.util.Objects.requireNonNull;

import io.dogear.datatype.TypeMap;
import java.lang.foreign.Arena;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.Scanner;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import org.jspecify.annotations.Nullable;

/** A case made ready to run on this rank: its type, its buffers and its calls. */
final class Workload {
  private static final int WINDOW = 64;
  private static final int QUEUE = 10_000;
  private static final int ROW = 1000;

  private final Intracomm world = MPI.COMM_WORLD;
  private final int rank = world.getRank();
  private final int size = world.getSize();
  private final Case spec;
  private final int count;
  private final Datatype type;
  private final Object out;
  private final Object in;
  private final @Nullable WindowWorkload window;

  Workload(Case spec) {
    this.spec = spec;
    this.count = spec.count();
    this.type = spec.buffer() == Case.Buffer.OBJECTS ? MPI.OBJECT : parse(new Scanner(spec.type()));
    type.commit();
    long reach = type.typeMap().trueExtent() + count * type.typeMap().extent();
    int bytes = Math.toIntExact(reach * (spec.operation() == Case.Operation.ROUNDTRIP ? 1 : size));
    this.out = allocate(bytes);
    this.in = allocate(bytes);
    this.window =
        spec.operation().isOneSided()
            ? new WindowWorkload(
                count, type, (ByteBuffer) out, (ByteBuffer) in, MPI.newByteBuffer(bytes))
            : null;
  }

  private static Datatype parse(Scanner words) {
    return switch (words.next()) {
      case "byte" -> MPI.BYTE;
      case "int" -> MPI.INT;
      case "float" -> MPI.FLOAT;
      case "double" -> MPI.DOUBLE;
      case "contiguous" -> Datatype.createContiguous(words.nextInt(), parse(words));
      case "vector" ->
          Datatype.createVector(words.nextInt(), words.nextInt(), words.nextInt(), parse(words));
      case "resized" -> {
        int extentBytes = words.nextInt();
        Datatype old = parse(words);
        yield Datatype.of(TypeMap.resized(old.typeMap(), 0, extentBytes));
      }
      case "indexed" -> {
        int[] lengths = new int[words.nextInt()];
        int[] at = new int[lengths.length];
        for (int i = 0; i < at.length; i++) {
          lengths[i] = words.nextInt();
          at[i] = words.nextInt();
        }
        yield Datatype.createIndexed(lengths, at, parse(words));
      }
      case "struct" -> {
        int[] at = new int[words.nextInt()];
        int[] ones = new int[at.length];
        Datatype[] fields = new Datatype[at.length];
        for (int i = 0; i < at.length; i++) {
          ones[i] = 1;
          at[i] = words.nextInt();
          fields[i] = parse(words);
        }
        yield Datatype.createStruct(ones, at, fields);
      }
      default -> throw new IllegalArgumentException("not a type");
    };
  }

  private Object allocate(int bytes) {
    int doubles = bytes / Double.BYTES + 1;
    return switch (spec.buffer()) {
      case ARRAY, MPIJAVA ->
          switch (spec.type().substring(spec.type().lastIndexOf(' ') + 1)) {
            case "byte" -> new byte[bytes];
            case "int" -> new int[2 * doubles];
            case "float" -> new float[2 * doubles];
            default -> new double[doubles];
          };
      case NESTED -> new double[doubles / ROW + 1][ROW];
      case HEAP -> DoubleBuffer.allocate(doubles);
      case DIRECT -> MPI.newByteBuffer(bytes);
      case SEGMENT -> Arena.ofAuto().allocate(bytes, Double.BYTES);
      case OBJECTS -> new SplittableRandom(1).doubles(count).boxed().toArray();
    };
  }

  Runnable calls() {
    int[] counts = IntStream.range(0, size).map(_ -> count).toArray();
    int[] at = IntStream.range(0, size).map(peer -> peer * count).toArray();
    return switch (spec.operation()) {
      case ROUNDTRIP -> spec.buffer() == Case.Buffer.MPIJAVA ? this::mpiJavaTrip : this::roundTrip;
      case WINDOW -> window();
      case PENDING -> pending();
      case UNEXPECTED -> this::unexpected;
      case RING ->
          () ->
              world.sendRecv(
                  out,
                  count,
                  type,
                  (rank + 1) % size,
                  0,
                  in,
                  count,
                  type,
                  (rank + size - 1) % size,
                  0);
      case BARRIER -> world::barrier;
      case BCAST -> () -> world.bcast(out, count, type, 0);
      case GATHER -> () -> world.gather(out, count, type, in, count, type, 0);
      case SCATTER -> () -> world.scatter(out, count, type, in, count, type, 0);
      case ALLGATHER -> () -> world.allGather(out, count, type, in, count, type);
      case ALLTOALL -> () -> world.allToAll(out, count, type, in, count, type);
      case REDUCE -> () -> world.reduce(out, in, count, type, MPI.SUM, 0);
      case ALLREDUCE -> () -> world.allReduce(out, in, count, type, MPI.SUM);
      case REDUCESCATTER -> () -> world.reduceScatterBlock(out, in, count, type, MPI.SUM);
      case SCAN -> () -> world.scan(out, in, count, type, MPI.SUM);
      case EXSCAN -> () -> world.exScan(out, in, count, type, MPI.SUM);
      case GATHERV -> () -> world.gatherv(out, count, type, in, counts, at, type, 0);
      case SCATTERV -> () -> world.scatterv(out, counts, at, type, in, count, type, 0);
      case ALLGATHERV -> () -> world.allGatherv(out, count, type, in, counts, at, type);
      case ALLTOALLV -> () -> world.allToAllv(out, counts, at, type, in, counts, at, type);
      case IBCAST -> () -> world.iBcast(out, count, type, 0).waitFor();
      case IALLREDUCE -> () -> world.iAllReduce(out, in, count, type, MPI.SUM).waitFor();
      case FENCE_PUT -> oneSided().fenced(oneSided()::put);
      case FENCE_GET -> oneSided().fenced(oneSided()::get);
      case FENCE_ACCUMULATE -> oneSided().fenced(oneSided()::accumulate);
      case FENCE_FETCH -> oneSided().fenced(oneSided()::fetchAndOp);
      case LOCK_PUT -> oneSided().locked(oneSided()::put);
      case LOCK_GET -> oneSided().locked(oneSided()::get);
      case LOCK_ACCUMULATE -> oneSided().locked(oneSided()::accumulate);
      case LOCK_FETCH -> oneSided().locked(oneSided()::fetchAndOp);
    };
  }

  private WindowWorkload oneSided() {
    return requireNonNull(window);
  }

  /** With all ranks: frees what the case has made. */
  void free() {
    if (window != null) {
      window.free();
    }
  }

  private void roundTrip() {
    if (rank == 0) {
      world.send(out, count, type, 1, 0);
      world.recv(in, count, type, 1, 0);
    } else {
      world.recv(in, count, type, 0, 0);
      world.send(out, count, type, 0, 0);
    }
  }

  private void mpiJavaTrip() {
    if (rank == 0) {
      world.Send(out, 0, count, type, 1, 0);
      world.Recv(in, 0, count, type, 1, 0);
    } else {
      world.Recv(in, 0, count, type, 0, 0);
      world.Send(out, 0, count, type, 0, 0);
    }
  }

  private Buffer[] cells(int howMany) {
    DoubleBuffer all = MPI.newDoubleBuffer(howMany);
    Buffer[] cells = new Buffer[howMany];
    Arrays.setAll(cells, i -> all.slice(i, 1));
    return cells;
  }

  private Runnable window() {
    Buffer[] cells = cells(WINDOW);
    Request[] requests = new Request[WINDOW];
    return () -> {
      for (int tag = 0; tag < WINDOW; tag++) {
        requests[tag] =
            rank == 0
                ? world.iSend(cells[tag], 1, type, 1, tag)
                : world.iRecv(cells[tag], 1, type, 0, tag);
      }
      Request.waitAll(requests);
      world.barrier();
    };
  }

  private Runnable pending() {
    Buffer[] cells = cells(QUEUE);
    Request[] requests = new Request[rank == 1 ? QUEUE : 0];
    return () -> {
      for (int tag = 0; tag < requests.length; tag++) {
        requests[tag] = world.iRecv(cells[tag], 1, type, 0, tag);
      }
      world.barrier();
      sendQueue();
      Request.waitAll(requests);
    };
  }

  private void unexpected() {
    sendQueue();
    world.barrier();
    for (int tag = 0; rank == 1 && tag < QUEUE; tag++) {
      world.recv(in, 1, type, 0, tag);
    }
  }

  private void sendQueue() {
    for (int tag = 0; rank == 0 && tag < QUEUE; tag++) {
      world.send(out, 1, type, 1, tag);
    }
  }
}
