package io.dogear.cli;

import io.dogear.cli.command.OptionTable;
import io.dogear.recovery.control.EventHook;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.supervisor.JobSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;

/** The options of {@code dogear run} that say how Dogear reacts to a job in trouble. */
@SuppressWarnings("NullAway.Init") // declare sets the command.
final class WatchOptions {
  private static final String DEFAULT_EVENTS =
      "declined,unprotected,protected,restarting,deadlock,stopped,finished,failed";

  private CommandSpec spec;
  private boolean requireCheckpoint;
  private String deadlockAfter = "15s";
  private @Nullable String onEvent;
  private List<String> events = new ArrayList<>();

  void declare(OptionTable options) {
    spec = options.command();
    options.flag(
        "--require-checkpoint",
        given -> requireCheckpoint = given,
        "End the job with code 1 if its checkpoints keep being declined. Without this option, the job runs on unprotected and Dogear repeats a warning.");
    options.text(
        "--deadlock-after=TIME",
        given -> deadlockAfter = given,
        "End the job with code 1 once every thread of every rank has waited this long and nothing can wake any of them. 'never' turns the check off. Default: 15s.");
    options.text(
        "--on-event=COMMAND",
        given -> onEvent = given,
        "Run this shell command when a checkpoint is declined, and when the job restarts, is unprotected or ends. The command gets DOGEAR_EVENT, DOGEAR_MESSAGE and DOGEAR_JOB_DIR in its environment, and the event as JSON on its standard input.");
    options.words(
        "--events=NAME",
        given -> events = given,
        "The events for which --on-event runs its command, or 'all'. Default: declined, unprotected, protected, restarting, deadlock, stopped, finished, failed.");
  }

  /** Checks the options, and gives those that the supervisor obeys. */
  JobSettings.Safeguards safeguards() {
    if (onEvent == null && !events.isEmpty()) {
      throw misuse("--events needs --on-event, which gives the command to run");
    } else if (onEvent != null && onEvent.isBlank()) {
      throw misuse("--on-event is empty; is a variable unset?");
    }
    Set<String> _ = chosenEvents();
    return new JobSettings.Safeguards(patience(), requireCheckpoint);
  }

  private @Nullable Duration patience() {
    try {
      return deadlockAfter.strip().equalsIgnoreCase("never")
          ? null
          : new Durations().convert(deadlockAfter);
    } catch (TypeConversionException e) {
      throw misuse("--deadlock-after takes a time or 'never', and " + e.getMessage());
    }
  }

  private Set<String> chosenEvents() {
    Set<String> chosen = new LinkedHashSet<>();
    for (String typed : events.isEmpty() ? List.of(DEFAULT_EVENTS.split(",")) : events) {
      String name = typed.strip().toLowerCase(Locale.ROOT);
      if (name.equals("all")) {
        chosen.addAll(EventJournal.EVENTS);
      } else if (EventJournal.EVENTS.contains(name)) {
        chosen.add(name);
      } else {
        throw misuse(
            "--events: there is no event '%s'. The events are %s"
                .formatted(typed, String.join(", ", EventJournal.EVENTS)));
      }
    }
    return chosen;
  }

  /** Starts the hook of {@code --on-event}, or gives null if there is none. */
  @Nullable EventHook startHook(EventJournal journal, JobFiles job, Consumer<String> console) {
    if (onEvent == null) {
      return null;
    }
    EventHook hook =
        new EventHook(onEvent, chosenEvents(), job, console, EventHook.Timeouts.DEFAULT);
    journal.observe(hook::offer);
    return hook;
  }

  private ParameterException misuse(String message) {
    return new ParameterException(spec.commandLine(), message);
  }
}
