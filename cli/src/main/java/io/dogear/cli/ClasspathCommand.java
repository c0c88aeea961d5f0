package io.dogear.cli;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.ckpt.Declined;
import io.dogear.cli.command.BaseCommand;
import io.dogear.datatype.Order;
import io.dogear.files.output.RankOutput;
import io.dogear.image.JvmImage;
import io.dogear.recovery.check.Job;
import io.dogear.store.Checkpoint;
import java.io.File;
import java.util.List;
import java.util.StringJoiner;
import picocli.CommandLine.Command;

/** {@code dogear classpath}. */
@Command(
    name = "classpath",
    header = "Print the class path to compile a program against.",
    footer = {"%nExample:", "  javac -cp \"$(dogear classpath)\" -d classes Heat.java"})
final class ClasspathCommand extends BaseCommand {
  /** One class from each library that a program may use. Dogear's others stay out of its way. */
  private static final List<String> PUBLIC_CLASSES =
      List.of(
          "mpi.MPI",
          "mpi.Cartcomm",
          Order.class.getName(),
          Declined.class.getName(),
          DamagedDataException.class.getName(),
          "org.crac.Core",
          // Plain mpirun has only this class path, and declared state refers to these.
          Checkpoint.class.getName(),
          RankOutput.class.getName(),
          JvmImage.class.getName(),
          // MPI.OBJECT needs these under plain mpirun.
          "com.esotericsoftware.kryo.Kryo",
          "com.esotericsoftware.minlog.Log",
          "com.esotericsoftware.reflectasm.ConstructorAccess",
          "org.objenesis.Objenesis",
          "org.jspecify.annotations.Nullable");

  @Override
  public Integer call() {
    out().println(publicClassPath());
    return 0;
  }

  static String publicClassPath() {
    StringJoiner path = new StringJoiner(File.pathSeparator);
    for (String name : PUBLIC_CLASSES) {
      path.add(Job.classPathOf(Class.forName(ClasspathCommand.class.getModule(), name)));
    }
    return path.toString();
  }
}
