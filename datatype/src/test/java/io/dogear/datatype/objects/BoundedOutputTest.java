package io.dogear.datatype.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class BoundedOutputTest {
  @Test
  void itFillsUpToItsLimitAndThenNamesIt() {
    BoundedOutput out = new BoundedOutput(10_000);
    out.writeDoubles(new double[1249], 0, 1249);
    out.writeLong(1);
    assertThat(out.toBytes()).hasSize(10_000);
    assertThatThrownBy(() -> out.writeByte(1)).hasMessageContaining("2 GiB");
    assertThatThrownBy(() -> out.writeBytes(new byte[9])).hasMessageContaining("2 GiB");
    assertThatThrownBy(() -> out.writeString("text")).hasMessageContaining("2 GiB");
  }

  @Test
  void anArrayWhoseSizeOverflowsToZeroIsNotDropped() {
    BoundedOutput out = new BoundedOutput(BoundedOutput.MAX_BYTES);
    assertThatThrownBy(() -> out.writeLongs(new long[0], 0, 1 << 29)).hasMessageContaining("2 GiB");
    assertThatThrownBy(() -> out.writeInts(new int[0], 0, 1 << 30)).hasMessageContaining("2 GiB");
  }
}
