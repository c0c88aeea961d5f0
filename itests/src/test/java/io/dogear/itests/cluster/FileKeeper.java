package io.dogear.itests.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.File;
import java.io.FileWriter;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.Intracomm;
import mpi.MPI;

/**
 * In each round, each rank appends to its log, updates its table in place, replaces its latest
 * result by a rename, and makes and removes a file. So a round that is done twice, or a file that
 * is not rolled back, shows in the files.
 *
 * <p>The argument is a directory. The ranks mark time after a round while it holds {@code
 * hold-ROUND}.
 */
public final class FileKeeper {
  private static final int ROUNDS = 8;

  private FileKeeper() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    long[] sum = {rank};
    try (Writer log = new FileWriter("log-" + rank, UTF_8);
        RandomAccessFile table = new RandomAccessFile("table-" + rank, "rw")) {
      table.writeLong(1);
      for (int round = 0; round < ROUNDS; round++) {
        if (Files.exists(Path.of("step-" + rank + "-" + round))) {
          log.write("this round has been done before\n");
        }
        table.seek(0);
        sum[0] += table.readLong();
        world.allReduce(sum, 1, MPI.LONG, MPI.SUM);
        table.seek(0);
        table.writeLong(sum[0]);
        log.write(round + " " + sum[0] + "\n");
        log.flush();
        Path draft = Files.writeString(Path.of("draft-" + rank), "latest " + sum[0]);
        Files.move(draft, Path.of("latest-" + rank), ATOMIC_MOVE);
        Files.createFile(Path.of("step-" + rank + "-" + round));
        if (round > 0) {
          Files.delete(Path.of("step-" + rank + "-" + (round - 1)));
        }
        System.out.println("round " + round);
        while (new File(args[0], "hold-" + round).exists()) {
          Thread.sleep(50);
        }
      }
    }
    MPI.Finalize();
  }
}
