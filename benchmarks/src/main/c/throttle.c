/*
 * Gives two directories the speeds of slower disks, when it is loaded with LD_PRELOAD.
 *
 * THROTTLE_FAST and THROTTLE_SLOW each hold "BYTES_PER_SECOND FIRST_CLOCK CLOCKS DIRECTORY". A disk
 * is a clock in the shared file THROTTLE_CLOCKS, which says when the disk is next free. A rank uses
 * the clock FIRST_CLOCK + its rank modulo CLOCKS, so with CLOCKS = 1 all ranks share one disk.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { DISKS = 2, CLOCK_FILE_BYTES = 4096 };
static const long SECOND = 1000000000L;

static struct disk {
  long bytes_per_second;
  _Atomic long *free_at;
  const char *directory;
} disks[DISKS];

__attribute__((constructor)) static void set_up(void) {
  const char *settings[DISKS] = {getenv("THROTTLE_FAST"), getenv("THROTTLE_SLOW")};
  const char *rank = getenv("OMPI_COMM_WORLD_RANK");
  int file = open(getenv("THROTTLE_CLOCKS"), O_RDWR | O_CREAT, 0600);
  if (file < 0 || ftruncate(file, CLOCK_FILE_BYTES) != 0) abort();
  _Atomic long *clocks = mmap(NULL, CLOCK_FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  for (int i = 0; i < DISKS; i++) {
    int first, count, skip;
    if (sscanf(settings[i], "%ld %d %d %n", &disks[i].bytes_per_second, &first, &count, &skip) != 3) abort();
    disks[i].free_at = clocks + first + (rank ? atoi(rank) % count : 0);
    disks[i].directory = settings[i] + skip;
  }
}

/* Queues the bytes behind all earlier writes to their disk, and waits until they are through. */
static void wait_for_disk(int file, size_t bytes) {
  char link[32], path[4096];
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  ssize_t length = readlink(link, path, sizeof path);
  for (struct disk *disk = disks; disk < disks + DISKS && disk->directory; disk++) {
    size_t prefix = strlen(disk->directory);
    if (length > (ssize_t)prefix && memcmp(path, disk->directory, prefix) == 0) {
      struct timespec time;
      clock_gettime(CLOCK_MONOTONIC, &time);
      long now = time.tv_sec * SECOND + time.tv_nsec, before = *disk->free_at, done;
      do {
        done = (before > now ? before : now) + (long)((double)bytes * SECOND / disk->bytes_per_second);
      } while (!atomic_compare_exchange_weak(disk->free_at, &before, done));
      time = (struct timespec){done / SECOND, done % SECOND};
      while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) != 0) {
      }
    }
  }
}

ssize_t write(int file, const void *data, size_t bytes) {
  wait_for_disk(file, bytes);
  return syscall(SYS_write, file, data, bytes);
}

ssize_t pwrite64(int file, const void *data, size_t bytes, off64_t offset) {
  wait_for_disk(file, bytes);
  return syscall(SYS_pwrite64, file, data, bytes, offset);
}
