package io.dogear.itests.messages;

import static io.dogear.itests.messages.DatatypeScenes.committed;
import static io.dogear.itests.messages.DatatypeScenes.finish;
import static io.dogear.itests.messages.MessageStage.WORLD;
import static io.dogear.itests.messages.MessageStage.expect;

import java.nio.IntBuffer;
import mpi.CartComm;
import mpi.Datatype;
import mpi.Group;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.UserFunction;

/** Collectives and derived handles across a checkpoint, on three ranks. */
final class CommunicatorScenes {
  private CommunicatorScenes() {}

  static void intercommunicator(MessageStage stage) throws Exception {
    Intracomm side = WORLD.split(stage.rank == 0 ? 0 : 1, 0);
    Intercomm bridge = WORLD.createIntercomm(side, 0, stage.rank == 0 ? 1 : 0, 5);
    Request send =
        stage.rank == 0 ? bridge.iSend(IntBuffer.wrap(new int[] {11}), 1, MPI.INT, 0, 0) : null;
    stage.checkpoint();
    if (stage.rank == 1) {
      int[] in = new int[1];
      expect(bridge.recv(in, 1, MPI.INT, 0, 0).getSource(), 0);
      expect(in[0], 11);
    }
    finish(send);
  }

  static void refusedOnOneRank(MessageStage stage) {
    Intracomm parent = WORLD.dup();
    parent.setErrhandler(MPI.ERRORS_RETURN);
    try {
      parent.createCart(new int[] {stage.rank == 1 ? -1 : 3}, new boolean[1], false);
      throw new AssertionError("rank " + stage.rank + " made a grid");
    } catch (MPIException e) {
      expect(e.getErrorClass(), MPI.ERR_DIMS);
    }
    int[] ranks = {1};
    parent.dup().allReduce(ranks, 1, MPI.INT, MPI.SUM);
    expect(ranks[0], 3);
  }

  static void oneBroadcastApart(MessageStage stage) throws Exception {
    for (int call = 1; call <= 3; call++) {
      if (call == 2 && stage.rank == 1) {
        WORLD.recv(null, 0, MPI.INT, 0, 0);
        stage.checkpointAlone();
      }
      int[] value = {stage.rank == 0 ? call : -1};
      WORLD.bcast(value, 1, MPI.INT, 0);
      expect(value[0], call);
      if (call == 2 && stage.rank == 0) {
        WORLD.send(null, 0, MPI.INT, 1, 0);
      }
    }
  }

  static void finishedCollective(MessageStage stage) throws Exception {
    IntBuffer sum = MPI.newIntBuffer(1);
    Request reduce = WORLD.iReduce(IntBuffer.wrap(new int[] {4}), sum, 1, MPI.INT, MPI.SUM, 0);
    reduce.waitFor();
    expect(sum.get(0), stage.rank == 0 ? 12 : 0);
    sum.put(0, -5);
    stage.checkpoint();
    reduce.waitFor();
    expect(sum.get(0), -5);
  }

  static void secondGeneration(MessageStage stage) throws Exception {
    Datatype pair = Datatype.createContiguous(2, MPI.INT);
    Datatype spread = committed(Datatype.createVector(2, 1, 2, pair));
    pair.free();
    Group all = WORLD.getGroup();
    Group reversed = all.incl(new int[] {2, 1, 0});
    all.free();
    new Op(new Digits(), false).free();
    Op digits = new Op(new Digits(), false);
    stage.checkpoint();
    Intracomm backwards = WORLD.create(reversed);
    reversed.free();
    Datatype copy = committed(spread.dup());
    spread.free();
    stage.checkpoint();
    int[] values = stage.rank == 2 ? new int[] {1, 2, 3, 4, 5, 6} : new int[6];
    backwards.bcast(values, 1, copy, 0);
    expect(values, stage.rank == 2 ? values : new int[] {1, 2, 0, 0, 5, 6});
    int[] number = {stage.rank + 1};
    backwards.allReduce(number, 1, MPI.INT, digits);
    expect(number[0], 321);
  }

  /** Writes one number's digits before the other's. */
  static final class Digits extends UserFunction {
    @Override
    public void call(Object in, Object inOut, int count, Datatype type) {
      ((int[]) inOut)[0] = Integer.parseInt(((int[]) in)[0] + "" + ((int[]) inOut)[0]);
    }
  }

  static void neighbours(MessageStage stage) throws Exception {
    CartComm ring = WORLD.createCart(new int[] {3}, new boolean[] {true}, true);
    int place = ring.getCoords(ring.getRank())[0];
    Request send =
        ring.iSend(
            IntBuffer.wrap(new int[] {place}), 1, MPI.INT, ring.shift(0, 1).getRankDest(), 0);
    stage.checkpoint();
    expect(ring.getCoords(ring.getRank())[0], place);
    int[] halo = new int[1];
    ring.recv(halo, 1, MPI.INT, ring.shift(0, 1).getRankSource(), 0);
    expect(halo[0], (place + 2) % 3);
    send.waitFor();
  }
}
