package io.dogear.base.fuzz;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Plants bugs in a reader of one length. */
class ReaderFuzzingTest {
  @Test
  void aReaderThatTrustsALengthIsCaught() {
    assertThatThrownBy(
            () -> fuzz(in -> ByteBuffer.allocate(in.length < 4 ? 0 : (in[3] & 31) << 20)))
        .hasMessageStartingWith("allocated");
  }

  @Test
  void aReaderThatRunsOffTheEndIsCaught() {
    assertThatThrownBy(() -> fuzz(in -> ByteBuffer.wrap(in).getInt()))
        .hasMessageStartingWith("failed on");
  }

  private static void fuzz(Consumer<byte[]> reader) {
    new ReaderFuzzing() {
      @Override
      protected List<byte[]> seeds() {
        return List.of(new byte[4]);
      }

      @Override
      protected void read(byte[] input) {
        reader.accept(input);
      }
    }.readMutants();
  }
}
