package io.dogear.store.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RetryingReaderTest {
  private final SimulatedFiles disk = new SimulatedFiles();

  @Test
  void aStaleHandleIsOpenedAgain() throws IOException {
    Path file = SimulatedFiles.ROOT.resolve("file");
    disk.create(file, new byte[] {1, 2, 3, 4}, false);
    AtomicInteger opens = new AtomicInteger();
    disk.reading =
        (operation, _) -> {
          boolean fails = operation.equals("open") ? opens.incrementAndGet() == 1 : opens.get() < 4;
          if (fails) {
            throw new IOException("Stale file handle");
          }
        };
    ByteBuffer bytes = ByteBuffer.allocate(3);
    try (ReadableFile in = new RetryingReader(() -> disk.openToRead(file))) {
      in.read(bytes, 1);
    }
    assertThat(bytes.array()).containsExactly(2, 3, 4);
  }

  @Test
  void absenceIsNotRetried() {
    AtomicInteger opens = new AtomicInteger();
    disk.reading = (_, _) -> opens.incrementAndGet();
    assertThatThrownBy(() -> new RetryingReader(() -> disk.openToRead(Path.of("/none"))))
        .isInstanceOf(NoSuchFileException.class);
    assertThat(opens).hasValue(1);
  }
}
