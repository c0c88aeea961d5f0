package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
