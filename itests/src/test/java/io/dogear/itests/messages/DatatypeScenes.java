package io.dogear.itests.messages;

import static io.dogear.itests.messages.MessageStage.WORLD;
import static io.dogear.itests.messages.MessageStage.expect;
import static io.dogear.itests.messages.MessageStage.filled;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.Request;
import mpi.Status;

/** Messages whose layout matters, from rank 0 to rank 1, in flight at a checkpoint. */
final class DatatypeScenes {
  private DatatypeScenes() {}

  static void paddedStruct(MessageStage stage) throws Exception {
    Datatype struct =
        committed(
            Datatype.createStruct(
                filled(5, 1),
                new int[] {0, 4, 8, 12, 16},
                new Datatype[] {MPI.BYTE, MPI.FLOAT, MPI.BYTE, MPI.FLOAT, MPI.INT}));
    Request send =
        stage.rank == 0 ? WORLD.iSend(ByteBuffer.wrap(item((byte) 0)), 1, struct, 1, 0) : null;
    stage.checkpoint();
    if (stage.rank == 1) {
      byte[] in = new byte[20];
      Arrays.fill(in, (byte) 99);
      WORLD.iRecv(ByteBuffer.wrap(in), 1, struct, 0, 0).waitFor();
      expect(in, item((byte) 99));
    }
    finish(send);
  }

  private static byte[] item(byte gap) {
    byte[] bytes = new byte[20];
    Arrays.fill(bytes, gap);
    ByteBuffer item = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    item.put(0, (byte) 1).putFloat(4, 4329.1f).put(8, (byte) 2).putFloat(12, 8474.73f);
    return item.putInt(16, 48).array();
  }

  static void column(MessageStage stage) throws Exception {
    int[] matrix = IntStream.range(0, 100).map(i -> 100 * (i / 10) + i % 10).toArray();
    int[] expected = IntStream.range(0, 100).map(i -> i % 10 == 0 ? 10 * i : -1).toArray();
    int[] starts = IntStream.range(0, 10).map(i -> 10 * i).toArray();
    Datatype[] types = {
      committed(Datatype.createVector(10, 1, 10, MPI.INT)),
      committed(Datatype.createIndexed(filled(10, 1), starts, MPI.INT))
    };
    Request[] sends = {post(stage, matrix, 1, types[0]), post(stage, matrix, 1, types[1])};
    stage.checkpoint();
    for (int i = 0; i < types.length; i++) {
      receive(stage, 1, types[i], expected);
      finish(sends[i]);
    }
  }

  static void bounds(MessageStage stage) throws Exception {
    Datatype inside = Datatype.createHIndexed(new int[] {1}, new int[] {8}, MPI.INT);
    Datatype type = committed(Datatype.createResized(inside, 0, 20));
    Request send = post(stage, IntStream.range(0, 50).toArray(), 10, type);
    stage.checkpoint();
    receive(stage, 10, type, IntStream.range(0, 50).map(i -> i % 5 == 2 ? i : -1).toArray());
    finish(send);
  }

  static void largerReceive(MessageStage stage) throws Exception {
    Request send = post(stage, new int[] {7}, 1, MPI.INT);
    stage.checkpoint();
    if (stage.rank == 1) {
      expect(receive(stage, 4, MPI.INT, new int[] {7, -1, -1, -1}).getCount(MPI.INT), 1);
    }
    finish(send);
  }

  static void otherType(MessageStage stage) throws Exception {
    int[] values = IntStream.range(0, 100).toArray();
    byte[] packed = new byte[64];
    int packedBytes = WORLD.pack(values, 10, MPI.INT, packed, 0);
    Request[] sends = {
      post(stage, values, 1, committed(Datatype.createContiguous(50, MPI.INT))),
      post(stage, values, 1, committed(Datatype.createVector(50, 1, 2, MPI.INT))),
      stage.rank == 0 ? WORLD.iSend(ByteBuffer.wrap(packed), packedBytes, MPI.PACKED, 1, 0) : null,
      post(stage, values, 10, MPI.INT)
    };
    stage.checkpoint();
    receive(stage, 50, MPI.INT, IntStream.range(0, 50).toArray());
    receive(stage, 50, MPI.INT, IntStream.range(0, 50).map(i -> 2 * i).toArray());
    receive(stage, 10, MPI.INT, IntStream.range(0, 10).toArray());
    if (stage.rank == 1) {
      byte[] in = new byte[64];
      expect(WORLD.recv(in, 64, MPI.PACKED, 0, 0).getCount(MPI.PACKED), 40);
      int[] unpacked = new int[10];
      WORLD.unpack(in, 0, unpacked, 10, MPI.INT);
      expect(unpacked, IntStream.range(0, 10).toArray());
    }
    for (Request send : sends) {
      finish(send);
    }
  }

  static void emptyMessage(MessageStage stage) throws Exception {
    Request send = post(stage, new int[0], 0, MPI.INT);
    stage.checkpoint();
    if (stage.rank == 1) {
      expect(receive(stage, 2, MPI.INT, new int[] {-1, -1}).getCount(MPI.INT), 0);
    }
    finish(send);
  }

  static void largeSend(MessageStage stage) throws Exception {
    int ints = 16 << 20;
    Request send =
        post(stage, IntStream.range(0, stage.rank == 0 ? ints : 0).toArray(), ints, MPI.INT);
    stage.checkpoint();
    if (stage.rank == 1) {
      receive(stage, ints, MPI.INT, IntStream.range(0, ints).toArray());
    }
    finish(send);
  }

  static Request post(MessageStage stage, int[] values, int count, Datatype type) {
    return stage.rank == 0 ? WORLD.iSend(IntBuffer.wrap(values), count, type, 1, 0) : null;
  }

  static Status receive(MessageStage stage, int count, Datatype type, int[] expected) {
    if (stage.rank != 1) {
      return null;
    }
    int[] in = filled(expected.length, -1);
    Status status = WORLD.recv(in, count, type, 0, 0);
    expect(in, expected);
    return status;
  }

  static void finish(Request send) {
    if (send != null) {
      send.waitFor();
    }
  }

  static Datatype committed(Datatype type) {
    type.commit();
    return type;
  }
}
