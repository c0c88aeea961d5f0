package io.dogear.recovery.supervisor;

import com.grack.nanojson.JsonWriter;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.declared.saved.DeclaredCatalog;
import io.dogear.ckpt.declared.saved.SavedClasses;
import io.dogear.ckpt.declared.saved.SavedRank;
import io.dogear.image.JvmImage;
import io.dogear.image.loader.ClassFile;
import io.dogear.image.loader.Program;
import io.dogear.image.settings.ResumedSettings;
import io.dogear.messaging.dialect.ArgumentConvention;
import io.dogear.messaging.dialect.MpiUsageScan;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.ProgramInvocation;
import io.dogear.recovery.launch.cluster.ShellWords;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a job runs, and whether a checkpoint is one of its own. */
public final class JobSpec {
  private static final String PROGRAM = "program";
  private static final String ARGUMENTS = "arguments";

  private final List<String> jvmOptions;
  private ProgramInvocation invocation;
  private final int ranks;
  private Program program;
  private final MpiUsageScan survey;
  private final ArgumentChoice argumentChoice;
  private @Nullable ProgramCopies copies;
  private boolean launched;

  /**
   * Finds the program and reads its class files, but runs none of it.
   *
   * @param convention what the user says that {@code main} expects in its arguments, if anything
   * @throws io.dogear.image.loader.ProgramLoadException if it is not there
   */
  public JobSpec(
      ProgramInvocation invocation,
      int ranks,
      List<String> jvmOptions,
      @Nullable ArgumentConvention convention) {
    LocaleCheck.requireReadable(invocation);
    this.jvmOptions = List.copyOf(jvmOptions);
    this.invocation = invocation;
    this.ranks = ranks;
    this.program = invocation.locate();
    this.survey = MpiUsageScan.of(program.mainClassName(), this::classFile);
    this.argumentChoice = new ArgumentChoice(survey, invocation.arguments().size(), convention);
  }

  /** Copies the class path into the job directory. All checks and all ranks then read the copy. */
  public void runFromCopy(JobTakeover succession, EventJournal journal) {
    JobFiles job = new JobFiles(succession.store().directory());
    copies = new ProgramCopies(job, succession.epoch().number());
    try {
      Path copy = copies.make(program);
      Program original = program;
      invocation =
          new ProgramInvocation(invocation.classPath(), mainClass(), invocation.arguments(), copy);
      program = invocation.locate();
      original.close();
    } catch (IOException e) {
      journal.announce(
          "warning",
          "the program could not be copied into the job directory ("
              + e.getMessage()
              + "), so do not rebuild it while the job runs",
          Map.of());
    }
  }

  /** Removes the copy of the class path, unless a checkpoint may need it. */
  public void discardCopy(boolean finished) {
    if (copies != null) {
      copies.close(finished);
    }
  }

  /** Gives an attempt's ranks the JVM options that their checkpoint had and the command lacks. */
  void prepareLaunch(@Nullable Checkpoint resumed, AttemptFiles files, EventJournal journal)
      throws IOException {
    if (resumed != null) {
      if (!DeclaredCatalog.isIn(resumed.parts(0))) {
        JvmImage.checkRolledBack(program, resumed.partsByRank());
      }
      ResumedSettings settings = settingsOf(resumed);
      PrivateFiles.create(files.keptOptions());
      Files.write(files.keptOptions(), settings.kept().toArgumentFile());
      if (!launched) {
        tell(
            journal,
            "the job keeps the JVM options that this command leaves off: ",
            settings.keptNames());
        if (DeclaredCatalog.isIn(resumed.parts(0))) {
          tell(journal, "the job goes on with other settings: ", settings.changes(program));
        } else {
          tell(
              journal,
              "the program has already listed its system properties, so the job goes on without these new ones: ",
              settings.ignored(program).stream().map("-D"::concat).toList());
        }
      }
    }
    if (copies != null && !launched) {
      copies.launched(program);
    }
    launched = true;
  }

  private static void tell(EventJournal journal, String heading, List<String> items) {
    if (!items.isEmpty()) {
      journal.announce("settings", heading + String.join(", ", items), Map.of());
    }
  }

  private ResumedSettings settingsOf(Checkpoint checkpoint) {
    return new ResumedSettings(checkpoint.partsByRank(), jvmOptions, System.getenv());
  }

  private byte @Nullable [] classFile(String internalName) {
    ClassFile file = program.loader().classFile(internalName.replace('/', '.'));
    return file == null ? null : file.bytes();
  }

  /** The binary name of the main class. */
  public String mainClass() {
    return program.mainClassName();
  }

  /** A sentence for each MPI call in the program that Dogear does not have. */
  public List<String> missingCalls() {
    return survey.missingCalls();
  }

  ProgramInvocation invocation() {
    return invocation;
  }

  int ranks() {
    return ranks;
  }

  /** Decides what {@code main} gets in a launch. Another program's checkpoint has no say. */
  ArgumentConvention conventionFor(@Nullable Checkpoint resumed, EventJournal journal) {
    boolean own = resumed != null && mainClass().equals(resumed.properties().get(PROGRAM));
    return argumentChoice.choose(
        own ? resumed : null, doubt -> journal.announce("warning", doubt, Map.of()));
  }

  /** Tells this job from another, in words. */
  String command() {
    return commandOn(ranks);
  }

  String commandOn(int count) {
    String given = invocation.arguments().isEmpty() ? "" : " " + arguments();
    return mainClass() + given + " on " + Units.count(count, "rank");
  }

  /** What a checkpoint records so that {@link #checkOwns} can tell. */
  Map<String, String> properties() {
    return Map.of(
        PROGRAM,
        mainClass(),
        ARGUMENTS,
        arguments(),
        ArgumentChoice.PROPERTY,
        argumentChoice.word());
  }

  /**
   * Refuses an image of another program, other arguments, settings or classes. Declared state fits
   * any version of its program, and any program at all if the user has named the checkpoint.
   */
  void checkOwns(Checkpoint checkpoint, boolean named) {
    boolean declared = DeclaredCatalog.isIn(checkpoint.parts(0));
    if (!declared || !named) {
      compare(checkpoint, "the program", checkpoint.properties().get(PROGRAM), mainClass());
    }
    ResumedSettings settings = settingsOf(checkpoint);
    settings.requireNameEncoding();
    if (declared) {
      Path scratch = Path.of(System.getProperty("java.io.tmpdir"));
      SavedRank.requireFit(checkpoint.partsByRank(), ranks, scratch);
      new SavedClasses(program.loader()).requireFit(checkpoint.partsByRank(), scratch);
      return;
    }
    compare(checkpoint, "the arguments", checkpoint.properties().get(ARGUMENTS), arguments());
    argumentChoice.requireFit(checkpoint);
    compare(checkpoint, "the rank count", "" + checkpoint.ranks(), "" + ranks);
    requireSameBuild(checkpoint);
    settings.requireSame(program);
  }

  private void requireSameBuild(Checkpoint checkpoint) {
    Consumer<Program> check =
        build -> {
          if (copies != null) {
            copies.shareWrites(build);
          }
          JvmImage.check(build, checkpoint.partsByRank());
        };
    try {
      check.accept(program);
    } catch (RestartRefusedException e) {
      String earlier = copies == null ? null : copies.classPathThatPasses(mainClass(), check);
      if (earlier == null) {
        throw e;
      }
      throw new RestartRefusedException(
          "%s. The job has kept its own build, and resumes with: -cp %s %s"
              .formatted(e.getMessage(), ShellWords.quote(earlier), mainClass()));
    }
  }

  /** How the run that took a checkpoint differs from this one, as a clause, or "". */
  String differenceFrom(Checkpoint checkpoint) {
    String then = checkpoint.properties().get(ARGUMENTS);
    String other =
        (checkpoint.ranks() == ranks ? "" : " on " + Units.count(checkpoint.ranks(), "rank"))
            + (arguments().equals(then) ? "" : " with the arguments " + then);
    return other.isEmpty() ? "" : ", which was taken" + other;
  }

  private static void compare(
      Checkpoint checkpoint, String what, @Nullable String then, String now) {
    if (!now.equals(then)) {
      throw new RestartRefusedException(
          ("checkpoint %d was taken with %s %s, not %s. Run the earlier command to resume it;"
                  + " for a new job use another --dir, or --fresh to discard it")
              .formatted(checkpoint.number(), what, then, now));
    }
  }

  private String arguments() {
    return JsonWriter.string(invocation.arguments());
  }
}
