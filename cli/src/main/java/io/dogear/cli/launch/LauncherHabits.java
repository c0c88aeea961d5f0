package io.dogear.cli.launch;

import java.nio.file.Path;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** What people are used to typing after {@code mpirun}, {@code mpjrun.sh} and {@code java}. */
final class LauncherHabits {
  private static final String JVM_OPTION =
      "-[DX].+|-[ed]s?a(:.*)?|-(en|dis)able(system)?assertions(:.*)?|-(agentlib|agentpath|javaagent):.*"
          + "|-verbose:.*|-server|--enable-preview";

  private static final Set<String> JVM_OPTIONS_WITH_VALUES =
      Set.of("--add-exports", "--add-modules", "--add-opens", "--enable-native-access");

  /** These options of a launcher are named without their dashes, as one or two are accepted. */
  private static final Set<String> PLACEMENTS =
      Set.of(
          "H",
          "host",
          "hosts",
          "f",
          "hostfile",
          "machinefile",
          "machinesfile",
          "rankfile",
          "N",
          "npernode",
          "ppn",
          "map-by",
          "rank-by",
          "bind-to",
          "report-bindings",
          "mca",
          "gmca",
          "prefix");

  private LauncherHabits() {}

  /** Whether a word is the {@code java} that {@code mpirun} would start. */
  static boolean isJava(String word) {
    return word.equals("java") || word.endsWith("/bin/java");
  }

  /**
   * Dogear's options for a word that is not one of them. A word that is no habit comes back as it
   * is.
   *
   * @param rest the following words, from which the word's values are taken
   * @throws IllegalArgumentException with a hint, for a habit that has no translation
   */
  static List<List<String>> translate(String word, Deque<String> rest) {
    String name = word.split("=", 2)[0];
    if (isJava(word)) {
      requireOwnJava(word);
      return List.of();
    } else if (word.matches("(?s)" + JVM_OPTION)) {
      return option("-J" + word);
    } else if (JVM_OPTIONS_WITH_VALUES.contains(name)) {
      return option("-J" + name + "=" + valueOf(word, rest));
    } else if (word.matches("-np?\\d+")) {
      return option("-n", word.replaceFirst("-np?", ""));
    }
    String bare = name.replaceFirst("^--?", "");
    if (PLACEMENTS.contains(bare)) {
      throw new IllegalArgumentException(
          "%s is an option for the launcher that starts ranks on other hosts. Give it inside --launcher, as in --launcher 'mpirun --hostfile hosts'"
              .formatted(name));
    }
    return switch (bare) {
      case "np", "n", "c", "ntasks" -> option("-n", valueOf(word, rest));
      case "tag-output", "l", "label", "prepend-rank" -> option("--tag-output");
      case "env", "genv" -> option("-x", valueOf(name, rest) + "=" + valueOf(name, rest));
      // Dogear needs no permission for either.
      case "oversubscribe", "allow-run-as-root" -> List.of();
      case "dev" -> device(valueOf(word, rest));
      case "wd", "wdir" ->
          throw new IllegalArgumentException(
              "ranks work in the directory where dogear is started, so use cd in place of " + name);
      case "output-filename" ->
          throw new IllegalArgumentException(
              "use --output DIR in place of " + name + ", for one file for each rank");
      default -> option(word);
    };
  }

  private static void requireOwnJava(String word) {
    Path own = Path.of(System.getProperty("java.home"), "bin", "java");
    if (!word.equals("java") && !Path.of(word).toFile().getAbsoluteFile().equals(own.toFile())) {
      throw new IllegalArgumentException(
          "ranks run on Dogear's own JDK, %s. Leave out %s, and set DOGEAR_JAVA_HOME if you want another JDK 25"
              .formatted(own, word));
    }
  }

  /** MPJ Express's choice between one host and a cluster. */
  private static List<List<String>> device(String device) {
    if (device.toLowerCase(Locale.ROOT).equals("multicore")) {
      return option("--launcher", "local");
    }
    throw new IllegalArgumentException(
        "Dogear has no device %s. Leave out -dev to run on this host, or use --launcher 'mpirun --hostfile machines' to run on several"
            .formatted(device));
  }

  private static String valueOf(String word, Deque<String> rest) {
    String[] nameAndValue = word.split("=", 2);
    if (nameAndValue.length == 2) {
      return nameAndValue[1];
    } else if (rest.isEmpty()) {
      throw new IllegalArgumentException(word + " needs a value");
    }
    return rest.removeFirst();
  }

  private static List<List<String>> option(String... words) {
    return List.of(List.of(words));
  }
}
