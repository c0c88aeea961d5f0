package io.dogear.recovery.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ControlFileTest {
  @TempDir Path directory;

  @Test
  void aValueIsReadWholeOrNotAtAll() throws IOException {
    ControlFile slot = new ControlFile(directory.resolve("slot"));
    JsonObject value = JsonObject.builder().value("text", "é \"quoted\"\n").done();
    slot.create(JsonObject.builder().value("text", "x".repeat(500)).done());
    slot.write(value);
    byte[] whole = Files.readAllBytes(slot.file());
    assertThat(slot.read()).isEqualTo(value);

    for (int at = 0; at < 8 + JsonWriter.string(value).getBytes(UTF_8).length; at++) {
      byte[] flipped = whole.clone();
      flipped[at] ^= 0x40;
      Files.write(slot.file(), flipped);
      assertThat(slot.read()).isNull();
      Files.write(slot.file(), Arrays.copyOf(whole, at));
      assertThat(slot.read()).isNull();
    }
  }

  @Test
  void aFailedReadIsRetriedAndNotTakenForAbsence() throws IOException {
    JsonObject value = JsonObject.builder().value("kept", true).done();
    ControlFile good = new ControlFile(directory.resolve("good"));
    good.create(value);
    // Nothing is mapped at address zero, so reading this fails with EIO.
    ControlFile slot =
        new ControlFile(
            Files.createSymbolicLink(directory.resolve("slot"), Path.of("/proc/self/mem")));
    assertThat(slot.poll()).isNull();

    FutureTask<JsonObject> read = new FutureTask<>(slot::read);
    Thread reader = Thread.ofPlatform().start(read);
    while (reader.isAlive() && reader.getState() != Thread.State.TIMED_WAITING) {
      LockSupport.parkNanos(1_000_000);
    }
    Files.move(good.file(), slot.file(), StandardCopyOption.ATOMIC_MOVE);
    assertThat(read).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(value);
    assertThat(new ControlFile(directory.resolve("none")).read()).isNull();
    assertThat(new ControlFile(slot.file().resolve("below a file")).read()).isNull();
  }

  @Test
  void writingNeverBringsARemovedSlotBack() {
    assertThatThrownBy(() -> new ControlFile(directory.resolve("gone")).write(new JsonObject()))
        .isInstanceOf(NoSuchFileException.class);
  }
}
