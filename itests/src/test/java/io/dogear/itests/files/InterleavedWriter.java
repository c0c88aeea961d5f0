package io.dogear.itests.files;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.dogear.base.file.ProgramFileAccess;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import mpi.MPI;
import org.crac.Core;

/**
 * Deals the ints of the file {@code counts} out to the ranks, as a cyclic view of MPI-IO would. In
 * each of some rounds, each rank adds 1 to its ints, so a write that is not undone shows. The
 * program throws at its end while the file {@code fail} exists.
 */
public final class InterleavedWriter {
  private static final int BATCH = 1 << 15;

  private InterleavedWriter() {}

  /** Takes the number of batches for each rank, and the number of rounds. */
  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    int ranks = MPI.COMM_WORLD.getSize();
    try (FileChannel file =
        ProgramFileAccess.current().open(Path.of("counts"), Set.of(CREATE, READ, WRITE))) {
      for (int round = 0; round < Integer.parseInt(args[1]); round++) {
        for (int batch = 0; batch < Integer.parseInt(args[0]); batch++) {
          long start = (long) batch * BATCH * ranks * Integer.BYTES;
          ByteBuffer old = ByteBuffer.allocate(BATCH * ranks * Integer.BYTES);
          file.read(old, start);
          ByteBuffer data = ByteBuffer.allocateDirect(BATCH * Integer.BYTES);
          long[] pieces = new long[2 * BATCH];
          for (int i = 0; i < BATCH; i++) {
            int index = (i * ranks + rank) * Integer.BYTES;
            data.putInt(old.getInt(index) + 1);
            pieces[2 * i] = start + index;
            pieces[2 * i + 1] = Integer.BYTES;
          }
          ProgramFileAccess.current().write(file, data.flip(), pieces, BATCH);
        }
        MPI.COMM_WORLD.barrier();
        if (round == 1 && rank == 0) {
          Core.checkpointRestore();
        }
      }
    }
    if (Files.exists(Path.of("fail"))) {
      throw new IllegalStateException("asked to fail");
    }
    MPI.Finalize();
  }
}
