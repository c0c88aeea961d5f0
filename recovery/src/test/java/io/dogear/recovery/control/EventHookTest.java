package io.dogear.recovery.control;

import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EventHookTest {
  @TempDir Path directory;
  private final List<String> console = new CopyOnWriteArrayList<>();

  private void run(String command, Duration each, Consumer<EventJournal> events) {
    JobFiles job = new JobFiles(directory);
    EventJournal journal = new EventJournal(job, _ -> {}, false);
    try (EventHook hook =
        new EventHook(
            "cd \"$DOGEAR_JOB_DIR\"; " + command,
            Set.of("declined", "failed"),
            job,
            console::add,
            new EventHook.Timeouts(each, Duration.ofSeconds(20)))) {
      journal.observe(hook::offer);
      events.accept(journal);
    }
  }

  @Test
  void aMessageReachesTheCommandAsText() throws IOException, JsonParserException {
    String message = "thread '$(touch made)' `touch made`; \"x\"\n* %s \0 end";
    run(
        "printf %s \"$DOGEAR_MESSAGE\" > message; cat > input; echo \"$DOGEAR_EVENT\"",
        Duration.ofSeconds(20),
        journal -> {
          journal.announce("committed", "not chosen");
          journal.note("declined", "as before", Map.of("routine", true));
          journal.announce("declined", message);
        });

    assertThat(directory.resolve("message")).hasContent(message.replace('\0', ' '));
    assertThat(JsonParser.object().from(Files.readString(directory.resolve("input"))))
        .containsEntry("message", message);
    assertThat(directory.resolve("on-event.log")).hasContent("declined");
    assertThat(directory.resolve("made")).doesNotExist();
    assertThat(console).isEmpty();
  }

  @Test
  void aCommandThatHangsIsKilledAndOneThatFailsIsReported() throws IOException {
    run(
        "if [ $DOGEAR_EVENT = failed ]; then exit 7; fi; sleep 600 & echo $! > child; wait",
        Duration.ofMillis(700),
        journal -> {
          journal.announce("declined", "x".repeat(1 << 20));
          journal.announce("failed", "the end");
        });

    assertThat(console)
        .satisfiesExactly(
            first -> assertThat(first).contains("was killed"),
            second -> assertThat(second).contains("exited with code 7"));
    long child = Long.parseLong(Files.readString(directory.resolve("child")).strip());
    // A process that has been killed has no command, even before its parent has waited for it.
    assertThat(ProcessHandle.of(child).flatMap(process -> process.info().command())).isEmpty();
  }
}
