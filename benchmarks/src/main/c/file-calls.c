// The peer of FileCallSide. Takes a file's name and then cases as CALL:BYTES:REPEATS, and prints
// each one's microseconds.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PLACES = 16, BATCHES = 15 };

static int ascending(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static int call(MPI_File file, const char *name, MPI_Offset offset, void *data, int bytes) {
  MPI_Status status;
  if (!strcmp(name, "writeAt")) return MPI_File_write_at(file, offset, data, bytes, MPI_BYTE, &status);
  if (!strcmp(name, "readAt")) return MPI_File_read_at(file, offset, data, bytes, MPI_BYTE, &status);
  if (!strcmp(name, "writeAtAll")) return MPI_File_write_at_all(file, offset, data, bytes, MPI_BYTE, &status);
  if (!strcmp(name, "readAtAll")) return MPI_File_read_at_all(file, offset, data, bytes, MPI_BYTE, &status);
  if (!strcmp(name, "writeShared")) return MPI_File_write_shared(file, data, bytes, MPI_BYTE, &status);
  if (!strcmp(name, "writeOrdered")) return MPI_File_write_ordered(file, data, bytes, MPI_BYTE, &status);
  return MPI_ERR_ARG;
}

int main(int argc, char **argv) {
  int rank, size;
  MPI_File file;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  for (int each = 2; each < argc; each++) {
    char name[32];
    int bytes, repeats;
    double micros[BATCHES];
    if (sscanf(argv[each], "%31[^:]:%d:%d", name, &bytes, &repeats) != 3) MPI_Abort(MPI_COMM_WORLD, 2);
    void *data = calloc(bytes, 1);
    for (int batch = 0; batch < BATCHES; batch++) {
      MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
      MPI_Barrier(MPI_COMM_WORLD);
      double start = MPI_Wtime();
      for (int i = 0; i < repeats; i++) {
        MPI_Offset place = (MPI_Offset)(i % PLACES) * size + rank;
        if (call(file, name, place * bytes, data, bytes) != MPI_SUCCESS) MPI_Abort(MPI_COMM_WORLD, 1);
      }
      MPI_Barrier(MPI_COMM_WORLD);
      micros[batch] = (MPI_Wtime() - start) * 1e6 / repeats;
    }
    qsort(micros, BATCHES, sizeof(double), ascending);
    if (rank == 0) printf("%g\n", micros[BATCHES / 2]);
    free(data);
  }
  MPI_File_close(&file);
  MPI_Finalize();
}
