package io.dogear.itests;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.conditions.ArchConditions.be;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.GeneralCodingRules.ACCESS_STANDARD_STREAMS;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.Jvmti;
import io.dogear.base.thread.DogearThread;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the product to the rules in docs/architecture.md. */
class ArchitectureTest {
  private static final Path ROOT = Path.of(System.getProperty("dogear.root"));
  private static final Set<String> API_PACKAGES =
      Set.of(System.getProperty("dogear.api.packages").split("\\|"));
  private static final String[] JDK_PACKAGES = {
    "io.dogear.base.jdk..",
    "io.dogear.datatype.jdk..",
    "io.dogear.files.jdk..",
    "io.dogear.image.jdk.."
  };

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("/io/dogear/examples/"))
          .importPackages("io.dogear", "mpi", "mpjbuf");

  /** The code that runs in a rank's JVM. Two packages also hold a thread of the supervisor's. */
  private static final DescribedPredicate<JavaClass> RANK_CODE =
      inModules("base datatype messaging store files image ckpt")
          .or(resideInAnyPackage("..recovery.rank", "..recovery.input", "..recovery.control"))
          .and(not(named("InputFeed", "Lease")));

  /** The JDK's constructors and methods that start threads, or make something that does. */
  private static final Pattern MAKES_THREADS =
      Pattern.compile(
          "java\\.lang\\.Thread\\.(ofPlatform|ofVirtual|startVirtualThread)"
              + "|java\\.lang\\.ref\\.Cleaner\\.create"
              + "|java\\.util\\.Timer\\.<init>"
              + "|java\\.util\\.concurrent\\.(Executors\\.new\\w+|\\w*ThreadPoolExecutor\\.<init>"
              + "|ForkJoinPool\\.<init>|CompletableFuture\\.(\\w+Async|delayedExecutor))");

  @ParameterizedTest(name = "{0} may use: {1}")
  @CsvSource({
    "base, ''",
    "datatype, base",
    "messaging, base datatype",
    "store, base",
    "files, base store",
    "image, base datatype store files",
    "ckpt, base datatype messaging store files image",
    "recovery, base datatype messaging store files image ckpt",
    "cli, base datatype messaging store files image ckpt recovery",
    "testkit, base datatype messaging store files image ckpt recovery cli"
  })
  void dependenciesPointDownwardsOnly(String module, String below) {
    noClasses()
        .that(inModules(module))
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("io.dogear..", "mpi", "mpjbuf")
                .and(not(inModules(module + " " + below))))
        .check(PRODUCT);
  }

  /** What a module must not know, beyond the modules that it may not use. */
  @ParameterizedTest(name = "{0} knows nothing of {1}")
  @CsvSource({
    "messaging, checkpoints, io\\.dogear\\.base\\.failure\\.CheckpointDeclinedException",
    "ckpt, launching, java\\.lang\\.ProcessBuilder.*",
    "recovery, the command line, picocli\\..*",
    "base datatype messaging store files image ckpt recovery cli, JUnit, org\\.junit\\..*"
  })
  void aModuleKeepsToItsJob(String modules, String subject, String classNames) {
    noClasses()
        .that(inModules(modules))
        .should()
        .dependOnClassesThat()
        .haveNameMatching(classNames)
        .because("it knows nothing of " + subject)
        .check(PRODUCT);
  }

  @Test
  void everyClassIsInAKnownModule() {
    classes()
        .should(
            be(inModules("base datatype messaging store files image ckpt recovery cli testkit")))
        .check(PRODUCT);
  }

  @Test
  void packagesFormNoCycles() {
    slices().matching("(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void theEngineKnowsNoFilesAndNoThreads() {
    noClasses()
        .that()
        .resideInAnyPackage("..messaging.engine..", "..messaging.collective..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.nio.file..", "java.util.concurrent..")
        .check(PRODUCT);
  }

  /** An image only saves the streams, and a PlainRank has no supervisor to speak for it. */
  @Test
  void theLibrariesPrintNothing() {
    noClasses()
        .that(inModules("base datatype messaging store files image ckpt"))
        .and(not(named("JvmDefaults", "JvmEnvironment", "PlainRank")))
        .should(ACCESS_STANDARD_STREAMS)
        .check(PRODUCT);
  }

  @Test
  void everyPackageIsCheckedForNulls() {
    assertThat(packages())
        .filteredOn(each -> !each.isAnnotatedWith(NullMarked.class))
        .extracting(JavaPackage::getName)
        .isEmpty();
  }

  @Test
  void everyPackageButTheApiIsMarkedInternal() {
    assertThat(packages())
        .filteredOn(each -> !each.isAnnotatedWith("org.jetbrains.annotations.ApiStatus$Internal"))
        .extracting(JavaPackage::getName)
        .containsExactlyInAnyOrderElementsOf(API_PACKAGES);
  }

  @Test
  void theApiShowsNoInternalOrThirdPartyType() {
    classes().should(new ApiBoundary(API_PACKAGES)).check(PRODUCT);
  }

  @Test
  void theBoundaryRuleFindsEachPlantedLeak() {
    String leaky = LeakyApi.class.getName();
    assertThat(
            classes()
                .should(new ApiBoundary(Set.of(LeakyApi.class.getPackageName())))
                .evaluate(new ClassFileImporter().importClasses(LeakyApi.class))
                .getFailureReport()
                .getDetails())
        .containsExactlyInAnyOrder(
            leaky + " shows io.dogear.base.thread.Agent",
            leaky + ".field shows io.dogear.store.JobStore",
            leaky + ".result() shows io.dogear.store.JobStore",
            "%1$s.parameter(%1$s$NotPublic) shows %1$s$NotPublic".formatted(leaky),
            leaky + ".thrown() shows com.grack.nanojson.JsonParserException");
  }

  @Test
  void noTwoTopLevelClassesShareASimpleName() throws IOException {
    List<Path> files = new ArrayList<>(sources("main"));
    files.addAll(sources("test"));
    assertThat(
            files.stream()
                .filter(file -> !file.endsWith("package-info.java"))
                .collect(groupingBy(Path::getFileName))
                .values())
        .hasSizeGreaterThan(PRODUCT.size() / 2)
        .filteredOn(sameName -> sameName.size() > 1)
        .isEmpty();
  }

  @Test
  void onlyTheJdkPackagesUseJdkInternals() {
    noClasses()
        .that()
        .resideOutsideOfPackages(JDK_PACKAGES)
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("jdk.internal..", "sun..")
                .or(belongToAnyOf(JdkInternals.class, Jvmti.class)))
        .check(PRODUCT);
  }

  /** A class that is looked up by its name is no dependency in the bytecode. */
  @Test
  void onlyTheJdkPackagesNameJdkInternalsInStrings() throws IOException {
    Pattern jdkPackage = Pattern.compile("/io/dogear/(base|datatype|files|image)/jdk/");
    Pattern internalName = Pattern.compile("\"L?(jdk[./]internal|sun)[./][a-z./]*[A-Z]");
    List<Path> offenders = new ArrayList<>();
    for (Path file : sources("main")) {
      // A benchmark stands for a user's program, which may use what it likes.
      if (!jdkPackage.matcher(file.toString()).find()
          && !file.startsWith(ROOT.resolve("benchmarks"))
          && internalName.matcher(Files.readString(file)).find()) {
        offenders.add(file);
      }
    }
    assertThat(offenders).isEmpty();
  }

  /** Any other thread would be taken for the program's. A restore makes the program's own. */
  @Test
  void aRankMakesOnlyDogearThreads() {
    noClasses()
        .that(RANK_CODE)
        .and(not(named("DogearThread", "RankRuntime")))
        .and()
        .resideOutsideOfPackage("io.dogear.image.jdk.threads")
        .should()
        .accessTargetWhere(describe("it makes a thread", ArchitectureTest::makesOtherThread))
        .check(PRODUCT);
  }

  /**
   * Two exceptions link a native function once, and the rank works without that function. The third
   * wakes waiters for a checkpoint, which is declined if that fails. The fourth serves a single cut
   * too, the fifth hands its threads' failures to its caller, and the last never starts the thread
   * that it makes.
   */
  @Test
  void dogearThreadsComeFromServiceThreads() {
    noClasses()
        .that(
            not(
                named(
                    "DogearThread",
                    "ServiceThreads",
                    "LibraryCopy",
                    "CoreAffinity",
                    "ThreadStopper",
                    "SaverWatchdog",
                    "ParallelFsync",
                    "LauncherThread")))
        .should()
        .accessTargetWhere(
            describe(
                "it makes a DogearThread",
                access ->
                    access.getTargetOwner().isEquivalentTo(DogearThread.class)
                        && Set.of("<init>", "start").contains(access.getName())))
        .check(PRODUCT);
  }

  private static boolean makesOtherThread(JavaAccess<?> access) {
    JavaClass owner = access.getTargetOwner();
    if (access.getName().equals("<init>") && owner.isAssignableTo(Thread.class)) {
      return !owner.isEquivalentTo(DogearThread.class);
    }
    return MAKES_THREADS.matcher(owner.getName() + "." + access.getName()).matches();
  }

  private static DescribedPredicate<JavaClass> inModules(String names) {
    List<String> modules = List.of(names.split(" "));
    return describe("are in " + modules, type -> modules.contains(moduleOf(type)));
  }

  /** A module is named after its package, but for the packages whose names users depend on. */
  private static String moduleOf(JavaClass type) {
    String name = type.getPackageName();
    return switch (name) {
      case "mpi", "mpjbuf" -> "messaging";
      case "io.dogear.recovery.check" -> "cli";
      default -> name.replaceFirst("^io\\.dogear\\.(\\w+).*", "$1");
    };
  }

  /** These top-level classes, and the classes inside them. */
  private static DescribedPredicate<JavaClass> named(String... simpleNames) {
    Pattern names = Pattern.compile(".*\\.(" + String.join("|", simpleNames) + ")(\\$.*)?");
    return describe("are " + List.of(simpleNames), type -> names.matcher(type.getName()).matches());
  }

  private static List<JavaPackage> packages() {
    return PRODUCT.stream().map(JavaClass::getPackage).distinct().toList();
  }

  /** Every module's Java files, of the source set "main" or "test". */
  private static List<Path> sources(String sourceSet) throws IOException {
    List<Path> files = new ArrayList<>();
    try (Stream<Path> modules = Files.list(ROOT)) {
      for (Path module : modules.toList()) {
        Path directory = module.resolve("src/" + sourceSet + "/java");
        if (Files.isDirectory(directory)) {
          try (Stream<Path> all = Files.find(directory, 20, (_, file) -> file.isRegularFile())) {
            all.forEach(files::add);
          }
        }
      }
    }
    return files;
  }
}
