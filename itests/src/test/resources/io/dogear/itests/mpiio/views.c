/* Writes the files of a list of cases with a native MPI, as ViewWriter.java does with Dogear.
 * RandomViews.java gives the format. The arguments are the list and a directory. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IS(word, text) (strcmp(word, text) == 0)
enum { MAX_LIST = 4096, DATA_BYTES = 1 << 20 };

static FILE *cases;

static int number(void) {
  int value;
  if (fscanf(cases, "%d", &value) != 1) MPI_Abort(MPI_COMM_WORLD, 2);
  return value;
}

static int *numbers(int count) {
  int *values = malloc(sizeof(int) * (count + 1));
  for (int i = 0; i < count; i++) values[i] = number();
  return values;
}

static MPI_Datatype type(void) {
  char word[32];
  if (fscanf(cases, "%31s", word) != 1) MPI_Abort(MPI_COMM_WORLD, 2);
  if (IS(word, "byte")) return MPI_INT8_T;
  if (IS(word, "short")) return MPI_INT16_T;
  if (IS(word, "int")) return MPI_INT32_T;
  if (IS(word, "double")) return MPI_DOUBLE;
  MPI_Datatype made;
  int n = number();
  if (IS(word, "contiguous")) {
    MPI_Type_contiguous(n, type(), &made);
  } else if (IS(word, "resized")) {
    MPI_Type_create_resized(type(), 0, n, &made);
  } else if (IS(word, "vector")) {
    int *shape = numbers(2);
    MPI_Type_vector(n, shape[0], shape[1], type(), &made);
  } else if (IS(word, "indexed")) {
    int *lengths = numbers(n), *places = numbers(n);
    MPI_Type_indexed(n, lengths, places, type(), &made);
  } else if (IS(word, "struct")) {
    int *lengths = numbers(n);
    MPI_Aint places[MAX_LIST];
    MPI_Datatype members[MAX_LIST];
    for (int i = 0; i < n; i++) places[i] = number();
    for (int i = 0; i < n; i++) members[i] = type();
    MPI_Type_create_struct(n, lengths, places, members, &made);
  } else if (IS(word, "subarray")) {
    int *sizes = numbers(n), *subsizes = numbers(n), *starts = numbers(n);
    int order = number() ? MPI_ORDER_FORTRAN : MPI_ORDER_C;
    MPI_Type_create_subarray(n, sizes, subsizes, starts, order, type(), &made);
  } else {
    int *who = numbers(2), *sizes = numbers(n), *blocks = numbers(n), *grid = numbers(n), rules[MAX_LIST];
    int order = number() ? MPI_ORDER_FORTRAN : MPI_ORDER_C;
    for (int i = 0; i < n; i++) rules[i] = MPI_DISTRIBUTE_CYCLIC;
    MPI_Type_create_darray(who[0], who[1], n, sizes, rules, blocks, grid, order, type(), &made);
  }
  MPI_Type_commit(&made);
  return made;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  int me;
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  unsigned char *data = malloc(DATA_BYTES);
  for (int i = 0; i < DATA_BYTES; i++) data[i] = 1 + (i * 7 + i / 251 + me * 61) % 255;
  char name[4096], representation[32], call[32];
  snprintf(name, sizeof name, "%s.%d", argv[1], me);
  cases = fopen(name, "r");
  for (int index; fscanf(cases, "%d %31s %31s", &index, representation, call) == 3;) {
    number(); /* The size of a stripe, which is for Dogear alone. */
    int displacement = number(), offset = number(), count = number();
    MPI_Datatype etype = type(), view = type(), memory = type();
    MPI_File file;
    snprintf(name, sizeof name, "%s/%d", argv[2], index);
    MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, displacement, etype, view, representation, MPI_INFO_NULL);
    if (IS(call, "writeAt")) {
      MPI_File_write_at(file, offset, data, count, memory, MPI_STATUS_IGNORE);
    } else if (IS(call, "writeAtAll")) {
      MPI_File_write_at_all(file, offset, data, count, memory, MPI_STATUS_IGNORE);
    } else if (IS(call, "writeOrdered")) {
      MPI_File_seek_shared(file, offset, MPI_SEEK_SET);
      MPI_File_write_ordered(file, data, count, memory, MPI_STATUS_IGNORE);
    } else {
      MPI_File_seek(file, offset, MPI_SEEK_SET);
      MPI_File_write_all(file, data, count / 2, memory, MPI_STATUS_IGNORE);
      MPI_File_write(file, data, count - count / 2, memory, MPI_STATUS_IGNORE);
    }
    MPI_File_close(&file);
  }
  MPI_Finalize();
}
