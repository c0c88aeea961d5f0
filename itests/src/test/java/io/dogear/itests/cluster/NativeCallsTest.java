package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a native MPI sees of Dogear, as a library in front of that MPI records it. */
@Tag("cluster")
class NativeCallsTest {
  /** In UCX's parameters the thread mode follows a mask of 8 bytes, and 0 means a single thread. */
  private static final String OBSERVER =
      """
      #define _GNU_SOURCE
      #include <dlfcn.h>
      #include <stdio.h>
      #include <stdlib.h>
      #include <unistd.h>

      int PMPI_Init_thread(void *, void *, int, int *), PMPI_Finalize(void);
      static pid_t first;

      static void note(const char *what, const char *value) {
        FILE *file = fopen(getenv("CALLS"), "a");
        fprintf(file, "%s: %s\\n", what, value ? value : "unset");
        fclose(file);
      }

      int MPI_Init_thread(void *count, void *words, int level, int *provided) {
        first = gettid();
        note("MV2_ENABLE_AFFINITY", getenv("MV2_ENABLE_AFFINITY"));
        return PMPI_Init_thread(count, words, level, provided);
      }

      int MPI_Finalize(void) {
        note("Finalize", gettid() == first ? "on the thread of Init" : "on another thread");
        return PMPI_Finalize();
      }

      int ucp_worker_create(void *context, const int *parameters, void *worker) {
        int (*create)(void *, const int *, void *) =
            dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_worker_create");
        note("UCX", parameters[2] == 0 ? "one thread" : "several threads");
        return create(context, parameters, worker);
      }
      """;

  /** Notes where the library is told to read or write a mebibyte. */
  private static final String LISTENER =
      """
      #include <stdio.h>
      #include <stdlib.h>

      int PMPI_Isend(void *, int, void *, int, int, void *, void *);
      int PMPI_Irecv(void *, int, void *, int, int, void *, void *);

      static void note(const char *what, void *buffer, int bytes) {
        if (bytes == 1 << 20) {
          FILE *file = fopen(getenv("CALLS"), "a");
          fprintf(file, "%s %ld\\n", what, (long) buffer);
          fclose(file);
        }
      }

      int MPI_Isend(void *buffer, int bytes, void *type, int peer, int tag, void *comm, void *out) {
        note("send", buffer, bytes);
        return PMPI_Isend(buffer, bytes, type, peer, tag, comm, out);
      }

      int MPI_Irecv(void *buffer, int bytes, void *type, int peer, int tag, void *comm, void *out) {
        note("receive", buffer, bytes);
        return PMPI_Irecv(buffer, bytes, type, peer, tag, comm, out);
      }
      """;

  private static final String FOREIGN =
      """
      #include <string.h>
      int MPI_Isend, MPI_Irecv, MPI_Start, MPI_Iprobe, MPI_Test, MPI_Get_count;
      int MPI_Get_library_version(char *text, int *length) {
        *length = strlen(strcpy(text, "Other MPI 1.0"));
        return 0;
      }
      """;

  @TempDir Path home;

  @Test
  void anOldOpenMpiOnUcxIsCalledAsItsRulesForThreadsDemand() throws IOException {
    Path calls = home.resolve("calls");
    try (Hosts hosts = new Hosts(home, "a", "b")) {
      String observer = compile(hosts, OBSERVER, "-l:libmpi.so.40");
      hosts.set("OMPI_MCA_pml=ucx", "OMPI_MCA_pml_ucx_tls=any", "OMPI_MCA_pml_ucx_devices=any");
      hosts.set("CALLS=" + calls, "MV2_ENABLE_AFFINITY=1", "UCX_ERROR_SIGNALS=");
      try (Job job = Harness.through(RelayJob.in(home), hosts.enter(Hosts.LOGIN))) {
        String launcher = NativeMpi.OPEN_MPI_4.on("a:2,b:2") + " -x LD_PRELOAD=" + observer;
        job.run("--launcher", launcher, "--mpi-library", observer, "--at", "0:250").expect(0);

        assertThat(job.events("committed")).hasSize(1);
        assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
      }
    }
    assertThat(Files.readAllLines(calls))
        .containsOnly(
            "MV2_ENABLE_AFFINITY: 0", "UCX: several threads", "Finalize: on the thread of Init");
  }

  /** Sends one direct buffer to another, and prints the address of each. */
  public static final class OneMebibyte {
    private OneMebibyte() {}

    public static void main(String[] args) {
      MPI.Init(args);
      ByteBuffer buffer = MPI.newByteBuffer(1 << 20);
      long address = MemorySegment.ofBuffer(buffer).address();
      if (MPI.COMM_WORLD.getRank() == 0) {
        MPI.COMM_WORLD.send(buffer, 1 << 20, MPI.BYTE, 1, 0);
        System.out.print("send " + address);
      } else {
        MPI.COMM_WORLD.recv(buffer, 1 << 20, MPI.BYTE, 0, 0);
        System.out.print("receive " + address);
      }
      MPI.Finalize();
    }
  }

  @Test
  void theLibraryIsGivenTheProgramsOwnDirectBuffers() throws IOException {
    Path calls = home.resolve("calls");
    try (Hosts hosts = new Hosts(home, "a", "b");
        Job job = new Job(home, 2, OneMebibyte.class)) {
      String listener = compile(hosts, LISTENER, "-l:libmpi.so.40");
      hosts.set("CALLS=" + calls);
      Harness.through(job, hosts.enter(Hosts.LOGIN))
          .run("--launcher", NativeMpi.OPEN_MPI_4.on("a:1,b:1"), "--mpi-library", listener)
          .expect(0);

      assertThat(Files.readAllLines(calls)).containsExactlyInAnyOrderElementsOf(job.outputs());
    }
  }

  @Test
  void aLibraryWithAnUnknownBinaryInterfaceIsRefusedByName() throws IOException {
    try (Hosts hosts = new Hosts(home, "a");
        Job job =
            Harness.through(new Job(home, 1, ClusterEcho.class, ""), hosts.enter(Hosts.LOGIN))) {
      String library = compile(hosts, FOREIGN, "");

      assertThat(
              job.run("--launcher", NativeMpi.MPICH_4.on("a:1"), "--mpi-library", library)
                  .expect(1)
                  .err())
          .contains(library, "(Other MPI 1.0) has neither Open MPI's binary interface");
    }
  }

  private String compile(Hosts hosts, String source, String libraries) throws IOException {
    Files.writeString(home.resolve("library.c"), source);
    hosts.shell(Hosts.LOGIN, "gcc -shared -fPIC -o library.so library.c " + libraries);
    return home.resolve("library.so").toString();
  }
}
