package io.dogear.cli;

import io.dogear.base.jdk.SignalHandlers;
import io.dogear.cli.command.BaseCommand;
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
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code dogear check}. */
@Command(
    name = "check",
    header = "Prove that a program survives crashes.",
    customSynopsis = "dogear check -n N [OPTIONS] (-cp CLASSPATH MAIN | -jar JAR) [ARGS...]",
    description = {
      "Runs it unbroken, and again with checkpoints and kills in its MPI calls. Compares each rank's output, the exit code and the named files.",
      "Exits with 0 if it was restored and all agree, 1 if it fails, 2 for bad usage, and 3 if it differs from run to run anyway or too little was tested.%n"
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

  @Mixin ProgramOptions program;

  @Option(
      names = "--kills",
      paramLabel = "K",
      description = "Calls to checkpoint and kill in. Default: " + Check.KILLS + ".")
  @Nullable Integer kills;

  @Option(names = "--every-call", description = "Checkpoint and kill in every call of every rank.")
  boolean everyCall;

  @Option(
      names = "--at",
      paramLabel = "STEP",
      description = "Checkpoint and kill in just this call, as RANK:CALL[:kill=RANK].")
  String[] steps = {};

  @Option(names = "--seed", paramLabel = "S", description = "Seeds the choice. Default: random.")
  long seed = ThreadLocalRandom.current().nextInt(1_000_000);

  @Option(
      names = "--file",
      paramLabel = "FILE",
      description =
          "Compare this file too. It is put back as it was before each run and after all.")
  String[] files = {};

  @Option(
      names = "--ignore",
      paramLabel = "REGEX",
      description = "Leave out the lines in which this is found.")
  String[] ignored = {};

  @Option(
      names = "--input",
      paramLabel = "FILE",
      description = "Rank 0's standard input. Default: empty.")
  @Nullable Path input;

  @Option(
      names = "--exit-code",
      paramLabel = "CODE",
      description = "The exit code to expect of the unbroken run. Default: 0.")
  @Nullable Integer exitCode;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      converter = Durations.class,
      description = "Take a run that lasts this long for a hang. Default: 10m.")
  Duration timeout = Duration.ofMinutes(10);

  @Option(
      names = "--scratch",
      paramLabel = "DIR",
      description = "Where checkpoints and copies go meanwhile. Default: /tmp.")
  Path scratch = Path.of(System.getProperty("java.io.tmpdir"));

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
        say("the seed is " + seed);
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
