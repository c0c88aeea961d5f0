package io.dogear.recovery.supervisor;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.messaging.dialect.ArgumentConvention;
import io.dogear.messaging.dialect.ArgumentUse;
import io.dogear.messaging.dialect.Dialect;
import io.dogear.messaging.dialect.MpiUsageScan;
import io.dogear.store.Checkpoint;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a job's {@code main} gets MPJ Express's three arguments before the user's. The
 * user's option decides first, then the checkpoint that the job resumes, then the class files.
 */
final class ArgumentChoice {
  /** The property of a checkpoint that records the choice. */
  static final String PROPERTY = "convention";

  private final MpiUsageScan usage;
  private final int given;
  private final @Nullable ArgumentConvention option;
  private @Nullable ArgumentConvention chosen;

  ArgumentChoice(JobSpec spec) {
    this.usage = spec.usage;
    this.given = spec.invocation.arguments().size();
    this.option = spec.convention;
  }

  /**
   * Chooses for a launch.
   *
   * @param resumed the checkpoint of this same program that the launch resumes, if any
   * @param warn is told, once, if the choice is only a guess
   */
  ArgumentConvention choose(@Nullable Checkpoint resumed, Consumer<String> warn) {
    if (option != null) {
      chosen = option;
    } else if (resumed != null) {
      chosen = storedIn(resumed);
    } else if (chosen == null) {
      ArgumentUse.Guess guess = usage.arguments(given);
      chosen = guess.convention();
      if (!guess.certain()) {
        warn.accept(doubt(chosen));
      }
    }
    return chosen;
  }

  /** The word for the last launch's convention. */
  String word() {
    return wordOf(chosen != null ? chosen : choose(null, _ -> {}));
  }

  /** Refuses an image that holds other arguments than the option asks for. */
  void requireFit(Checkpoint checkpoint) {
    if (option != null && option != storedIn(checkpoint)) {
      throw new RestartRefusedException(
          "checkpoint %d was taken with --arguments %s, not %s. Leave the option out to resume it; for a new job use another --dir, or --fresh to discard it"
              .formatted(checkpoint.number(), wordOf(storedIn(checkpoint)), wordOf(option)));
    }
  }

  /** A checkpoint that records no choice is from a release in which the dialect decided. */
  private ArgumentConvention storedIn(Checkpoint checkpoint) {
    String word = checkpoint.properties().get(PROPERTY);
    boolean mpj =
        word == null
            ? usage.dialect() == Dialect.MPI_JAVA
            : word.equals(wordOf(ArgumentConvention.MPJ));
    return mpj ? ArgumentConvention.MPJ : ArgumentConvention.PLAIN;
  }

  private static String wordOf(ArgumentConvention convention) {
    return convention.name().toLowerCase(Locale.ROOT);
  }

  private static String doubt(ArgumentConvention guessed) {
    return "warning: the class files do not show whether main expects only your arguments, as under"
        + " mpiJava 1.2, or three of the launcher's before them, as under MPJ Express. Yours will"
        + " start at args[%d]. To choose yourself, give --arguments plain or --arguments mpj"
            .formatted(guessed.launcherArguments(0, 1).size());
  }
}
