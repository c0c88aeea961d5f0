package io.dogear.itests.cluster;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;
import org.crac.Core;

/** Programs whose ranks work on the same files. The first argument says which. */
public final class SharedFileWriter {
  private SharedFileWriter() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    try (RandomAccessFile counter = new RandomAccessFile("counter", "rw")) {
      if (args[0].equals("turns")) {
        takeTurns(counter);
      } else {
        writeWhileHeld(counter);
      }
    }
    MPI.Finalize();
  }

  /** Each rank in turn adds 1 to two files. The program then throws if {@code fail} exists. */
  private static void takeTurns(RandomAccessFile counter) throws Exception {
    double start = MPI.wtime();
    for (int turn = 0; turn < 12; turn++) {
      if (turn % MPI.COMM_WORLD.getSize() == MPI.COMM_WORLD.getRank()) {
        if (turn == 4 || turn == 5) {
          Core.checkpointRestore();
        }
        counter.seek(0);
        int count = Math.max(0, counter.read());
        counter.seek(0);
        counter.write(count + 1);
        Path text = Path.of("text");
        Files.writeString(Path.of("draft"), (turn == 0 ? "" : Files.readString(text)) + turn + ",");
        Files.deleteIfExists(text);
        Files.move(Path.of("draft"), text);
      }
      MPI.COMM_WORLD.barrier();
    }
    System.out.println(Math.abs(MPI.wtime() - start) < 1800 ? "no jump" : "the clock has jumped");
    if (Files.exists(Path.of("fail"))) {
      throw new IllegalStateException("asked to fail");
    }
  }

  /** Writes in every way, and looks only now and then whether {@code hold} still exists. */
  private static void writeWhileHeld(RandomAccessFile counter)
      throws IOException, InterruptedException {
    int rank = MPI.COMM_WORLD.getRank();
    for (long step = 1; step % 200 != 0 || Files.exists(Path.of("hold")); step++) {
      System.out.println("step " + step);
      counter.seek((long) Long.BYTES * rank);
      counter.writeLong(step);
      Files.writeString(Path.of("log"), "step " + step + "\n", CREATE, APPEND);
      Files.writeString(Path.of("last-" + rank), "step " + step);
      Thread.sleep(2);
    }
  }
}
