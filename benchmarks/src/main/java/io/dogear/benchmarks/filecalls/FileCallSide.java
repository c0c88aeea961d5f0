package io.dogear.benchmarks.filecalls;

import java.nio.ByteBuffer;
import java.util.Arrays;
import mpi.File;
import mpi.Intracomm;
import mpi.MPI;

/** Dogear's side of {@link FileCallSuite}. {@code file-calls.c} does the same in C. */
public final class FileCallSide {
  /** The calls go round this many places in the file. */
  private static final int PLACES = 16;

  private static final int BATCHES = 15;

  private FileCallSide() {}

  /** Takes a file's name and then cases as CALL:BYTES:REPEATS, and prints each one's µs. */
  public static void main(String[] args) {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    File file = new File(world, args[0], MPI.MODE_CREATE | MPI.MODE_RDWR);
    for (String each : Arrays.asList(args).subList(1, args.length)) {
      String[] words = each.split(":", -1);
      int bytes = Integer.parseInt(words[1]);
      int repeats = Integer.parseInt(words[2]);
      ByteBuffer data = MPI.newByteBuffer(bytes);
      double[] micros = new double[BATCHES];
      for (int batch = 0; batch < BATCHES; batch++) {
        file.seekShared(0, MPI.SEEK_SET);
        world.barrier();
        long start = System.nanoTime();
        for (int i = 0; i < repeats; i++) {
          long place = (long) (i % PLACES) * world.getSize() + world.getRank();
          call(file, words[0], place * bytes, data);
        }
        world.barrier();
        micros[batch] = (System.nanoTime() - start) / 1e3 / repeats;
      }
      Arrays.sort(micros);
      if (world.getRank() == 0) {
        System.out.println(micros[BATCHES / 2]);
      }
    }
    file.close();
    MPI.Finalize();
  }

  private static void call(File file, String call, long offset, ByteBuffer data) {
    int bytes = data.capacity();
    var _ =
        switch (call) {
          case "writeAt" -> file.writeAt(offset, data, bytes, MPI.BYTE);
          case "readAt" -> file.readAt(offset, data, bytes, MPI.BYTE);
          case "writeAtAll" -> file.writeAtAll(offset, data, bytes, MPI.BYTE);
          case "readAtAll" -> file.readAtAll(offset, data, bytes, MPI.BYTE);
          case "writeShared" -> file.writeShared(data, bytes, MPI.BYTE);
          case "writeOrdered" -> file.writeOrdered(data, bytes, MPI.BYTE);
          default -> throw new IllegalArgumentException(call);
        };
  }
}
