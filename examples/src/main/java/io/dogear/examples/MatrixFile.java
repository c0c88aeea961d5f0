package io.dogear.examples;

import io.dogear.datatype.Order;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.split.MatrixSplit;
import mpi.CartComm;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;

/**
 * The ranks write a matrix of ints to one file, each its own block. The blocks differ in size
 * unless the grid of ranks divides the matrix, and with many ranks some blocks are empty. Element
 * (i, j) is 100 i + j, and the file is the same on any number of ranks.
 *
 * <p>The arguments are the file, the rows and the columns. To see the default matrix of 7 x 5:
 *
 * <pre>
 * od --endian=big -An -t d4 -w20 matrix.dat
 * </pre>
 */
public final class MatrixFile {
  private MatrixFile() {}

  /** Runs one rank. */
  public static void main(String[] args) {
    MPI.Init(args);
    String name = args.length > 0 ? args[0] : "matrix.dat";
    int rows = args.length > 1 ? Integer.parseInt(args[1]) : 7;
    int columns = args.length > 2 ? Integer.parseInt(args[2]) : 5;
    int rank = MPI.COMM_WORLD.getRank();
    int[] grid = new int[2];
    CartComm.createDims(MPI.COMM_WORLD.getSize(), grid);
    MatrixSplit split = MatrixSplit.even(rows, columns, grid[0], grid[1], Order.ROW_MAJOR);

    MatrixSplit.Block own = split.block(rank);
    int[] values = new int[Math.toIntExact(own.elements())];
    for (int i = 0; i < values.length; i++) {
      values[i] = (int) (100 * (own.row() + i / own.columns()) + own.column() + i % own.columns());
    }

    File file = new File(MPI.COMM_WORLD, name, MPI.MODE_CREATE | MPI.MODE_WRONLY);
    // Opening never truncates, and an older file may be longer.
    file.setSize(0);
    Datatype block = Datatype.of(split.blockType(rank, TypeMap.of(Primitive.INT)));
    file.setView(0, MPI.INT, block, "external32");
    file.writeAll(values, values.length, MPI.INT);
    if (rank == 0) {
      System.out.println(name + " has " + file.getSize() + " bytes");
    }
    file.close();
    MPI.Finalize();
  }
}
