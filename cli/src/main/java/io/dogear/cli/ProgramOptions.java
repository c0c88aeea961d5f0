package io.dogear.cli;

import io.dogear.cli.command.OptionTable;
import io.dogear.cli.launch.CommandWords;
import io.dogear.cli.launch.SourceProgram;
import io.dogear.files.linking.StatelessLibraries;
import io.dogear.image.loader.ClassPath;
import io.dogear.messaging.dialect.ArgumentConvention;
import io.dogear.messaging.transport.shm.SharedMemory;
import io.dogear.recovery.control.ProgramInvocation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Names a program and its ranks, as {@code java} and {@code mpirun} would take them. */
@SuppressWarnings("NullAway.Init") // declare sets the command.
final class ProgramOptions {
  static final int UNSET = Integer.MIN_VALUE;

  int ranks = UNSET;
  int maxRanks = SharedMemory.MAX_RANKS;

  private @Nullable String classPath;
  private @Nullable List<String> jarAndArguments;
  final List<String> jvmOptions = new ArrayList<>();
  private List<String> variables = new ArrayList<>();
  @Nullable ArgumentConvention convention;
  private List<String> mainAndArguments = new ArrayList<>();

  /** The whole command, as the parser has seen it. */
  private CommandWords typed = new CommandWords(List.of(), List.of());

  private CommandSpec spec;

  void declare(OptionTable options) {
    spec = options.command();
    spec.preprocessor((words, _, _, _) -> translate(words));
    options.number(
        "-n, -np=N",
        given -> ranks = given,
        "The number of ranks. In a batch job, 'dogear run' defaults to the number that you asked the scheduler for.");
    options.text(
        "-cp, -classpath, --class-path=CLASSPATH",
        given -> classPath = given,
        "The program's class path. Default: $CLASSPATH, or the current directory.");
    options.raw(
        "-jar=JAR",
        (words, _, _) -> readJar(words),
        "The program's executable jar, in place of -cp and MAIN. All words after the jar are the program's arguments.");
    options.raw(
        "-J=OPTION",
        (words, _, _) -> readJvmOption(words),
        "An option for the ranks' JVMs, such as -J-Xmx4g. In it, {rank} stands for the rank's number. The options that start with -D or -X need no -J.");
    options.repeated(
        "-x=NAME[=VALUE]",
        new Variable(),
        given -> variables = given,
        "Set this environment variable for all ranks. Without =VALUE, pass on the value that the variable has now. May be repeated.");
    options.value(
        "--arguments=plain|mpj",
        ArgumentConvention.class,
        new Convention(),
        given -> convention = given,
        "With 'plain', main gets only your arguments. With 'mpj', three arguments come before yours, as under MPJ Express. By default, Dogear works out from the class files which form main expects.");
    options.words(
        "--reload-native=NAME",
        this::reloadNative,
        "Allow checkpoints although the program uses this native library, and load the library again after a restart. Give this only if the library keeps no state between calls, which Dogear can't check. May be repeated.");
    options.rest(
        "MAIN ARGS",
        given -> mainAndArguments = given,
        "The main class or a source file such as Heat.java, and its arguments.");
  }

  private void reloadNative(List<String> names) {
    for (String name : names) {
      if (name.isBlank()) {
        throw misuse("--reload-native needs a library's name, such as fftw3; is a variable unset?");
      }
      String option = "-D" + StatelessLibraries.PROPERTY_PREFIX + name.strip();
      if (!jvmOptions.contains(option)) {
        jvmOptions.add(option);
      }
    }
  }

  /** The parser's stack has the first word on top. Gives false, so that the parser goes on. */
  private boolean translate(Stack<String> words) {
    try {
      typed = CommandWords.read(spec, words.reversed());
    } catch (IllegalArgumentException e) {
      throw misuse(String.valueOf(e.getMessage()));
    }
    words.clear();
    words.addAll(typed.toList().reversed());
    return false;
  }

  /** The values that these {@code -x} options give. */
  static Map<String, String> assignments(List<String> variables) {
    Map<String, String> values = new HashMap<>();
    for (String variable : variables) {
      String[] nameAndValue = variable.split("=", 2);
      if (nameAndValue.length == 2) {
        values.put(nameAndValue[0], nameAndValue[1]);
      }
    }
    return values;
  }

  /** The command with the class path spelled out, for a later shell that has no $CLASSPATH. */
  CommandWords selfContained() {
    String inherited = System.getenv("CLASSPATH");
    return classPath == null && jarAndArguments == null
        ? typed.with(List.of("-cp", inherited == null ? "." : inherited))
        : typed;
  }

  List<String> variableNames() {
    return variables.stream().map(variable -> variable.split("=", 2)[0]).toList();
  }

  /** The program, which is compiled first if it is a source file. */
  ProgramInvocation invocation() throws IOException {
    if (ranks == UNSET) {
      throw misuse("give the number of ranks, as in -n 4");
    }
    if (ranks < 1 || ranks > maxRanks) {
      throw misuse("-n must be from 1 to " + maxRanks + ", not " + ranks);
    }
    if (jarAndArguments != null) {
      if (classPath != null) {
        throw misuse("give either -cp and a main class, or -jar");
      }
      return new ProgramInvocation(jarAndArguments.getFirst(), null, tail(jarAndArguments));
    }
    if (mainAndArguments.isEmpty()) {
      throw misuse("name the program, with FILE.java, -cp CLASSPATH MAIN or -jar JAR");
    }
    String path = classPath != null ? classPath : System.getenv().getOrDefault("CLASSPATH", ".");
    String main = mainAndArguments.getFirst();
    if (!main.endsWith(".java")) {
      return new ProgramInvocation(path, main, tail(mainAndArguments));
    }
    try {
      SourceProgram source =
          SourceProgram.compile(
              Path.of(main),
              ClassPath.withWildcardsExpanded(path)
                  + File.pathSeparator
                  + ClasspathCommand.publicClassPath(),
              jvmOptions.contains("--enable-preview"),
              spec.commandLine().getErr());
      return new ProgramInvocation(
          source.classes() + File.pathSeparator + path, source.mainClass(), tail(mainAndArguments));
    } catch (IllegalArgumentException e) {
      throw misuse(String.valueOf(e.getMessage()));
    }
  }

  /** These options as words for another command, but for the program and its ranks. */
  List<String> words() {
    List<String> words = new ArrayList<>();
    jvmOptions.forEach(option -> words.add("-J" + option));
    variables.forEach(variable -> words.addAll(List.of("-x", variable)));
    if (convention != null) {
      words.add("--arguments=" + convention.name().toLowerCase(Locale.ROOT));
    }
    return words;
  }

  ParameterException misuse(String message) {
    return new ParameterException(spec.commandLine(), message);
  }

  private static List<String> tail(List<String> words) {
    return words.subList(1, words.size());
  }

  /** Takes the jar and all that follows, even what looks like an option of ours. */
  private void readJar(Stack<String> words) {
    List<String> taken = new ArrayList<>(List.of(pop(words, "-jar needs a file")));
    taken.addAll(words.reversed());
    words.clear();
    jarAndArguments = taken;
  }

  /** Takes one word, even if it looks like an option of ours. */
  private void readJvmOption(Stack<String> words) {
    String word = pop(words, "-J needs an option, as in -J-Xmx4g");
    if (!word.startsWith("-") && !word.startsWith("@")) {
      throw misuse("'" + word + "' is not a JVM option: write -J-" + word);
    }
    jvmOptions.add(word);
  }

  private String pop(Stack<String> words, String missing) {
    if (words.isEmpty()) {
      throw misuse(missing);
    }
    return words.pop();
  }

  static final class Convention implements CommandLine.ITypeConverter<ArgumentConvention> {
    @Override
    public ArgumentConvention convert(String word) {
      return switch (word) {
        case "plain" -> ArgumentConvention.PLAIN;
        case "mpj" -> ArgumentConvention.MPJ;
        default -> throw new CommandLine.TypeConversionException("give plain or mpj, not " + word);
      };
    }
  }

  static final class Variable implements CommandLine.ITypeConverter<String> {
    @Override
    public String convert(String word) {
      if (!word.matches("(?s)[A-Za-z_]\\w*(=.*)?")) {
        throw new CommandLine.TypeConversionException("give NAME or NAME=VALUE, not " + word);
      }
      return word;
    }
  }
}
