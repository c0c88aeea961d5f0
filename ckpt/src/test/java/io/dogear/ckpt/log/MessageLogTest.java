package io.dogear.ckpt.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.messaging.engine.Traffic;
import io.dogear.store.part.MemoryParts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class MessageLogTest {
  @TempDir Path scratch;
  private final MemoryParts parts = new MemoryParts();

  @ParameterizedTest
  @CsvSource({"1, 0, 8000000", "50000, 16, 8000000", "3000, 9000, 70000", "40, 1500000, 70000"})
  void entriesComeBackInOrderWhetherOrNotTheySpilled(int count, int maxBytes, long spillBytes) {
    List<Traffic> entries = Traffics.draw(count, count, maxBytes);
    MessageLog log =
        new MessageLog(
            scratch, new ServiceThreads(Thread.currentThread().getThreadGroup()), spillBytes);
    entries.forEach(log::append);
    log.seal(parts);

    assertThat(read().stream().map(Traffics::comparable).toList())
        .isEqualTo(entries.stream().map(Traffics::comparable).toList());
    assertThat(scratch).isEmptyDirectory();
  }

  @Test
  void anEmptyLogHasNoPartAndNeedsNoScratchSpace() {
    new MessageLog(
            scratch.resolve("unused"), new ServiceThreads(Thread.currentThread().getThreadGroup()))
        .seal(parts);

    assertThat(parts.contents()).isEmpty();
    assertThat(read()).isEmpty();
    assertThat(scratch).isEmptyDirectory();
  }

  @Test
  void aShortLogIsSmall() {
    write(3);
    assertThat(parts.contents().get(MessageLog.PART).length).isLessThan(8 << 10);
  }

  @Test
  void chronicleLeavesNoThreadAndNoNativeHelperInTheRank() {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    write(3);
    read();
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> !before.contains(thread) || thread.getName().contains("~"))
        .extracting(Thread::getName)
        .isSubsetOf("dogear-log");
    assertThat(System.getProperty("jna.loaded")).isNull();
  }

  @Test
  void aDiscardedLogCleansUpAndCannotBeSealed() {
    MessageLog log =
        new MessageLog(scratch, new ServiceThreads(Thread.currentThread().getThreadGroup()), 1);
    Traffics.draw(1, 200, 9000).forEach(log::append);
    assertThat(scratch).isNotEmptyDirectory();
    log.discard();

    assertThatThrownBy(() -> log.seal(parts)).hasMessageContaining("discarded");
    assertThat(parts.contents()).isEmpty();
    assertThat(scratch).isEmptyDirectory();
  }

  @Test
  void failedScratchSpaceFailsTheLogInsteadOfLosingEntries() throws IOException {
    MessageLog log =
        new MessageLog(
            Files.createFile(scratch.resolve("file")),
            new ServiceThreads(Thread.currentThread().getThreadGroup()),
            1);

    assertThatThrownBy(() -> Traffics.draw(1, 200, 9000).forEach(log::append))
        .isInstanceOf(UncheckedIOException.class);
    assertThatThrownBy(() -> log.seal(parts)).hasMessageContaining("cannot write the message log");
    assertThat(parts.contents()).isEmpty();
  }

  @Test
  void aQueueThatEndsEarlyIsDamaged() {
    write(3);
    parts.contents().get(MessageLog.PART)[Integer.BYTES]++;
    assertThatThrownBy(this::read)
        .isInstanceOf(DamagedDataException.class)
        .hasMessageContaining("too soon");
  }

  private void write(int count) {
    MessageLog log =
        new MessageLog(scratch, new ServiceThreads(Thread.currentThread().getThreadGroup()));
    Traffics.draw(7, count, 40).forEach(log::append);
    log.seal(parts);
  }

  private List<Traffic> read() {
    List<Traffic> entries = new ArrayList<>();
    MessageLog.read(parts, scratch, entries::add);
    return entries;
  }
}
