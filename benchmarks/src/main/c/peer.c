/* Times the cases in a file on a native MPI, as DogearSide.java does, and prints each one's name and
 * nanoseconds. Case.java gives the format. With no file it is the empty job. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define W MPI_COMM_WORLD
#define IS(word, text) (strcmp(word, text) == 0)
enum { WINDOW = 64, QUEUE = 10000, MAX_RANKS = 8, WARM_BATCHES = 3, TIMED_BATCHES = 7 };
static const double BATCH_SECONDS = 0.02, SETTLE_SECONDS = 1.5;

static FILE *cases;
static int me, ranks, n, counts[MAX_RANKS], offsets[MAX_RANKS];
static MPI_Datatype t;
static char *out, *in;
static double cells[QUEUE];
static MPI_Request requests[QUEUE];
static MPI_Win win;

static int number(void) {
  int value;
  if (fscanf(cases, "%d", &value) != 1) MPI_Abort(W, 2);
  return value;
}

static MPI_Datatype parse(void) {
  char word[32];
  if (fscanf(cases, "%31s", word) != 1) MPI_Abort(W, 2);
  if (IS(word, "byte")) return MPI_BYTE;
  if (IS(word, "int")) return MPI_INT;
  if (IS(word, "float")) return MPI_FLOAT;
  if (IS(word, "double")) return MPI_DOUBLE;
  MPI_Datatype made;
  int first = number();
  if (IS(word, "contiguous")) {
    MPI_Type_contiguous(first, parse(), &made);
  } else if (IS(word, "resized")) {
    MPI_Type_create_resized(parse(), 0, first, &made);
  } else if (IS(word, "vector")) {
    int length = number(), stride = number();
    MPI_Type_vector(first, length, stride, parse(), &made);
  } else if (IS(word, "indexed")) {
    int lengths[first], at[first];
    for (int i = 0; i < first; i++) lengths[i] = number(), at[i] = number();
    MPI_Type_indexed(first, lengths, at, parse(), &made);
  } else {
    int ones[first];
    MPI_Aint at[first];
    MPI_Datatype fields[first];
    for (int i = 0; i < first; i++) ones[i] = 1, at[i] = number(), fields[i] = parse();
    MPI_Type_create_struct(first, ones, at, fields, &made);
  }
  MPI_Type_commit(&made);
  return made;
}

static void roundtrip(void) {
  if (me == 0) {
    MPI_Send(out, n, t, 1, 0, W);
    MPI_Recv(in, n, t, 1, 0, W, MPI_STATUS_IGNORE);
  } else {
    MPI_Recv(in, n, t, 0, 0, W, MPI_STATUS_IGNORE);
    MPI_Send(out, n, t, 0, 0, W);
  }
}

static void window(void) {
  for (int tag = 0; tag < WINDOW; tag++) {
    if (me == 0) MPI_Isend(&cells[tag], 1, t, 1, tag, W, &requests[tag]);
    else MPI_Irecv(&cells[tag], 1, t, 0, tag, W, &requests[tag]);
  }
  MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
  MPI_Barrier(W);
}

static void send_queue(void) {
  for (int tag = 0; me == 0 && tag < QUEUE; tag++) MPI_Send(out, 1, t, 1, tag, W);
}

static void pending(void) {
  int posted = me == 1 ? QUEUE : 0;
  for (int tag = 0; tag < posted; tag++) MPI_Irecv(&cells[tag], 1, t, 0, tag, W, &requests[tag]);
  MPI_Barrier(W);
  send_queue();
  MPI_Waitall(posted, requests, MPI_STATUSES_IGNORE);
}

static void unexpected(void) {
  send_queue();
  MPI_Barrier(W);
  for (int tag = 0; me == 1 && tag < QUEUE; tag++) MPI_Recv(in, 1, t, 0, tag, W, MPI_STATUS_IGNORE);
}

static void ring(void) {
  MPI_Sendrecv(out, n, t, (me + 1) % ranks, 0, in, n, t, (me + ranks - 1) % ranks, 0, W, MPI_STATUS_IGNORE);
}

static void barrier(void) { MPI_Barrier(W); }
static void bcast(void) { MPI_Bcast(out, n, t, 0, W); }
static void gather(void) { MPI_Gather(out, n, t, in, n, t, 0, W); }
static void scatter(void) { MPI_Scatter(out, n, t, in, n, t, 0, W); }
static void allgather(void) { MPI_Allgather(out, n, t, in, n, t, W); }
static void alltoall(void) { MPI_Alltoall(out, n, t, in, n, t, W); }
static void reduce(void) { MPI_Reduce(out, in, n, t, MPI_SUM, 0, W); }
static void allreduce(void) { MPI_Allreduce(out, in, n, t, MPI_SUM, W); }
static void reducescatter(void) { MPI_Reduce_scatter_block(out, in, n, t, MPI_SUM, W); }
static void scan(void) { MPI_Scan(out, in, n, t, MPI_SUM, W); }
static void exscan(void) { MPI_Exscan(out, in, n, t, MPI_SUM, W); }
static void gatherv(void) { MPI_Gatherv(out, n, t, in, counts, offsets, t, 0, W); }
static void scatterv(void) { MPI_Scatterv(out, counts, offsets, t, in, n, t, 0, W); }
static void allgatherv(void) { MPI_Allgatherv(out, n, t, in, counts, offsets, t, W); }
static void alltoallv(void) { MPI_Alltoallv(out, counts, offsets, t, in, counts, offsets, t, W); }

static void ibcast(void) {
  MPI_Ibcast(out, n, t, 0, W, requests);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
}

static void iallreduce(void) {
  MPI_Iallreduce(out, in, n, t, MPI_SUM, W, requests);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
}

static void put(void) { MPI_Put(out, n, t, 1, 0, n, t, win); }
static void get(void) { MPI_Get(in, n, t, 1, 0, n, t, win); }
static void accumulate(void) { MPI_Accumulate(out, n, t, 1, 0, n, t, MPI_SUM, win); }

static void fetch(void) {
  if (n == 1) MPI_Fetch_and_op(out, in, t, 1, 0, MPI_SUM, win);
  else MPI_Get_accumulate(out, n, t, in, n, t, 1, 0, n, t, MPI_SUM, win);
}

/* In each epoch, rank 0 makes one access to rank 1's window. */
#define EPOCHS(access)                               \
  static void fence_##access(void) {                 \
    if (me == 0) access();                           \
    MPI_Win_fence(0, win);                           \
  }                                                  \
  static void lock_##access(void) {                  \
    if (me != 0) return;                             \
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);     \
    access();                                        \
    MPI_Win_unlock(1, win);                          \
  }
EPOCHS(put) EPOCHS(get) EPOCHS(accumulate) EPOCHS(fetch)

typedef void (*Calls)(void);

static Calls calls_named(const char *name) {
#define TRY(calls) if (IS(name, #calls)) return calls;
  TRY(roundtrip) TRY(window) TRY(pending) TRY(unexpected) TRY(ring) TRY(barrier) TRY(bcast) TRY(gather)
  TRY(scatter) TRY(allgather) TRY(alltoall) TRY(reduce) TRY(allreduce) TRY(reducescatter) TRY(scan)
  TRY(exscan) TRY(gatherv) TRY(scatterv) TRY(allgatherv) TRY(alltoallv) TRY(ibcast) TRY(iallreduce)
  TRY(fence_put) TRY(fence_get) TRY(fence_accumulate) TRY(fence_fetch)
  TRY(lock_put) TRY(lock_get) TRY(lock_accumulate) TRY(lock_fetch)
  MPI_Abort(W, 2);
  return NULL;
}

static double slowest_rank(Calls calls, long repeats) {
  MPI_Barrier(W);
  double seconds = -MPI_Wtime();
  for (long i = 0; i < repeats; i++) calls();
  seconds += MPI_Wtime();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, W);
  return seconds;
}

static double nanoseconds(Calls calls) {
  long repeats = 1;
  for (int warm = 0; warm < WARM_BATCHES;) {
    if (slowest_rank(calls, repeats) < BATCH_SECONDS) repeats *= 2;
    else warm++;
  }
  double sorted[TIMED_BATCHES];
  for (int i = 0; i < TIMED_BATCHES; i++) {
    double seconds = slowest_rank(calls, repeats);
    int place = i;
    for (; place > 0 && sorted[place - 1] > seconds; place--) sorted[place] = sorted[place - 1];
    sorted[place] = seconds;
  }
  return sorted[TIMED_BATCHES / 2] / repeats * 1e9;
}

/* A virtual machine's host may move cores that have been busy for a while. The JVMs are busy for
 * about this long before their first timed batch, so this side must be too. */
static void settle(void) {
  for (double seconds = 0; seconds < SETTLE_SECONDS;) seconds += slowest_rank(barrier, 100);
}

/* Written to, so that its pages are real and not all the one page of zeros. */
static char *allocate(size_t bytes) { return memset(malloc(bytes), 0x3f, bytes); }

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(W, &me);
  MPI_Comm_size(W, &ranks);
  cases = argc > 1 ? fopen(argv[1], "r") : NULL;
  if (cases) settle();
  char name[64], operation[32];
  while (cases && fscanf(cases, "%63s %31s %*s %d", name, operation, &n) == 3) {
    t = parse();
    for (int i = 0; i < MAX_RANKS; i++) counts[i] = n, offsets[i] = i * n;
    MPI_Aint lower, extent, true_extent;
    MPI_Type_get_extent(t, &lower, &extent);
    MPI_Type_get_true_extent(t, &lower, &true_extent);
    size_t bytes = (lower + true_extent + n * extent) * (IS(operation, "roundtrip") ? 1 : ranks);
    out = allocate(bytes);
    in = allocate(bytes);
    int fenced = strncmp(operation, "fence_", 6) == 0;
    char *exposed = fenced || strncmp(operation, "lock_", 5) == 0 ? allocate(bytes) : NULL;
    if (exposed) MPI_Win_create(exposed, bytes, 1, MPI_INFO_NULL, W, &win);
    if (fenced) MPI_Win_fence(0, win);
    double time = nanoseconds(calls_named(operation));
    if (exposed) MPI_Win_free(&win);
    free(exposed);
    if (me == 0) printf("%s %f\n", name, time);
    free(out);
    free(in);
  }
  MPI_Finalize();
}
