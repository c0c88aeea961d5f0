package io.dogear.cli;

import io.dogear.base.jdk.SignalHandlers;
import io.dogear.cli.command.BaseCommand;
import io.dogear.cli.command.OptionTable;
import io.dogear.recovery.check.Check;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Verdict;
import io.dogear.recovery.control.ProgramInvocation;
import io.dogear.recovery.launch.RankProcesses;
import io.dogear.recovery.launch.cluster.ShellWords;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code dogear check}. */
@Command(
    name = "check",
    header = "Test whether a program survives crashes.",
    customSynopsis =
        "dogear check -n N [OPTIONS] (FILE.java | -cp CLASSPATH MAIN | -jar JAR) [ARGS...]",
    description = {
      "Runs the program three times on this host, so give the program a small input. The first run is unbroken: it has no checkpoint and no kill."
          + " The second run takes checkpoints all along, to measure how much of the run can be saved."
          + " In the third run, ranks are killed in MPI calls and at random moments between them, and the job resumes from a checkpoint each time."
          + " Each rank's output, the exit code and the files that you name must be the same in all runs.",
      "%nExit codes:",
      "  0  The program survives crashes.",
      "  1  The program fails even unbroken, a restart changes its results, or a real",
      "     part of its run can't be saved.",
      "  2  The command line is wrong.",
      "  3  Nothing is proven: unbroken runs differ, or too little was tested.%n"
    },
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  dogear check -n 4 -cp classes Heat 100",
      "  dogear check -n 2 --every-call --ignore '^took ' --file grid.dat -jar heat.jar"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CheckCommand extends BaseCommand {
  private static final int INCONCLUSIVE = 3;

  private final ProgramOptions program = new ProgramOptions();

  @Option(
      names = "--kills",
      paramLabel = "K",
      description =
          "Kill a rank in K of the MPI calls, and at up to K random moments between calls. Default: "
              + Check.KILLS
              + ".")
  @Nullable Integer kills;

  @Option(
      names = "--every-call",
      description =
          "Kill a rank in every MPI call of every rank, in place of K calls. The ranks must make fewer than 1000 calls in all.")
  boolean everyCall;

  @Option(
      names = "--at",
      paramLabel = "STEP",
      description =
          "Kill only here, and leave out the second run. STEP is RANK:CALL[+DELAY][:kill=RANK]. So 0:17 is rank 0's 17th call, and 0:17+2s is two seconds later. May be repeated.")
  String[] steps = {};

  @Option(
      names = "--seed",
      paramLabel = "S",
      description =
          "The seed for the random choice of calls, moments and ranks to kill. Default: a random seed, which is printed.")
  long seed = ThreadLocalRandom.current().nextInt(1_000_000);

  @Option(
      names = "--file",
      paramLabel = "FILE",
      description =
          "Also compare this file, which the program writes. Before each run and at the end, the file is put back as it was. May be repeated.")
  String[] files = {};

  @Option(
      names = "--ignore",
      paramLabel = "REGEX",
      description =
          "Do not compare the lines in which this regular expression is found, such as timings. May be repeated.")
  String[] ignored = {};

  @Option(
      names = "--input",
      paramLabel = "FILE",
      description =
          "The file that rank 0 reads as its standard input in each run. Default: no input.")
  @Nullable Path input;

  @Option(
      names = "--exit-code",
      paramLabel = "CODE",
      description = "The exit code that the program ends with when all is well. Default: 0.")
  @Nullable Integer exitCode;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      converter = Durations.class,
      description = "Report a hang if one run of the program lasts this long. Default: 10m.")
  Duration timeout = Duration.ofMinutes(10);

  @Option(
      names = "--scratch",
      paramLabel = "DIR",
      description =
          "The directory for the check's temporary checkpoints and copies of files. Default: $TMPDIR, or else /tmp.")
  Path scratch = PrivateFiles.temporaryDirectory();

  @Override
  protected void declare(OptionTable options) {
    program.declare(options);
  }

  @Override
  public Integer call() throws IOException {
    List<String> words = words(program.invocation());
    Path home = scratch.resolve(PrivateFiles.scratchName().getFileName()).toAbsolutePath();
    AtomicInteger signalled = new AtomicInteger();
    try (Job job = new Job(home, program.ranks, words)) {
      Check check =
          check(
              job.workingIn(Path.of("").toAbsolutePath())
                  .within(timeout)
                  .with(program.words().toArray(String[]::new)));
      for (String name : List.of("INT", "TERM", "HUP")) {
        SignalHandlers.handle(
            name,
            signal -> {
              signalled.set(signal);
              job.cancel();
            });
      }
      PrivateFiles.makeNewDirectory(home);
      if (steps.length == 0) {
        say("the seed is " + seed + "; --seed repeats this check's choices");
      }
      Verdict verdict = check.run();
      if (signalled.get() == 0) {
        return report(verdict, words);
      }
    } catch (CancellationException e) {
      // The signal's code says it.
    } finally {
      PrivateFiles.remove(home);
    }
    return RankProcesses.SIGNALLED + signalled.get();
  }

  private static List<String> words(ProgramInvocation invocation) throws IOException {
    invocation.locate().close();
    List<String> words =
        new ArrayList<>(
            invocation.mainClass() == null
                ? List.of("-jar", invocation.classPath())
                : List.of("-cp", invocation.classPath(), invocation.mainClass()));
    words.addAll(invocation.arguments());
    return words;
  }

  private Check check(Job job) {
    if (Stream.of(kills != null, everyCall, steps.length > 0).filter(given -> given).count() > 1) {
      throw misuse("give only one of --kills, --every-call and --at");
    }
    if (!Files.isDirectory(scratch)) {
      throw misuse("there is no directory " + scratch + " for --scratch");
    }
    try {
      Check check = job.check().seed(seed).at(steps).comparing(files).ignoring(ignored);
      check.reportingTo(this::say);
      if (input != null) {
        job.reading(input);
      }
      if (exitCode != null) {
        check.exitingWith(exitCode);
      }
      return everyCall ? check.everyCall() : check.kills(kills == null ? Check.KILLS : kills);
    } catch (IllegalArgumentException e) {
      throw misuse(String.valueOf(e.getMessage()));
    }
  }

  private int report(Verdict verdict, List<String> words) {
    out().println(verdict.report());
    if (!verdict.replay().isEmpty()) {
      out().println("Replay it with\n  " + replay(verdict, words));
    }
    return switch (verdict.kind()) {
      case SURVIVES -> 0;
      case BROKEN_BY_RESTART, FAILS_UNBROKEN, UNPROTECTED -> 1;
      case VARIES, UNTESTED -> INCONCLUSIVE;
    };
  }

  private String replay(Verdict verdict, List<String> programWords) {
    List<String> words = new ArrayList<>(List.of("dogear", "check", "-n", "" + program.ranks));
    verdict.replay().forEach(step -> words.addAll(List.of("--at", step)));
    Stream.of(files).forEach(file -> words.add("--file=" + file));
    Stream.of(ignored).forEach(pattern -> words.add("--ignore=" + pattern));
    for (String name : List.of("--input", "--exit-code", "--timeout", "--scratch")) {
      spec.findOption(name).originalStringValues().forEach(value -> words.add(name + "=" + value));
    }
    words.addAll(program.words());
    words.addAll(programWords);
    return words.stream()
        .map(word -> word.matches("[\\w./:=+,@-]+") ? word : ShellWords.quote(word))
        .collect(Collectors.joining(" "));
  }
}
