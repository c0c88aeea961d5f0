package io.dogear.image.environment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.heap.HeapReader;
import io.dogear.image.heap.HeapWriter;
import io.dogear.store.part.MemoryParts;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class StandardInputTest {
  @Test
  void aResumedProgramReadsOnOnlyInTheSameInput() throws IOException {
    StandardInput first = input("abcdef");
    assertThat(first.readNBytes(3)).asString(UTF_8).isEqualTo("abc");

    assertThat(resume(first, "abcdef")).hasContent("def");
    assertThatThrownBy(resume(first, "abXdef")::read).isInstanceOf(RestartRefusedException.class);
    assertThatThrownBy(resume(first, "ab")::read).isInstanceOf(RestartRefusedException.class);
  }

  @Test
  void aProgramThatHasReadToTheEndNeedsNoInput() throws IOException {
    StandardInput first = input("abc");
    assertThat(first.readAllBytes()).hasSize(3);

    assertThat(resume(first, "").read()).isEqualTo(-1);
  }

  private static StandardInput input(String text) {
    return new StandardInput(new ByteArrayInputStream(text.getBytes(UTF_8)));
  }

  private static StandardInput resume(StandardInput saved, String text) {
    MemoryParts parts = new MemoryParts();
    ClassLoader loader = StandardInputTest.class.getClassLoader();
    HeapWriter.write(List.of(saved), List.of(), loader, parts);
    StandardInput resumed = input(text);
    HeapReader.read(List.of(resumed), List.of(), loader, parts);
    return resumed;
  }
}
