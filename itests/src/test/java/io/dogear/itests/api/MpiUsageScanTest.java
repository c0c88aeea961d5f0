package io.dogear.itests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dogear.messaging.dialect.Dialect;
import io.dogear.messaging.dialect.Linkage;
import io.dogear.messaging.dialect.MissingCall;
import io.dogear.messaging.dialect.MpiUsageScan;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.util.function.Consumer;
import mpi.MPI;
import org.junit.jupiter.api.Test;

class MpiUsageScanTest {
  static final class Main {
    static void main(String[] args) {
      MPI.Init(args);
      Worker.work();
      MPI.Finalize();
    }
  }

  static final class Worker {
    static void work() {
      MPI.COMM_WORLD.Barrier();
    }
  }

  static final class OpenMpi {
    static void main(String[] args) {
      MPI.InitThread(args, MPI.THREAD_SINGLE);
      MPI.Finalize();
    }
  }

  @Test
  void theDialectIsFoundInClassesThatMainOnlyRefersTo() {
    assertThat(MpiUsageScan.of(Main.class.getName(), MpiUsageScanTest::read).dialect())
        .isEqualTo(Dialect.MPI_JAVA);
    assertThat(MpiUsageScan.of(OpenMpi.class.getName(), MpiUsageScanTest::read).dialect())
        .isEqualTo(Dialect.OPEN_MPI);
  }

  @Test
  void aDamagedClassIsLeftToTheJvm() {
    assertThat(MpiUsageScan.of("Broken", _ -> new byte[] {1, 2, 3}).missingCalls()).isEmpty();
  }

  @Test
  void packagesBelowOursBelongToTheProgram() {
    assertThat(Linkage.isProvided("mpi.Win")).isTrue();
    assertThat(Linkage.isProvided("mpi.examples.Ring")).isFalse();
    assertThat(Linkage.isProvided("mpirun.Main")).isFalse();
  }

  @Test
  void theJvmsOwnLinkErrorsAreExplained() {
    ClassDesc intercomm = ClassDesc.of("mpi.Intercomm");
    assertThat(explain(code -> code.invokestatic(intercomm, "getParent", ConstantDescs.MTD_void)))
        .startsWith(
            "The program needs mpi.Intercomm.getParent, but Dogear does not support dynamic");
    assertThat(explain(code -> code.new_(ClassDesc.of("mpi.Vector"))))
        .startsWith("The program needs mpi.Vector, which Dogear does not have");
    assertThat(
            explain(
                code -> code.getstatic(ClassDesc.of("mpi.MPI"), "NO_SUCH", ConstantDescs.CD_int)))
        .startsWith("The program needs mpi.MPI.NO_SUCH, which Dogear does not have");
    assertThat(explain(code -> code.new_(ClassDesc.of("mpi.examples.Gone")))).isNull();
    assertThat(MissingCall.explain(new IllegalStateException("mpi.Win"))).isNull();
  }

  /** Runs an instruction as a class's initialiser. */
  private static String explain(Consumer<CodeBuilder> instruction) {
    byte[] classFile =
        ClassFile.of()
            .build(
                ClassDesc.of(MpiUsageScanTest.class.getPackageName(), "Linking"),
                type ->
                    type.withMethodBody(
                        "<clinit>",
                        ConstantDescs.MTD_void,
                        ClassFile.ACC_STATIC,
                        instruction.andThen(CodeBuilder::return_)));
    Throwable thrown =
        catchThrowable(() -> MethodHandles.lookup().defineHiddenClass(classFile, true));
    assertThat(thrown).isInstanceOf(LinkageError.class);
    return MissingCall.explain(new RuntimeException(thrown));
  }

  private static byte[] read(String internalName) {
    try (InputStream in =
        MpiUsageScanTest.class.getResourceAsStream("/" + internalName + ".class")) {
      return in == null ? null : in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
