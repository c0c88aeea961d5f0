package io.dogear.itests.messages;

import static io.dogear.itests.messages.DatatypeScenes.finish;
import static io.dogear.itests.messages.DatatypeScenes.post;
import static io.dogear.itests.messages.DatatypeScenes.receive;
import static io.dogear.itests.messages.MessageStage.WORLD;
import static io.dogear.itests.messages.MessageStage.expect;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.IntBuffer;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Message;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;

/** Requests in every state at a checkpoint. */
final class RequestScenes {
  private RequestScenes() {}

  static void persistentRequests(MessageStage stage) throws Exception {
    IntBuffer value = MPI.newIntBuffer(1);
    Prequest send = stage.rank == 0 ? WORLD.sendInit(value, 1, MPI.INT, 1, 0) : null;
    for (int round = 1; round <= 3; round++) {
      if (send != null) {
        value.put(0, 100 * round);
        send.start();
        send.waitFor();
      }
      receive(stage, 1, MPI.INT, new int[] {100 * round});
      if (round < 3) {
        stage.checkpoint();
      }
    }
  }

  /** Each rank has one of everything under way, to the rank on its right. */
  static void everyKind(MessageStage stage) throws Exception {
    int right = (stage.rank + 1) % 3;
    int left = (stage.rank + 2) % 3;
    int[] large = IntStream.range(0, 100_000).toArray();
    try (Arena brief = Arena.ofConfined()) {
      WORLD.bSend(brief.allocateFrom(ValueLayout.JAVA_INT, large), large.length, MPI.INT, right, 1);
    }
    WORLD.send(new String[] {"from " + stage.rank}, 1, MPI.OBJECT, right, 2);
    Message probed = new Message();
    probed.mProbe(left, 2, WORLD);
    int[] two = {2, 2};
    Datatype corner =
        Datatype.createSubarray(new int[] {3, 3}, two, new int[] {1, 1}, MPI.ORDER_C, MPI.INT);
    int[][] square = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
    IntBuffer middle = MPI.slice(MPI.newIntBuffer(3), 1);
    Datatype around = Datatype.createIndexedBlock(1, new int[] {-1, 1}, MPI.INT);
    Prequest persistent = WORLD.recvInit(middle, 1, around, left, 4);
    persistent.start();
    Intracomm copy = WORLD.iDup();
    int[] number = {stage.rank + 1};
    Op digits = new Op(new CommunicatorScenes.Digits(), false);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment word = arena.allocate(ValueLayout.JAVA_INT);
      Request[] requests = {
        WORLD.isSend(square, 1, corner, right, 3),
        WORLD.iRecv(word, 1, MPI.INT, left, 5),
        persistent,
        copy.getRequest(),
        stage.rank == 2 ? null : WORLD.iAllReduce(number, 1, MPI.INT, digits)
      };
      stage.checkpoint();
      if (stage.rank == 2) {
        requests[4] = WORLD.iAllReduce(number, 1, MPI.INT, digits);
      }
      WORLD.send(new int[] {8, 9}, 2, MPI.INT, right, 4);
      WORLD.send(new int[] {stage.rank}, 1, MPI.INT, right, 5);
      int[] four = new int[4];
      WORLD.recv(four, 4, MPI.INT, left, 3);
      expect(four, new int[] {5, 6, 8, 9});
      Request.waitAll(requests);
      expect(word.get(ValueLayout.JAVA_INT, 0), left);
    }
    expect(middle.get(1), 9);
    expect(number[0], 123);
    String[] text = new String[1];
    probed.mRecv(text, 1, MPI.OBJECT);
    expect(text[0], "from " + left);
    int[] arrived = new int[large.length];
    WORLD.recv(arrived, arrived.length, MPI.INT, left, 1);
    expect(arrived, large);
    copy.barrier();
  }

  static void sendAndIsend(MessageStage stage) throws Exception {
    int[] alike = {5};
    for (int i = 0; stage.rank == 0 && i < 3; i++) {
      WORLD.send(alike, 1, MPI.INT, 1, 0);
      finish(post(stage, alike, 1, MPI.INT));
    }
    Request seventh = post(stage, alike, 1, MPI.INT);
    for (int i = 0; i < 6; i++) {
      receive(stage, 1, MPI.INT, alike);
    }
    stage.checkpoint();
    receive(stage, 1, MPI.INT, alike);
    finish(seventh);
  }

  static void freedCommunicator(MessageStage stage) throws Exception {
    Intracomm brief = WORLD.dup();
    brief.barrier();
    brief.free();
    int[] values = IntStream.range(0, 1 << 20).toArray();
    if (stage.rank == 0) {
      WORLD.send(values, values.length, MPI.INT, 1, 0);
    } else if (stage.rank == 1) {
      WORLD.probe(0, 0);
      stage.checkpointAlone();
      receive(stage, values.length, MPI.INT, values);
    }
  }

  static void wildcards(MessageStage stage) throws Exception {
    int each = 2000;
    if (stage.rank != 0) {
      for (int i = 0; i < each; i++) {
        WORLD.send(new int[] {stage.rank, i}, 2, MPI.INT, 0, i % 7);
      }
      return;
    }
    int[] next = new int[3];
    for (int i = 0; i < 2 * each; i++) {
      if (i == 37) {
        stage.checkpointAlone();
      }
      int[] in = new int[2];
      Status status = WORLD.recv(in, 2, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
      expect(in, new int[] {status.getSource(), next[status.getSource()]++});
      expect(status.getTag(), in[1] % 7);
    }
  }

  static void nothingToDrain(MessageStage stage) throws Exception {
    if (stage.rank == 0) {
      Thread.sleep(50);
      stage.checkpointAlone();
      WORLD.send(new int[] {3}, 1, MPI.INT, 1, 0);
    }
    receive(stage, 1, MPI.INT, new int[] {3});
  }

  static void cancel(MessageStage stage) throws Exception {
    IntBuffer untouched = IntBuffer.wrap(new int[] {-1});
    Request cancelledBefore = WORLD.iRecv(untouched, 1, MPI.INT, 2, 1);
    cancelledBefore.cancel();
    Request cancelledAfter = WORLD.iRecv(untouched, 1, MPI.INT, 2, 2);
    Request[] sends = {};
    if (stage.rank == 0) {
      IntBuffer out = IntBuffer.wrap(new int[] {9});
      sends =
          new Request[] {WORLD.iSend(out, 1, MPI.INT, 1, 3), WORLD.isSend(out, 1, MPI.INT, 1, 4)};
      sends[0].cancel();
      sends[1].cancel();
    }
    stage.checkpoint();
    cancelledAfter.cancel();
    expect(cancelledBefore.waitStatus().isCancelled(), true);
    expect(cancelledAfter.waitStatus().isCancelled(), true);
    expect(untouched.get(0), -1);
    boolean[] cancelled = new boolean[2];
    for (int i = 0; i < sends.length; i++) {
      cancelled[i] = sends[i].waitStatus().isCancelled();
    }
    WORLD.bcast(cancelled, 2, MPI.BOOLEAN, 0);
    for (int i = 0; stage.rank == 1 && i < 2; i++) {
      expect(WORLD.iProbe(0, 3 + i) == null, cancelled[i]);
      if (!cancelled[i]) {
        WORLD.recv(new int[1], 1, MPI.INT, 0, 3 + i);
      }
    }
  }
}
