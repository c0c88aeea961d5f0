/* Writes a block-cyclic matrix to one file and reads it back, as MatrixFileSide.java does, and
 * prints the median seconds of each. Arguments: the file, the matrix's order, the block's order. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define W MPI_COMM_WORLD
enum { WARM_PASSES = 1, TIMED_PASSES = 3 };

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The slowest rank's time to open the file, move the matrix, and close the file. */
static double pass(const char *name, MPI_Datatype share, double *values, int count, int writes) {
  MPI_File file;
  MPI_Barrier(W);
  double seconds = -MPI_Wtime();
  MPI_File_open(W, name, writes ? MPI_MODE_CREATE | MPI_MODE_WRONLY : MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  MPI_File_set_view(file, 0, MPI_DOUBLE, share, "native", MPI_INFO_NULL);
  if (writes) {
    MPI_File_write_all(file, values, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
  } else {
    MPI_File_read_all(file, values, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
  }
  MPI_File_close(&file);
  seconds += MPI_Wtime();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, W);
  return seconds;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  int me, ranks, bytes, order = atoi(argv[2]), block = atoi(argv[3]), dims[2] = {0, 0};
  MPI_Comm_rank(W, &me);
  MPI_Comm_size(W, &ranks);
  MPI_Dims_create(ranks, 2, dims);
  /* The longer side of the grid divides the columns, so that the ranks' pieces interleave. */
  int grid[] = {dims[1], dims[0]}, sizes[] = {order, order}, blocks[] = {block, block};
  int cyclic[] = {MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_CYCLIC};
  MPI_Datatype share;
  MPI_Type_create_darray(ranks, me, 2, sizes, cyclic, blocks, grid, MPI_ORDER_C, MPI_DOUBLE, &share);
  MPI_Type_commit(&share);
  MPI_Type_size(share, &bytes);
  int count = bytes / sizeof(double);
  double *out = malloc(bytes), *in = malloc(bytes), writes[TIMED_PASSES], reads[TIMED_PASSES];
  for (int i = 0; i < count; i++) out[i] = (double)i * ranks + me;
  for (int i = -WARM_PASSES; i < TIMED_PASSES; i++) {
    memset(in, 0, bytes);
    double write = pass(argv[1], share, out, count, 1), read = pass(argv[1], share, in, count, 0);
    if (memcmp(in, out, bytes) != 0) MPI_Abort(W, 2);
    if (me == 0) MPI_File_delete(argv[1], MPI_INFO_NULL);
    if (i >= 0) writes[i] = write, reads[i] = read;
  }
  qsort(writes, TIMED_PASSES, sizeof(double), ascending);
  qsort(reads, TIMED_PASSES, sizeof(double), ascending);
  if (me == 0) printf("%g %g\n", writes[TIMED_PASSES / 2], reads[TIMED_PASSES / 2]);
  MPI_Finalize();
}
