package io.dogear.cli.report;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.ckpt.log.MessageLog;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.engine.Envelope;
import io.dogear.messaging.engine.Traffic;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.Lease;
import io.dogear.recovery.control.ProcessId;
import io.dogear.store.Checkpoint;
import io.dogear.store.Epoch;
import io.dogear.store.JobStore;
import io.dogear.store.RankDraft;
import io.dogear.store.RankStore;
import io.dogear.store.part.PartWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class ReportsTest {
  private static final ServiceThreads THREADS =
      new ServiceThreads(Thread.currentThread().getThreadGroup());

  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);
  private static final TypeMap FLOAT = TypeMap.of(Primitive.FLOAT);
  private static final TypeMap PADDED =
      TypeMap.struct(
          new long[] {1, 1, 1, 1, 1},
          new long[] {0, 4, 8, 12, 16},
          new TypeMap[] {BYTE, FLOAT, BYTE, FLOAT, TypeMap.of(Primitive.INT)});
  private static final String AWKWARD = "say \"hi\"\n\033[2J";

  @TempDir Path temp;
  private Path directory;
  private Epoch epoch;
  private int exitCode;

  @BeforeEach
  void claim() {
    directory = temp.resolve("job");
    epoch = JobStore.create(directory).claim(0);
  }

  @Test
  void inspectShowsAPaddedStructThatArrivedInPieces() throws JsonParserException {
    ByteBuffer packed = ByteBuffer.allocate(14).order(LITTLE_ENDIAN);
    packed.put((byte) 1).putFloat(4329.1f).put((byte) 2).putFloat(8474.73f).putInt(48);
    take(
        null,
        new Traffic.Head(envelope(0, PADDED, 1), 0, Arrays.copyOf(packed.array(), 3)),
        new Traffic.Data(2, new byte[] {9, 9}),
        new Traffic.Data(1, Arrays.copyOfRange(packed.array(), 3, 14)));

    assertThat(run(new InspectCommand()))
        .contains(
            "1 message in flight",
            "rank 1 -> rank 0  communicator WORLD  tag 7  count 1  size 14  extent 20",
            "layout  B...FFFFB...FFFFIIII",
            "values  1, 4329.1, 2, 8474.73, 48\n")
        .doesNotContain("\033");
    assertThat(run(new InspectCommand(), "--values", "1")).contains("values  1 ... (4 more)");
    JsonObject answer = json(new InspectCommand(), "1");
    JsonObject message = answer.getArray("messages").getObject(0);
    assertThat(message.getInt("extent")).isEqualTo(20);
    assertThat(message.getArray("values").getFloat(3)).isEqualTo(8474.73f);
    assertThat(answer.getObject("properties").getString("arguments")).isEqualTo(AWKWARD);
  }

  @Test
  void inspectListsLargeMessagesWithoutTakingAnothersBytesForTheirs() throws JsonParserException {
    byte[] nan = ByteBuffer.allocate(4).order(LITTLE_ENDIAN).putFloat(Float.NaN).array();
    take(
        null,
        new Traffic.Moving(envelope(0x11, FLOAT, 1 << 20)),
        new Traffic.Head(envelope(2, FLOAT, 1 << 20), 5, new byte[0]),
        new Traffic.Body(1, 4),
        new Traffic.Data(1, new byte[16]),
        new Traffic.Head(envelope(0, FLOAT, 1), 0, nan));

    assertThat(run(new InspectCommand()))
        .contains("0000000000000010 (collective)", "SELF", "(4.0 MiB)", "program's own buffer");
    JsonArray messages = json(new InspectCommand()).getArray("messages");
    assertThat(messages)
        .extracting(message -> List.copyOf(((JsonObject) message).getArray("values")))
        .containsExactly(List.of(), List.of(), List.of("NaN"));
  }

  @Test
  void listShowsEachCheckpointWithItsFiguresOrItsFault() throws Exception {
    assertThat(run(new ListCommand())).isEqualTo("No checkpoints.\n");
    take("first");
    Files.delete(take(null).directory().resolve("manifest"));
    epoch.markBad(take(null).number(), "rank 0\ncrashed");

    assertThat(run(new ListCommand()).lines())
        .satisfiesExactly(
            headings -> assertThat(headings).startsWith("ID  NAME   COMMITTED"),
            row -> assertThat(row).matches("1 +first .* 100 B .* 3 +1.5 ms +2.0 s +ok"),
            row -> assertThat(row).matches("2 +- .* damaged: .*manifest is missing"),
            row -> assertThat(row).endsWith("bad: rank 0 crashed"));
    JsonObject first = json(new ListCommand()).getArray("checkpoints").getObject(0);
    assertThat(first).containsEntry("name", "first").containsEntry("pauseNanos", 1_500_000);
  }

  @Test
  void verifyFindsAFlippedBitAndACheckpointThatHasVanished() throws Exception {
    Path file = take(null).directory().resolve("rank-0.1");
    Path second = take(null).directory();
    assertThat(json(new VerifyCommand()).getBoolean("ok")).isTrue();
    assertThat(exitCode).isZero();

    byte[] bytes = Files.readAllBytes(file);
    bytes[0] ^= 1;
    Files.write(file, bytes);
    assertThat(run(new VerifyCommand())).contains(file + " is damaged: wrong checksum");
    assertThat(exitCode).isEqualTo(1);
    run(new VerifyCommand(), "2");
    assertThat(exitCode).isZero();

    Files.move(second, temp.resolve("elsewhere"));
    assertThat(run(new VerifyCommand())).contains(second + "/manifest is missing");
  }

  @Test
  void rmRemovesOneCheckpointAndDoesNotGuessBetweenNamesakes() {
    take("twin");
    take("twin");
    assertThatThrownBy(() -> run(new RemoveCommand(), "twin"))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining("[1, 2]");
    assertThat(run(new RemoveCommand(), "2")).isEqualTo("Removed checkpoint 2.\n");
    assertThat(run(new RemoveCommand(), "twin")).isEqualTo("Removed checkpoint 1.\n");
    assertThat(run(new VerifyCommand())).isEqualTo("No checkpoints.\n");
  }

  @Test
  void aCopyCanBeVerifiedAndInspectedOnItsOwn() {
    take("kept");
    Path copy = temp.resolve("a copy");
    run(new CopyCommand(), "kept", copy.toString());
    run(new RemoveCommand(), "kept");

    directory = copy;
    assertThat(run(new VerifyCommand())).contains("1   kept  ok");
    assertThat(run(new InspectCommand())).startsWith("Checkpoint 1 (kept): 1 rank, 100 B");
  }

  @Test
  void statusAndListAgreeOnWhereTheJobResumes() throws Exception {
    take("good");
    Files.delete(take(null).directory().resolve("manifest"));
    say(JobStatus.State.STOPPED);
    assertThat(json(new StatusCommand()).getObject("lastCheckpoint")).containsEntry("id", 1);
    assertThat(json(new ListCommand())).containsEntry("resumesFrom", 1);

    epoch.finish();
    say(JobStatus.State.FINISHED);
    assertThat(run(new StatusCommand()))
        .contains("none to resume from, because the job has finished; 'dogear list' shows 2");
    assertThat(run(new ListCommand())).contains("The job has no checkpoint to resume from");
  }

  @Test
  void watchingGoesOnUntilTheJobIsOver() throws Exception {
    say(JobStatus.State.RUNNING);
    StringWriter out =
        new StringWriter() {
          @Override
          public void flush() {
            say(JobStatus.State.FINISHED);
          }
        };
    new CommandLine(new StatusCommand())
        .setOut(new PrintWriter(out))
        .execute(directory.toString(), "--watch", "--json");

    List<String> lines = out.toString().lines().toList();
    assertThat(lines).hasSize(2);
    assertThat(JsonParser.object().from(lines.getFirst()))
        .containsEntry("state", "running")
        .containsEntry("command", AWKWARD);
    assertThat(JsonParser.object().from(lines.getLast())).containsEntry("state", "finished");
  }

  @Test
  void progressReachesALogOnlyForASlowStepAndEverMoreRarely() {
    StringWriter log = new StringWriter();
    AtomicLong now = new AtomicLong();
    ProgressLine progress = new ProgressLine(new PrintWriter(log), false, now::get);
    for (int second = 0; second < 10; second++, now.addAndGet(1_000_000_000)) {
      progress.show("waiting");
    }
    assertThat(log.toString().lines())
        .containsExactly(
            "dogear: [2.0 s] waiting", "dogear: [4.0 s] waiting", "dogear: [8.0 s] waiting");
  }

  private void say(JobStatus.State state) {
    JobStatus.Owner owner =
        new JobStatus.Owner("token", ProcessId.current(), directory, temp, Lease.SHORTEST, AWKWARD);
    JobStatus.Counts none = new JobStatus.Counts(0, 0, 0);
    JobStatus status = new JobStatus(owner, 1, Instant.EPOCH, state, "", List.of(), none, "");
    try {
      new JobFiles(directory).status().create(status.toJson(1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Envelope envelope(long context, TypeMap type, long count) {
    return new Envelope(
        1, 0, new MessageContext(context), 1, 7, 0, type, count, count * type.size());
  }

  private Checkpoint take(String name, Traffic... inFlight) {
    long number = epoch.begin();
    RankDraft draft = new RankStore(epoch.workDirectory(), 0, 1, THREADS).draft(number);
    try (PartWriter part = draft.create("heap")) {
      part.write(new byte[100], 0, 100);
    }
    MessageLog log = new MessageLog(temp, THREADS);
    Stream.of(inFlight).forEach(log::append);
    log.seal(draft);
    Map<String, String> properties =
        Map.ofEntries(
            Map.entry("arguments", AWKWARD),
            Map.entry(Checkpoint.IN_FLIGHT, "3"),
            Map.entry(Checkpoint.PAUSE_NANOS, "1500000"),
            Map.entry(Checkpoint.DURATION_NANOS, "2000000000"));
    return epoch.commit(number, name, List.of(draft.seal()), properties);
  }

  private JsonObject json(ReportCommand command, String... arguments) throws JsonParserException {
    return JsonParser.object().from(run(command, with("--json", arguments)));
  }

  private String run(ReportCommand command, String... arguments) {
    StringWriter out = new StringWriter();
    new CommandLine(command)
        .setOut(new PrintWriter(out))
        .parseArgs(with(directory.toString(), arguments));
    exitCode = command.call();
    return out.toString();
  }

  private static String[] with(String first, String[] rest) {
    return Stream.concat(Stream.of(first), Stream.of(rest)).toArray(String[]::new);
  }
}
