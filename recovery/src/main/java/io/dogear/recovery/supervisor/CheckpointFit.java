package io.dogear.recovery.supervisor;

import com.grack.nanojson.JsonWriter;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.declared.saved.DeclaredCatalog;
import io.dogear.ckpt.declared.saved.SavedClasses;
import io.dogear.ckpt.declared.saved.SavedRank;
import io.dogear.ckpt.runtime.MpiProgramHost;
import io.dogear.image.BuildComparison;
import io.dogear.image.change.Change;
import io.dogear.image.change.ChangeReport;
import io.dogear.image.change.Migration;
import io.dogear.image.loader.Program;
import io.dogear.image.settings.ResumedSettings;
import io.dogear.messaging.dialect.ArgumentConvention;
import io.dogear.recovery.launch.cluster.ShellWords;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Records in each checkpoint which command took it, and checks a checkpoint against this command.
 */
final class CheckpointFit {
  private static final String PROGRAM = "program";
  private static final String ARGUMENTS = "arguments";
  private static final String STARTED_BY = "started.by";

  private final JobSpec spec;
  private final JobSettings.Start start;
  private final ProgramCopies copies;
  private final ArgumentChoice argumentChoice;

  /** How the checkpoint that {@link #require} last passed differs from this command. */
  private BuildComparison.Outcome accepted = BuildComparison.Outcome.UNCHANGED;

  CheckpointFit(JobSettings settings, ProgramCopies copies) {
    this.spec = settings.spec();
    this.start = settings.start();
    this.copies = copies;
    this.argumentChoice = new ArgumentChoice(spec);
  }

  /** A new map with what a checkpoint of this command records. */
  Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>();
    properties.put(PROGRAM, spec.mainClass());
    properties.put(ARGUMENTS, spec.arguments());
    properties.put(ArgumentChoice.PROPERTY, argumentChoice.word());
    if (start.fresh() || start.from() != null) {
      properties.put(STARTED_BY, startedBy(spec.ranks));
    }
    return properties;
  }

  /** Whether this same command took the checkpoint, with the same way of starting. */
  boolean isFromThisCommand(Checkpoint checkpoint) {
    // Slurm may give a job that it requeues another number of tasks.
    int ranks = start.requeued() ? checkpoint.ranks() : spec.ranks;
    return startedBy(ranks).equals(checkpoint.properties().get(STARTED_BY));
  }

  private String startedBy(int ranks) {
    return JsonWriter.string(
        Arrays.asList(
            spec.commandOn(ranks), start.from(), start.fresh() ? start.batchJob() : null));
  }

  /** Decides what {@code main} gets in a launch. Another program's checkpoint has no say. */
  ArgumentConvention conventionFor(@Nullable Checkpoint resumed, Consumer<String> warn) {
    boolean own = resumed != null && spec.mainClass().equals(resumed.properties().get(PROGRAM));
    return argumentChoice.choose(own ? resumed : null, warn);
  }

  ResumedSettings settingsOf(Checkpoint checkpoint) {
    return new ResumedSettings(checkpoint.partsByRank(), spec.jvmOptions, System.getenv());
  }

  /**
   * Refuses an image of another program or other arguments, and changes to its settings or classes
   * that the user has not accepted. Declared state fits any version of its program, and any program
   * at all if the user has named the checkpoint.
   */
  void require(Checkpoint checkpoint) {
    accepted = BuildComparison.Outcome.UNCHANGED;
    boolean named = start.from() != null;
    Program program = copies.program;
    boolean declared = DeclaredCatalog.isIn(checkpoint.parts(0));
    if (!declared || !named) {
      compare(checkpoint, "the program", checkpoint.properties().get(PROGRAM), spec.mainClass());
    }
    ResumedSettings settings = settingsOf(checkpoint);
    settings.requireNameEncoding();
    if (declared) {
      Path scratch = PrivateFiles.temporaryDirectory();
      SavedRank.requireFit(checkpoint.partsByRank(), spec.ranks, scratch);
      new SavedClasses(program.loader()).requireFit(checkpoint.partsByRank(), scratch);
      return;
    }
    compare(checkpoint, "the arguments", checkpoint.properties().get(ARGUMENTS), spec.arguments());
    argumentChoice.requireFit(checkpoint);
    compare(checkpoint, "the rank count", "" + checkpoint.ranks(), "" + spec.ranks);
    accepted = requireAccepted(checkpoint, settings);
  }

  /** The changes that {@link #require} has let pass, and how the ranks get over them. */
  BuildComparison.Outcome accepted() {
    return accepted;
  }

  private BuildComparison.Outcome requireAccepted(Checkpoint checkpoint, ResumedSettings settings) {
    BuildComparison.Outcome build = compareBuilds(checkpoint);
    Map<String, Change> changedSettings = settings.changes(copies.program);
    for (String name : settings.ignored(copies.program)) {
      changedSettings.computeIfPresent(
          "-D" + name, (_, change) -> isAccepted(List.of(change)) ? change : null);
    }
    List<Change> changes = new ArrayList<>(build.changes());
    changes.addAll(changedSettings.values());
    if (!isAccepted(changes)) {
      String earlier =
          build.changes().isEmpty()
              ? null
              : copies.keepCopyThat(
                  spec.mainClass(), copy -> compare(copy, checkpoint).isIdentical());
      String wayBack =
          earlier == null
              ? ""
              : ". The job has kept its own build, and resumes with: -cp %s %s"
                  .formatted(ShellWords.quote(earlier), spec.mainClass());
      throw new RestartRefusedException(
          ChangeReport.refusal(changes) + wayBack + ChangeReport.lines(changes));
    }
    Migration migration = build.migration();
    return new BuildComparison.Outcome(
        changes, migration.with(migration.lookups(), changedSettings.keySet()));
  }

  private boolean isAccepted(List<Change> changes) {
    return changes.stream().allMatch(Change::isAcceptable)
        && (start.acceptsChanges() || copies.acceptedChanges.unknownAmong(changes).isEmpty());
  }

  private BuildComparison.Outcome compareBuilds(Checkpoint checkpoint) {
    BuildComparison comparison = compare(copies.program, checkpoint);
    if (comparison.isIdentical()) {
      return BuildComparison.Outcome.UNCHANGED;
    }
    String earlier =
        copies.keepCopyThat(spec.mainClass(), copy -> compare(copy, checkpoint).hasSameClasses());
    try (Program oldBuild =
        earlier == null
            ? null
            : Program.onClassPath(earlier, spec.mainClass(), List.of(), MpiProgramHost.INSTANCE)) {
      return comparison.evaluate(oldBuild);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private BuildComparison compare(Program build, Checkpoint checkpoint) {
    copies.shareWrites(build);
    return new BuildComparison(build, checkpoint.partsByRank());
  }

  /** How the run that took a checkpoint differs from this one, as a clause, or "". */
  String differenceFrom(Checkpoint checkpoint) {
    String then = checkpoint.properties().get(ARGUMENTS);
    String other =
        (checkpoint.ranks() == spec.ranks ? "" : " on " + Units.count(checkpoint.ranks(), "rank"))
            + (spec.arguments().equals(then) ? "" : " with the arguments " + then);
    return other.isEmpty() ? "" : ", which was taken" + other;
  }

  private static void compare(
      Checkpoint checkpoint, String what, @Nullable String then, String now) {
    if (!now.equals(then)) {
      throw new RestartRefusedException(
          ("checkpoint %d was taken with %s %s, not %s. To go on from it, give what it was taken with."
                  + " To start from zero, leave out any --from, and use another --dir or --fresh")
              .formatted(checkpoint.number(), what, then, now));
    }
  }
}
