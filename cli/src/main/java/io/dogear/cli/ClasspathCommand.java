package io.dogear.cli;

import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code dogear classpath}. */
@Command(
    name = "classpath",
    header = "Print the class path to compile a program against.",
    footer = {"%nExample:", "  javac -cp \"$(dogear classpath)\" -d classes Heat.java"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ClasspathCommand implements Callable<Integer> {
  /** One class from each library that a program may use. Dogear's others stay out of its way. */
  private static final List<String> PUBLIC_CLASSES =
      List.of(
          "mpi.MPI",
          "mpi.Cartcomm",
          "io.dogear.datatype.TypeMap",
          "io.dogear.ckpt.Declined",
          "io.dogear.base.jdk.Memory",
          "org.crac.Core",
          // Plain mpirun has only this class path, and MPI.OBJECT needs these.
          "com.esotericsoftware.kryo.Kryo",
          "com.esotericsoftware.minlog.Log",
          "com.esotericsoftware.reflectasm.ConstructorAccess",
          "org.objenesis.Objenesis",
          "org.jspecify.annotations.Nullable");

  @Mixin Help help;
  @Spec CommandSpec spec;

  @Override
  public Integer call() throws ClassNotFoundException, URISyntaxException {
    StringJoiner path = new StringJoiner(File.pathSeparator);
    for (String name : PUBLIC_CLASSES) {
      path.add(home(Class.forName(name, false, getClass().getClassLoader())).toString());
    }
    spec.commandLine().getOut().println(path);
    return 0;
  }

  /** The jar or directory that a class came from. */
  static Path home(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }
}
