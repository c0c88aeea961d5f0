package io.dogear.recovery.launch;

import io.dogear.ckpt.runtime.JvmFlags;
import io.dogear.image.jdk.agent.ToolFiles;
import io.dogear.image.settings.SupervisorEnvironment;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.rank.HeapShareKeeper;
import io.dogear.recovery.rank.RankMain;
import io.dogear.recovery.rank.TaggedOutput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The command that starts a rank's JVM, with the supervisor's own JDK and classes. Every option
 * that Dogear gives a rank, beyond those of {@code jvm.options}, is chosen here.
 */
public final class RankJvm {
  /** Names the cache of loaded classes that fits this JDK and class path, if there is one. */
  public static final String CACHE_PROPERTY = "dogear.rank.cache";

  /** The part of a host's memory that its ranks' heaps share. */
  private static final int HOST_PERCENT = 70;

  /** The part of a host's memory that a JVM takes for its heap if it is left alone. */
  private static final int JVM_PERCENT = 25;

  /**
   * The old generation is at least this many times the young one. The parallel collector puts large
   * arrays into the old generation only, so a larger young one would limit the program's data.
   */
  private static final int MIN_NEW_RATIO = 8;

  /**
   * Three times the JVM's own counts of calls before a method is first compiled. A rank has no idle
   * core, and its start calls hundreds of methods too seldom to repay their compiling.
   */
  private static final List<String> LATER_COMPILING =
      List.of(
          "-XX:Tier3InvocationThreshold=600",
          "-XX:Tier3MinInvocationThreshold=300",
          "-XX:Tier3CompileThreshold=6000");

  private static final Pattern MAX_HEAP = Pattern.compile("-Xmx|MaxHeapSize=|RAMPercentage=");
  private static final Pattern YOUNG_GENERATION = Pattern.compile("-Xmn|NewSize=|NewRatio=");

  private final List<String> userOptions;
  private final boolean tagsOutput;

  /** The user's options override Dogear's defaults. */
  public RankJvm(List<String> userOptions, boolean tagsOutput) {
    this.tagsOutput = tagsOutput;
    this.userOptions = List.copyOf(userOptions);
  }

  /** The start of a command that runs one of Dogear's classes in another JVM like this one. */
  public static List<String> java(String classPath) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(JvmFlags.required());
    // A killed JVM would leave its file of performance counters behind.
    command.add("-XX:+PerfDisableSharedMem");
    command.addAll(List.of("-cp", classPath));
    return command;
  }

  /** The options that give a rank its share of a host with this many ranks. */
  public List<String> sizing(int ranksOnHost) {
    String chosen =
        String.join(" ", userOptions)
            + " "
            + System.getenv("JAVA_TOOL_OPTIONS")
            + " "
            + System.getenv("JDK_JAVA_OPTIONS");
    return defaults(chosen, ranksOnHost, Runtime.getRuntime().availableProcessors());
  }

  /** The command up to the arguments of {@link RankMain}, with these {@link #sizing} options. */
  public List<String> command(List<String> sizing, AttemptFiles files) throws IOException {
    List<String> command = java(System.getProperty("java.class.path"));
    String cache = System.getProperty(CACHE_PROPERTY);
    if (cache != null && !String.join(" ", userOptions).matches(".*(-XX:AOT|-Xshare|Archive).*")) {
      // The JVM would tell the program's standard output of a cache that does not suit its options.
      command.addAll(List.of("-XX:SharedArchiveFile=" + cache, "-Xlog:aot*=off,cds*=off"));
      // At the address that the cache was made for, the ranks share its pages and patch none.
      command.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:ArchiveRelocationMode=0"));
    }
    command.addAll(LATER_COMPILING);
    command.addAll(sizing);
    if (Files.exists(files.keptOptions())) {
      // In a file, since a value may be a secret that the user kept off the command line.
      command.add("@" + files.keptOptions());
    }
    if (Files.exists(files.environmentDigests())) {
      command.add("-D" + SupervisorEnvironment.FILE_PROPERTY + "=" + files.environmentDigests());
    }
    if (tagsOutput) {
      command.add("-D" + TaggedOutput.PROPERTY + "=true");
    }
    if (new ToolOptions(userOptions).sharesRecording()) {
      command.add("-D" + ToolFiles.SHARED_RECORDING_PROPERTY + "=true");
    }
    command.addAll(userOptions);
    command.add(RankMain.class.getName());
    return command;
  }

  /** Left alone, each JVM would size its collector and heap as if the host were all its own. */
  static List<String> defaults(String chosen, int ranks, int cores) {
    List<String> options = new ArrayList<>();
    // A JVM refuses to start with two collectors.
    if (!Pattern.compile("-XX:\\+Use\\w+GC\\b").matcher(chosen).find()) {
      int share = cores / ranks;
      options.addAll(share < 4 ? parallelCollector(chosen, ranks) : List.of("-XX:+UseG1GC"));
      // A rank's peers mostly wait for it while it collects, so it may borrow a second core.
      options.add("-XX:ParallelGCThreads=" + Math.min(cores, Math.max(2, share)));
      // Huge pages spare a growing or restored heap most of its page faults. Where there are none,
      // the JVM would say so on the program's standard output.
      if (!chosen.contains("HugePages") && !chosen.contains("UseLargePages")) {
        options.addAll(List.of("-XX:+UseTransparentHugePages", "-Xlog:pagesize=off"));
      }
    }
    if (!chosen.contains("RAMPercentage")) {
      options.add("-XX:MaxRAMPercentage=" + heapPercent(ranks));
      options.add("-XX:InitialRAMPercentage=" + Math.min(1.5, (double) JVM_PERCENT / ranks));
    }
    return options;
  }

  /** Never below the JVM's own quarter: one rank often holds far more than the others. */
  private static int heapPercent(int ranks) {
    return Math.max(JVM_PERCENT, HOST_PERCENT / ranks);
  }

  /** The collector that is fastest on few cores, because its young generation grows as needed. */
  private static List<String> parallelCollector(String chosen, int ranks) {
    List<String> options = new ArrayList<>(List.of("-XX:+UseParallelGC"));
    int newRatio = MIN_NEW_RATIO;
    double share = (double) HOST_PERCENT / ranks / heapPercent(ranks);
    if (share < 1 && !MAX_HEAP.matcher(chosen).find()) {
      // The maximum heaps add up to more than the ranks may use. The young generation gets at most
      // a third of the rank's own share.
      newRatio = Math.max(newRatio, (int) Math.ceil(3 / share - 1));
      options.add("-D" + HeapShareKeeper.PROPERTY + "=" + share);
    }
    if (!YOUNG_GENERATION.matcher(chosen).find()) {
      options.add("-XX:NewRatio=" + newRatio);
    }
    return options;
  }
}
