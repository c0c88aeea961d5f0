package io.dogear.itests.api;

import static io.dogear.itests.api.Expect.equal;
import static io.dogear.itests.api.Expect.error;
import static io.dogear.itests.api.Expect.ints;
import static io.dogear.itests.api.Expect.range;
import static io.dogear.itests.api.Expect.that;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import mpi.CartComm;
import mpi.CartParms;
import mpi.Comm;
import mpi.Count;
import mpi.Datatype;
import mpi.DistGraphNeighbors;
import mpi.DoubleComplex;
import mpi.DoubleInt;
import mpi.GraphComm;
import mpi.GraphParms;
import mpi.Group;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.ShiftParms;
import mpi.Status;
import mpi.Struct;
import mpi.UserFunction;

/**
 * Checks Open MPI's dialect on three ranks. Handles are used after later calls, so that a
 * checkpoint in any call has some to restore.
 */
public final class OpenMpiTour {
  private static final Intracomm WORLD = MPI.COMM_WORLD;
  private static final Datatype INT = MPI.INT;

  private final int me = WORLD.getRank();
  private final int next = (me + 1) % 3;
  private final int previous = (me + 2) % 3;

  private OpenMpiTour() {}

  public static void main(String[] args) {
    that(!MPI.isInitialized());
    error(MPI.ERR_OTHER, "not initialized", WORLD::barrier);
    equal(MPI.Init(args), new String[] {"one", "two words"});
    equal(args.length, 2);
    equal(MPI.queryThread(), MPI.THREAD_SINGLE);
    equal(WORLD.getErrhandler(), MPI.ERRORS_ARE_FATAL);
    WORLD.setErrhandler(MPI.ERRORS_RETURN);
    int key = Datatype.createKeyval();
    MPI.LONG.setAttr(key, "kept");
    double start = MPI.wtime();

    OpenMpiTour tour = new OpenMpiTour();
    tour.sendModes();
    tour.waitsAndTests();
    tour.persistentAndCancelled();
    tour.probes();
    tour.datatypes();
    tour.structs();
    tour.collectives();
    tour.repeatedRequests();
    tour.operators();
    tour.communicators();
    tour.intercommunicators();
    tour.topologies();
    tour.errors();

    equal(MPI.LONG.getAttr(key), "kept");
    that(MPI.wtime() > start && MPI.isThreadMain());
    equal(MPI.INFO_ENV.get("command"), OpenMpiTour.class.getName());
    MPI.Finalize();
    that(MPI.isInitialized() && MPI.isFinalized());
    error(MPI.ERR_OTHER, "finalized", WORLD::barrier);
    System.out.println("rank " + tour.me + " passed");
  }

  private void sendModes() {
    IntBuffer in = MPI.newIntBuffer(3);
    Request[] receives = new Request[3];
    for (int i = 0; i < 3; i++) {
      receives[i] = WORLD.iRecv(MPI.slice(in, i), 1, INT, previous, i);
    }
    WORLD.barrier();
    WORLD.send(new int[] {me}, 1, INT, next, 0);
    WORLD.sSend(new int[] {me + 10}, 1, INT, next, 1);
    WORLD.rSend(new int[] {me + 20}, 1, INT, next, 2);
    equal(Request.waitAllStatus(receives)[2].getTag(), 2);
    ints(new int[] {in.get(0), in.get(1), in.get(2)}, previous, previous + 10, previous + 20);

    // Large enough to wait for its receive, so only a private copy lets all ranks send first.
    int[] large = new int[1 << 20];
    Arrays.fill(large, me);
    byte[] attached = new byte[16];
    MPI.attachBuffer(attached);
    WORLD.bSend(large, large.length, INT, next, 3);
    large[large.length - 1] = -1;
    WORLD.recv(large, large.length, INT, previous, 3);
    equal(large[large.length - 1], previous);
    equal(List.of(MPI.detachBuffer()), List.of(attached));
    Status back = WORLD.sendRecvReplace(large, large.length, INT, previous, 4, next, MPI.ANY_TAG);
    that(Arrays.stream(large).allMatch(value -> value == me));
    ints(new int[] {back.getSource(), back.getTag(), back.getCount(INT)}, next, 4, large.length);

    Status none = WORLD.sendRecv(null, 1, INT, MPI.PROC_NULL, 0, null, 1, INT, MPI.PROC_NULL, 0);
    ints(new int[] {none.getSource(), none.getCount(INT)}, MPI.PROC_NULL, 0);
  }

  private void waitsAndTests() {
    int[] in = new int[1];
    Request late = WORLD.iRecv(in, 1, INT, me, 1);
    Request synchronous = WORLD.isSend(new int[] {7}, 1, INT, me, 2);
    Request[] all = {null, MPI.REQUEST_NULL, late, synchronous};
    that(!late.test() && synchronous.testStatus() == null && !Request.testAll(all));
    equal(Request.testAny(all), MPI.UNDEFINED);
    equal(Request.testAnyStatus(all), null);
    ints(Request.testSome(all));
    WORLD.recv(in, 1, INT, me, 2);
    equal(Request.waitAny(all), 3);
    WORLD.send(new int[] {8}, 1, INT, me, 1);
    equal(Request.waitSomeStatus(all)[0].getIndex(), 2);
    that(in[0] == 8 && late.isNull() && Request.testAll(all));
    equal(Request.waitSome(all), null);
    equal(Request.testAnyStatus(all).getIndex(), MPI.UNDEFINED);

    Request nobody = WORLD.iRecv(in, 1, INT, MPI.PROC_NULL, 0);
    equal(nobody.getStatus().getSource(), MPI.PROC_NULL);
    that(!nobody.isNull());
    nobody.waitFor();
    equal(nobody.waitStatus().getSource(), MPI.ANY_SOURCE);
  }

  private void persistentAndCancelled() {
    int[] out = new int[1];
    int[] in = new int[1];
    Prequest[] pair = {
      WORLD.recvInit(in, 1, INT, previous, 0), WORLD.bSendInit(out, 1, INT, next, 0)
    };
    for (int round = 1; round <= 2; round++) {
      out[0] = 100 * round;
      Prequest.startAll(pair);
      out[0] = -1;
      error(MPI.ERR_REQUEST, "still active", pair[0]::start);
      Request.waitAll(pair);
      that(in[0] == 100 * round && !pair[0].isNull());
    }
    pair[0].free();
    error(MPI.ERR_REQUEST, "freed", pair[0]::start);

    Request[] unmatched = {
      WORLD.iRecv(in, 1, INT, previous, 8), WORLD.isSend(out, 1, INT, next, 9)
    };
    for (Request request : unmatched) {
      request.cancel();
      that(request.waitStatus().isCancelled());
    }
  }

  private void probes() {
    WORLD.send(new int[] {1, 2}, 2, INT, next, 5);
    WORLD.send(new int[] {3}, 1, INT, next, 5);
    equal(WORLD.probe(MPI.ANY_SOURCE, 5).getCount(INT), 2);
    Message message = new Message();
    Status probed = message.mProbe(previous, 5, WORLD);
    int[] in = new int[2];
    WORLD.recv(in, 2, INT, previous, 5);
    ints(in, 3, 0);
    equal(WORLD.iProbe(previous, 5), null);
    message.mRecv(in, probed.getCount(INT), INT);
    that(in[1] == 2 && message.isNull());
    message.imProbe(MPI.PROC_NULL, 0, WORLD);
    that(message.isNoProc());
    equal(message.imRecv(in, 1, INT).waitStatus().getSource(), MPI.PROC_NULL);
  }

  private void datatypes() {
    Datatype column = Datatype.createVector(3, 1, 4, INT);
    ints(new int[] {column.getSize(), column.getExtent(), MPI.INT2.getExtent()}, 3, 9, 8);
    Datatype shifted = Datatype.createHIndexed(new int[] {1, 1}, new int[] {8, 20}, INT);
    ints(new int[] {shifted.getLb(), shifted.getTrueExtent()}, 2, 4);
    ints(select(shifted, 1), 2, 5);
    ints(select(Datatype.createResized(column, 0, 4), 2), 0, 4, 8, 1, 5, 9);
    ints(select(Datatype.createIndexedBlock(2, new int[] {6, 1}, INT), 1), 6, 7, 1, 2);
    int[] sizes = {3, 4};
    ints(
        select(
            Datatype.createSubarray(sizes, new int[] {2, 1}, new int[] {1, 2}, MPI.ORDER_C, INT),
            1),
        6,
        10);
    int[] rules = {MPI.DISTRIBUTE_NONE, MPI.DISTRIBUTE_CYCLIC};
    int[] lengths = {MPI.DISTRIBUTE_DFLT_DARG, MPI.DISTRIBUTE_DFLT_DARG};
    ints(
        select(
            Datatype.createDarray(2, 1, sizes, rules, lengths, new int[] {1, 2}, MPI.ORDER_C, INT),
            1),
        1,
        3,
        5,
        7,
        9,
        11);

    Datatype copy = Datatype.of(column.typeMap());
    column.free();
    Status status = WORLD.sendRecv(range(0, 4), 4, INT, next, 0, new int[18], 2, copy, previous, 0);
    Count elements = status.getElementsX(copy);
    WORLD.barrier();
    that(status.getCount(copy) == MPI.UNDEFINED && elements.getCount() == 4);
    status.setElements(MPI.DOUBLE_INT, 3);
    equal(status.getCount(MPI.BYTE), 20);
    error(MPI.ERR_TYPE, "freed", () -> WORLD.send(sizes, 1, column, me, 0));
  }

  /** The elements that a type picks out of 0, 1, 2 and so on. */
  private static int[] select(Datatype type, int count) {
    byte[] packed = new byte[WORLD.packSize(count, type)];
    equal(WORLD.pack(range(0, 12), count, type, packed, 0), packed.length);
    int[] picked = new int[packed.length / Integer.BYTES];
    WORLD.unpack(packed, 0, picked, picked.length, INT);
    return picked;
  }

  private static final class Particle extends Struct {
    private final int kind = addByte();
    private final int position = setOffset(8).addDouble(2);
    private final int nearest = addStruct(MPI.doubleInt);

    @Override
    protected View newData() {
      return new View();
    }

    final class View extends Struct.Data {
      void set(int value) {
        putByte(kind, (byte) value);
        putDouble(position, 1, value / 2.0);
        DoubleInt.Data pair = getData(MPI.doubleInt, nearest);
        pair.putIndex(value);
      }

      String text() {
        DoubleInt.Data pair = getData(MPI.doubleInt, nearest);
        return getByte(kind) + " " + getDouble(position, 1) + " " + pair.getIndex();
      }
    }
  }

  private void structs() {
    Particle particle = new Particle();
    ints(new int[] {particle.getExtent(), particle.getType().getSize()}, 40, 29);
    ByteBuffer buffer = MPI.newByteBuffer(2 * particle.getExtent());
    Particle.View second = particle.getData(buffer, 1);
    second.set(me + 3);
    WORLD.bcast(buffer, 2, particle.getType(), 2);
    equal(second.text(), "5 2.5 5");
  }

  private void collectives() {
    int[] counts = {1, 0, 2};
    int[] places = {2, 0, 0};
    int[] all = new int[3];
    WORLD.gatherv(
        new int[] {me + 1, me + 2},
        counts[me],
        INT,
        me == 1 ? all : null,
        counts,
        places,
        me == 1 ? INT : null,
        1);
    WORLD.iBcast(all, 3, INT, 1).waitFor();
    ints(all, 3, 4, 1);
    WORLD.scatter(all, 1, INT, 0);
    equal(all[0], new int[] {3, 4, 1}[me]);
    WORLD.gather(all, 1, INT, 0);
    WORLD.allToAll(all.clone(), 1, INT, all, 1, INT);
    equal(all[0], new int[] {3, 4, 1}[me]);
    all[me] = 10 * me;
    int[] sum = {me + 1};
    int[] prefix = {me + 1};
    Request.waitAll(
        new Request[] {
          WORLD.iAllGather(all, 1, INT),
          WORLD.iAllReduce(sum, 1, INT, MPI.PROD),
          WORLD.iScan(prefix, 1, INT, MPI.SUM)
        });
    ints(all, 0, 10, 20);
    ints(new int[] {sum[0], prefix[0]}, 6, (me + 1) * (me + 2) / 2);
    WORLD.reduceScatterBlock(all, 1, INT, MPI.SUM);
    equal(all[0], 30 * me);
    char[] text = me == 0 ? "hi".toCharArray() : new char[9];
    WORLD.bcast(text, text.length, MPI.CHAR, 0);
    equal(new String(text).trim(), "hi");
    Datatype[] types = {INT, INT, INT};
    int[] ones = {1, 1, 1};
    WORLD.allToAllw(
        range(me, me + 3), ones, new int[] {8, 4, 0}, types, all, ones, new int[] {0, 4, 8}, types);
    ints(all, 2 - me, 3 - me, 4 - me);
  }

  /** Later collectives reuse what earlier ones leave behind, and must act as the first did. */
  private void repeatedRequests() {
    for (int round = 1; round <= 2; round++) {
      int[][] sums = new int[5][];
      Request[] requests = new Request[sums.length];
      for (int i = 0; i < sums.length; i++) {
        sums[i] = new int[] {me, round * i};
        requests[i] = WORLD.iAllReduce(sums[i], 2, INT, MPI.SUM);
      }
      Request.waitAll(requests);
      for (int i = 0; i < sums.length; i++) {
        ints(sums[i], 3, 3 * round * i);
      }
    }
    error(MPI.ERR_BUFFER, "too small", () -> WORLD.iAllReduce(new int[1], 2, INT, MPI.SUM));
  }

  /** Appends decimal digits, which does not commute. */
  private static final class Digits extends UserFunction {
    @Override
    public void call(Object in, Object inOut, int count, Datatype type) {
      int[] right = (int[]) inOut;
      equal(right.length, count);
      Arrays.setAll(right, i -> Integer.parseInt(((int[]) in)[i] + "" + right[i]));
    }
  }

  private void operators() {
    Op digits = new Op(new Digits(), false);
    int[] values = {me + 1, 9 - me};
    Request pending = WORLD.iAllReduce(values, 2, INT, digits);
    digits.free();
    pending.waitFor();
    ints(values, 123, 987);
    error(MPI.ERR_OP, "freed", () -> WORLD.allReduce(values, 2, INT, digits));
    error(MPI.ERR_OP, "", () -> WORLD.allReduce(new double[1], 1, MPI.DOUBLE, MPI.BXOR));

    ByteBuffer buffer = MPI.newByteBuffer(MPI.DOUBLE_INT.getExtent());
    DoubleInt.Data pair = MPI.doubleInt.getData(buffer);
    pair.putValue(me == 0 ? 1 : 2);
    pair.putIndex(me);
    WORLD.allReduce(buffer, 1, MPI.DOUBLE_INT, MPI.MAXLOC);
    that(pair.getValue() == 2 && pair.getIndex() == 1);

    double[] parts = {0, 1};
    DoubleComplex number = DoubleComplex.get(parts);
    WORLD.allReduce(parts, 1, MPI.DOUBLE_COMPLEX, MPI.PROD);
    that(number.getReal() == 0 && number.getImag() == -1);
    Comm.reduceLocal(new int[] {1, 1}, values, 2, INT, MPI.SUM);
    ints(values, 124, 988);
  }

  private void communicators() {
    int key = Comm.createKeyval();
    Info hints = new Info();
    hints.set("colour", "red");
    Intracomm copy = WORLD.dupWithInfo(hints);
    copy.setAttr(key, 42);
    copy.setName("copy");
    Intracomm second = copy.iDup();
    second.getRequest().waitFor();
    that(second.getAttr(key).equals(42) && second.getName().isEmpty());
    equal(second.getInfo().get("colour") + copy.getName() + hints.getKey(0), "redcopycolour");
    equal(Comm.compare(WORLD, second), MPI.CONGRUENT);
    equal(Comm.compare(WORLD, WORLD.split(0, -me)), MPI.SIMILAR);
    equal(WORLD.split(me == 0 ? MPI.UNDEFINED : 1, 0).isNull(), me == 0);
    copy.free();
    error(MPI.ERR_COMM, "freed", copy::barrier);
    error(MPI.ERR_RANK, "0 to 2", () -> second.send(null, 0, INT, 3, 0));

    Group all = WORLD.getGroup();
    Group ends = all.incl(new int[] {2, 0});
    Intracomm pair = WORLD.create(ends);
    equal(pair.isNull() ? MPI.UNDEFINED : pair.getRank(), ends.getRank());
    ints(Group.translateRanks(all, range(0, 3), ends), 1, MPI.UNDEFINED, 0);
    equal(Group.compare(Group.difference(ends, all), MPI.GROUP_EMPTY), MPI.IDENT);
  }

  private void intercommunicators() {
    Intracomm side = WORLD.split(me == 0 ? 0 : 1, 0);
    Intercomm inter = WORLD.createIntercomm(side, 0, me == 0 ? 1 : 0, 7);
    equal(inter.merge(me == 0).getRank(), previous);

    char[] name = new char[MPI.MAX_PORT_NAME];
    String port = me == 2 ? Intracomm.openPort() : "";
    port.getChars(0, port.length(), name, 0);
    WORLD.bcast(name, name.length, MPI.CHAR, 2);
    Intercomm joined = me == 0 ? side.connect(new String(name), 0) : side.accept(port, 1);
    int[] others = new int[1];
    joined.allReduce(new int[] {me + 5}, others, 1, INT, MPI.SUM);
    equal(others[0], me == 0 ? 13 : 5);
    equal(Comm.compare(inter, joined), MPI.CONGRUENT);
    joined.disconnect();
    if (me == 2) {
      Intracomm.closePort(port);
      error(MPI.ERR_PORT, "not a port", () -> Intracomm.closePort(port));
    }
    error(MPI.ERR_PORT, "not separate jobs", () -> WORLD.accept(port, 2));
  }

  private void topologies() {
    int[] dims = new int[2];
    CartComm.createDims(3, dims);
    CartComm grid = WORLD.createCart(dims, new boolean[] {true, false}, true);
    CartParms shape = grid.getTopo();
    ShiftParms shift = grid.shift(0, 1);
    int[] around = {-1, -1, -1, -1};
    grid.dup().neighborAllGather(new int[] {me}, 1, INT, around, 1, INT);
    ints(around, shift.getRankSource(), shift.getRankDest(), -1, -1);
    ints(
        new int[] {shift.getRankDest(), shape.getCoord(0), grid.getRank(new int[] {4, 0})},
        next,
        me,
        1);
    equal(grid.sub(new boolean[] {false, true}).getSize(), 1);

    GraphComm star = WORLD.createGraph(new int[] {2, 3, 4}, new int[] {1, 2, 0, 0}, false);
    GraphParms edges = star.getDims();
    GraphComm ring =
        WORLD.createDistGraph(
            new int[] {me},
            new int[] {1},
            new int[] {next},
            new int[] {me + 5},
            MPI.INFO_NULL,
            false);
    DistGraphNeighbors neighbours = ring.getDistGraphNeighbors();
    ring.iNeighborAllToAll(new int[] {me}, 1, INT, around, 1, INT).waitFor();
    ints(
        new int[] {around[0], neighbours.getSourceWeight(0), edges.getEdgeCount()},
        previous,
        previous + 5,
        4);
    ints(star.getNeighbors(0), 1, 2);
    int[] sizes = me == 0 ? new int[] {1, 2} : new int[] {1};
    int[] gathered = new int[3];
    star.neighborAllGatherv(
        range(10 + me, 12 + me), Math.max(me, 1), INT, gathered, sizes, new int[] {2, 0}, INT);
    equal(gathered, me == 0 ? new int[] {12, 13, 11} : new int[] {0, 0, 10});
    ring.neighborAllToAllv(
        range(me, me + 3),
        new int[] {2},
        new int[] {1},
        INT,
        gathered,
        new int[] {2},
        new int[] {1},
        INT);
    ints(Arrays.copyOfRange(gathered, 1, 3), previous + 1, previous + 2);
    equal(ring.getTopology(), MPI.DIST_GRAPH);
    error(MPI.ERR_TOPOLOGY, "kind of topology", ring::getDims);
  }

  private void errors() {
    int[] two = {-1, -1};
    error(MPI.ERR_TAG, "in send on rank " + me, () -> WORLD.send(two, 1, INT, next, -1));
    error(MPI.ERR_BUFFER, "too small", () -> WORLD.iRecv(two, 3, INT, next, 0));
    error(MPI.ERR_COUNT, "negative", () -> WORLD.recv(two, -1, INT, next, 0));
    error(MPI.ERR_TRUNCATE, "do not fit", () -> WORLD.pack(two, 2, INT, new byte[9], 2));
    error(MPI.ERR_KEYVAL, "not a key", () -> WORLD.getAttr(MPI.KEYVAL_INVALID));
    error(MPI.ERR_INFO_NOKEY, "absent", () -> new Info().delete("absent"));
    error(MPI.ERR_COMM, "predefined", WORLD::free);
    error(MPI.ERR_OP, "predefined", MPI.SUM::free);
    error(MPI.ERR_ROOT, "", () -> WORLD.bcast(two, 1, INT, 3));
    // Only one rank is at fault, yet all are told, and all stay in step.
    error(MPI.ERR_GROUP, "", () -> WORLD.create(me == 0 ? MPI.GROUP_NULL : MPI.GROUP_EMPTY));
    error(MPI.ERR_TYPE, "", () -> WORLD.allReduce(two, 1, me == 0 ? null : INT, MPI.SUM));
    error(MPI.ERR_TYPE, "null", () -> WORLD.bcast(two, 1, MPI.DATATYPE_NULL, 0));
    if (me == 0) {
      WORLD.bcast(two, 1, INT, 0);
    } else {
      error(MPI.ERR_NOT_SAME, "", () -> WORLD.bcast(two, 2, INT, 0));
    }
    WORLD.send(range(0, 3), 3, INT, next, 0);
    MPIException held =
        error(MPI.ERR_TRUNCATE, "in recv", () -> WORLD.recv(two, 1, INT, previous, 0));
    WORLD.barrier();
    that(
        two[1] == -1 && held.getErrorCode() == MPI.ERR_TRUNCATE && held.getStackTrace().length > 0);
  }
}
