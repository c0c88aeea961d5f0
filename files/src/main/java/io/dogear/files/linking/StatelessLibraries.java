package io.dogear.files.linking;

import io.dogear.base.jdk.JvmArguments;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The native libraries and functions that keep no state between calls, so that a restart may load
 * them anew: those that Dogear knows, and those for which the user has vouched.
 */
public final class StatelessLibraries {
  /** A rank has a property of this prefix and a library's name for each {@code --reload-native}. */
  public static final String PROPERTY_PREFIX = "dogear.reload-native.";

  /** Bindings of BLAS and LAPACK, and the libraries that they unpack with them. */
  private static final Pattern KNOWN_JNI =
      Pattern.compile(
          "netlib(blas|lapack)jni|jblas(_arch_flavor)?|gfortran|quadmath|gcc_s"
              + "|openblas\\w*|c?blas|lapacke?|m");

  /** A name that another library may well have is left out, since "step" looks like a routine. */
  private static final Pattern LINEAR_ALGEBRA =
      Pattern.compile(
          "((scipy_)?openblas|flexiblas|mkl_|armpl|nvpl_(blas|lapack)).*|blis(64)?(-mt)?|[st]atlas"
              + "|(c|f77|gslc)?blas(64_?)?|lapacke?(64_?)?");

  /** The routines of BLAS and LAPACK. Only LAPACK's old {@code xLACON} saves its variables. */
  private static final Pattern ROUTINE =
      Pattern.compile(
          "(?i)(scipy_)?((cblas|lapacke)_\\w+|(?!.lacon)[sdczi][a-z0-9]{2,7}(_2stage|_rook|_aa|_rk)?_?(_?64_?)?"
              + "|lsame_?|\\w+_get_\\w+)");

  /** The C library's mathematics, but for the functions that change the floating-point mode. */
  private static final Pattern MATHEMATICS = Pattern.compile("(?!fe(?!get|test)).*");

  /** The functions of the C library that only compute, or only ask the system. */
  private static final Pattern C_LIBRARY =
      Pattern.compile(
          "mem(chr|cmp|cpy|move|set)|str(n?len|n?cmp|n?casecmp|n?cpy|n?cat|r?chr|str|c?spn|to[dfl]|toll|toull?)"
              + "|ato(f|i|l|ll)|l{0,2}(abs|div)|qsort|bsearch|to(lower|upper)|sn?printf|sscanf"
              + "|(frexp|ldexp|modf|copysign|scalbn|finite|isinf|isnan)f?|rand_r"
              + "|get(p?pid|e?[ug]id|tid|hostname|pagesize|rusage|timeofday|loadavg)"
              + "|sched_(getcpu|getaffinity|yield)|sysconf|time|clock(_gettime)?|u?sleep|nanosleep");

  private final Set<String> vouched = new ConcurrentSkipListSet<>();

  /** Takes the user's word from this JVM's properties. */
  StatelessLibraries() {
    for (String option : JvmArguments.all()) {
      if (option.startsWith("-D" + PROPERTY_PREFIX)) {
        vouched.add(option.substring(2 + PROPERTY_PREFIX.length()));
      }
    }
  }

  /** The names for which the user has vouched. A restart adds those of its checkpoint. */
  public Set<String> vouched() {
    return vouched;
  }

  /**
   * A library's name without its directory, its version, and what makes a temporary file's name
   * unique: {@code fftw3} for {@code /usr/lib/libfftw3.so.3}, and {@code lz4-java} for {@code
   * liblz4-java-8812345.so}.
   */
  public static String shortName(String library) {
    String file = library.substring(library.lastIndexOf('/') + 1);
    String name =
        file.replaceFirst("\\.(so|tmp)(?![a-z]).*", "")
            .replaceFirst("^(.*-)?lib(?=.)", "")
            .replaceFirst("(?<=.)([-.][-.\\d]*\\d|\\d{5,})$", "");
    return name.isEmpty() ? file : name;
  }

  /**
   * A user may also give the first word of a file's name, as {@code sqlite} for {@code
   * sqlite-3.47-x.so}.
   */
  boolean isVouched(String library) {
    String file = library.substring(library.lastIndexOf('/') + 1);
    return vouched.stream()
        .anyMatch(name -> shortName(name).equals(shortName(file)) || file.startsWith(name + "-"));
  }

  static boolean isKnownJni(String library) {
    return KNOWN_JNI.matcher(shortName(library)).matches();
  }

  /** Whether Dogear knows some of a library's functions. Such a library belongs to the system. */
  static boolean isKnown(String library) {
    return isKnownJni(library) || functionsOf(library) != null;
  }

  static boolean isKnownFunction(String library, String function) {
    Pattern known = functionsOf(library);
    return known != null && known.matcher(function).matches();
  }

  private static @Nullable Pattern functionsOf(String library) {
    String name = shortName(library);
    return switch (name) {
      case "m", "mvec", "quadmath" -> MATHEMATICS;
      case "c", "linux-vdso" -> C_LIBRARY;
      default -> LINEAR_ALGEBRA.matcher(name).matches() ? ROUTINE : null;
    };
  }
}
