package io.dogear.recovery.supervisor;

import com.grack.nanojson.JsonWriter;
import io.dogear.image.loader.ClassFile;
import io.dogear.image.loader.Program;
import io.dogear.messaging.dialect.ArgumentConvention;
import io.dogear.messaging.dialect.MpiUsageScan;
import io.dogear.recovery.control.ProgramInvocation;
import io.dogear.recovery.text.Units;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a command asks to run: a program with its arguments, on so many ranks. */
public final class JobSpec {
  final ProgramInvocation invocation;
  final int ranks;
  final List<String> jvmOptions;
  final @Nullable ArgumentConvention convention;
  final MpiUsageScan usage;

  /** The program on the user's class path. {@link ProgramCopies} closes it once there is a copy. */
  final Program program;

  /**
   * Finds the program and reads its class files, but runs none of it.
   *
   * @param convention what the user says that {@code main} expects in its arguments, if anything
   * @throws io.dogear.image.loader.ProgramLoadException if it is not there
   */
  public JobSpec(
      ProgramInvocation invocation,
      int ranks,
      List<String> jvmOptions,
      @Nullable ArgumentConvention convention) {
    LocaleCheck.requireReadable(invocation);
    this.jvmOptions = List.copyOf(jvmOptions);
    this.invocation = invocation;
    this.ranks = ranks;
    this.program = invocation.locate();
    this.usage = MpiUsageScan.of(program.mainClassName(), this::classFile);
    this.convention = convention;
  }

  private byte @Nullable [] classFile(String internalName) {
    ClassFile file = program.loader().classFile(internalName.replace('/', '.'));
    return file == null ? null : file.bytes();
  }

  /** The binary name of the main class. */
  public String mainClass() {
    return program.mainClassName();
  }

  /** A sentence for each MPI call in the program that Dogear does not have. */
  public List<String> missingCalls() {
    return usage.missingCalls();
  }

  /** Tells this job from another, in words. */
  String command() {
    return commandOn(ranks);
  }

  String commandOn(int count) {
    String given = invocation.arguments().isEmpty() ? "" : " " + arguments();
    return mainClass() + given + " on " + Units.count(count, "rank");
  }

  /** The arguments as a checkpoint records them. */
  String arguments() {
    return JsonWriter.string(invocation.arguments());
  }
}
