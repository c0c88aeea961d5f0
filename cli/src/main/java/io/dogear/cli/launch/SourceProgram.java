package io.dogear.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * A program that was given as a source file, and has been compiled for this command.
 *
 * @param classes a scratch directory, which is removed when the command exits
 */
public record SourceProgram(Path classes, String mainClass) {
  private static final String MPI_FILE = "mpi.File";
  private static final String AMBIGUOUS_FILE_ADVICE =
      ". To say which class File means, add \"import mpi.File;\" or \"import java.io.File;\"";

  /**
   * Compiles a file, with the sources that it uses from the same tree of packages.
   *
   * @param preview whether the program may use the JDK's preview features
   * @param messages takes the compiler's errors
   * @throws IllegalArgumentException with a message for the user
   */
  public static SourceProgram compile(Path file, String classPath, boolean preview, Writer messages)
      throws IOException {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    if (!Files.isRegularFile(file)) {
      throw new IllegalArgumentException("there is no source file " + file);
    } else if (javac == null) {
      throw new IllegalArgumentException("this Java has no compiler for " + file + "; use a JDK");
    }
    List<String> options = new ArrayList<>(List.of("-g", "-nowarn", "-proc:none"));
    if (preview) {
      options.addAll(List.of("--enable-preview", "--source", "" + Runtime.version().feature()));
    }
    try (StandardJavaFileManager files = javac.getStandardFileManager(null, null, UTF_8)) {
      var source = files.getJavaFileObjects(file);
      JavacTask parser = (JavacTask) javac.getTask(null, files, _ -> {}, options, null, source);
      CompilationUnitTree unit = parser.parse().iterator().next();
      String prefix = unit.getPackage() == null ? "" : unit.getPackageName() + ".";
      Path classes = PrivateFiles.scratchName();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> PrivateFiles.remove(classes)));
      PrivateFiles.makeNewDirectory(classes);
      options.addAll(List.of("-d", classes.toString(), "-cp", classPath, "-Xprefer:source"));
      options.addAll(List.of("-sourcepath", sourceRoot(file, prefix)));
      StringWriter said = new StringWriter();
      if (javac.getTask(said, files, null, options, null, source).call()) {
        messages.append(said.toString()).flush();
      } else if (!said.toString().contains(MPI_FILE)
          || !javac.getTask(null, withoutMpiFile(files), _ -> {}, options, null, source).call()) {
        messages.append(said.toString()).flush();
        boolean ambiguous = said.toString().lines().anyMatch(SourceProgram::namesBothFiles);
        throw new IllegalArgumentException(
            file + " does not compile" + (ambiguous ? AMBIGUOUS_FILE_ADVICE : ""));
      }
      return new SourceProgram(classes, prefix + mainName(file, unit));
    }
  }

  private static boolean namesBothFiles(String message) {
    return message.contains(MPI_FILE) && message.contains("java.io.File");
  }

  /**
   * The mpiJava dialect has no {@code mpi.File}. So its programs may import both {@code mpi.*} and
   * {@code java.io.*}, and mean {@code java.io.File} by {@code File}.
   */
  private static JavaFileManager withoutMpiFile(StandardJavaFileManager files) {
    return new ForwardingJavaFileManager<>(files) {
      @Override
      public Iterable<JavaFileObject> list(
          Location location, String packageName, Set<JavaFileObject.Kind> kinds, boolean recurse)
          throws IOException {
        List<JavaFileObject> found = new ArrayList<>();
        super.list(location, packageName, kinds, recurse).forEach(found::add);
        if (packageName.equals("mpi")) {
          found.removeIf(each -> inferBinaryName(location, each).equals(MPI_FILE));
        }
        return found;
      }
    };
  }

  /** For {@code src/heat/Solver.java} in the package {@code heat}, the root is {@code src}. */
  private static String sourceRoot(Path file, String packagePrefix) {
    String directory = file.toAbsolutePath().normalize().getParent() + "/";
    String packagePath = "/" + packagePrefix.replace('.', '/');
    return directory.endsWith(packagePath)
        ? directory.substring(0, directory.length() - packagePath.length() + 1)
        : directory;
  }

  /** The class that is named as the file is, or else the first. */
  private static String mainName(Path file, CompilationUnitTree unit) {
    String named = String.valueOf(file.getFileName()).replaceFirst("\\.java$", "");
    List<String> declared =
        unit.getTypeDecls().stream()
            .filter(ClassTree.class::isInstance)
            .map(type -> ((ClassTree) type).getSimpleName().toString())
            .toList();
    return declared.isEmpty() || declared.contains(named) ? named : declared.getFirst();
  }
}
