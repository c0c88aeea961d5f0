package io.dogear.itests.natives;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.testkit.Jobs;
import io.dogear.testkit.JobsExtension;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(JobsExtension.class)
class NativeLibrariesTest {
  @Test
  void rawMemoryAndStatelessFunctionsOutliveTwoKills(Jobs jobs) {
    Job unbroken = jobs.of(1, NativeUser.class);
    unbroken.run("--every", "never").expect(0);
    assertThat(unbroken.output(0)).endsWith(", 6, 0, 2]\nfalse\n");

    Job killed = jobs.of(1, NativeUser.class);
    killed.run("--every", "never", "--at", "0:3:kill", "--at", "0:5:kill").expect(0);
    assertThat(killed.events("declined")).isEmpty();
    assertThat(killed.events("resuming")).hasSize(2);
    assertThat(killed.output(0)).isEqualTo(unbroken.output(0));
  }

  /** Loads a library as it is, or from a copy that it deletes at once, as many jars do. */
  public static final class Kernel {
    private long calls;

    static native int triple(int value);

    @SuppressWarnings("restricted")
    public static void main(String[] args) throws Throwable {
      MPI.Init(args);
      Path library = Path.of("libkernel.so").toAbsolutePath();
      if (args[0].equals("unpacked")) {
        Path copy = Files.createTempFile("libkernel", ".so");
        Files.write(copy, Files.readAllBytes(library));
        System.load(copy.toString());
        Files.delete(copy);
      } else {
        System.load(library.toString());
      }
      MethodHandle next =
          Linker.nativeLinker()
              .downcallHandle(
                  SymbolLookup.loaderLookup().findOrThrow("next"),
                  FunctionDescriptor.of(JAVA_INT, JAVA_INT));
      Kernel kernel = new Kernel();
      int value = 1;
      for (; kernel.calls < 4; kernel.calls++) {
        value = (int) next.invokeExact(triple(value));
        MPI.COMM_WORLD.barrier();
      }
      System.out.println(value);
      MPI.Finalize();
    }
  }

  @Test
  @Tag("slow")
  void anUnknownLibraryDeclinesUntilTheUserVouchesForIt(Jobs jobs) throws Exception {
    Job doubted = kernel(jobs, "unpacked");
    assertThat(doubted.run("--every", "never", "--at", "0:3").expect(0).err())
        .containsPattern("declined.*'libkernel\\d+.so'.*Kernel.main.*--reload-native kernel,");

    Job vouched = kernel(jobs, "unpacked");
    vouched
        .run(
            "--reload-native", "kernel", "--every", "never", "--at", "0:2:kill", "--at", "0:4:kill")
        .expect(0);
    assertThat(vouched.events("resuming")).hasSize(2);
    assertThat(vouched.output(0)).isEqualTo("121\n");
  }

  @Test
  @Tag("slow")
  void aRestartNeedsTheSameLibrary(Jobs jobs) throws Exception {
    Job job = kernel(jobs, "in place");
    job.run("--reload-native", "./libkernel.so", "--every", "never", "--at", "0:3:stop").expect(75);
    compile(job, 5);
    assertThat(job.run().err()).contains("libkernel.so has changed since the checkpoint");

    compile(job, 3);
    job.run("--every", "never", "--at", "0:4:kill").expect(0);
    assertThat(job.events("declined")).isEmpty();
    assertThat(job.output(0)).isEqualTo("121\n");
  }

  private static Job kernel(Jobs jobs, String how) throws Exception {
    Job job = jobs.of(1, Kernel.class, how);
    compile(job, 3);
    return job;
  }

  private static void compile(Job job, int factor) throws Exception {
    Files.writeString(
        job.home().resolve("kernel.c"),
        """
        int Java_%s_triple(void *env, void *type, int value) { return %d * value; }
        int next(int value) { return value + 1; }
        """
            .formatted(Kernel.class.getName().replace('.', '_').replace("$", "_00024"), factor));
    Process compiler =
        new ProcessBuilder("cc", "-shared", "-fPIC", "-o", "libkernel.so", "kernel.c")
            .directory(job.home().toFile())
            .start();
    assertThat(compiler.waitFor()).isZero();
  }
}
