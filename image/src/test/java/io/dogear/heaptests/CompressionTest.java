package io.dogear.heaptests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.image.heap.Heaps;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import java.util.zip.Inflater;
import org.junit.jupiter.api.Test;

/** A stream that is saved and restored at random places must give an unbroken stream's bytes. */
class CompressionTest {
  private static final int SEEDS = Boolean.getBoolean("dogear.full") ? 300 : 12;

  @Test
  void aRestoredDeflaterGivesTheSameBytes() {
    for (int seed = 0; seed < SEEDS; seed++) {
      byte[] data = data(seed);
      assertThat(deflate(data, seed, true))
          .as("seed " + seed)
          .isEqualTo(deflate(data, seed, false));
    }
  }

  @Test
  void aRestoredInflaterGivesTheOriginal() throws Exception {
    for (int seed = 0; seed < SEEDS; seed++) {
      byte[] data = data(seed);
      Random random = new Random(seed);
      ByteBuffer packed = ByteBuffer.wrap(deflate(data, seed, false));
      ByteBuffer unpacked = ByteBuffer.allocate(data.length + 1);
      Inflater inflater = new Inflater(seed % 2 == 0);
      while (!inflater.finished()) {
        if (inflater.needsInput()) {
          // Pieces of a few bytes stop zlib inside a block's header.
          byte[] piece = new byte[Math.min(packed.remaining(), size(random, 12))];
          packed.get(piece);
          inflater.setInput(piece);
        }
        int room = Math.min(unpacked.remaining(), size(random, 14));
        int made = inflater.inflate(unpacked.array(), unpacked.position(), room);
        unpacked.position(unpacked.position() + made);
        if (random.nextInt(8) == 0) {
          inflater = Heaps.copy(inflater);
        }
      }
      assertThat(Arrays.copyOf(unpacked.array(), unpacked.position()))
          .as("seed " + seed)
          .isEqualTo(data);
    }
  }

  @Test
  void anEndedOrFailedStreamStaysSo() {
    Deflater ended = new Deflater();
    ended.end();
    assertThatThrownBy(Heaps.copy(ended)::reset).isInstanceOf(IllegalStateException.class);

    Inflater failed = new Inflater();
    failed.setInput(new byte[] {1, 2, 3, 4});
    assertThatThrownBy(() -> failed.inflate(new byte[9])).hasMessage("incorrect header check");
    assertThatThrownBy(() -> Heaps.copy(failed).inflate(new byte[9]))
        .hasMessage("incorrect header check");
  }

  @Test
  void theSavedStateDoesNotGrowWithTheStream() throws Exception {
    GZIPOutputStream out = new GZIPOutputStream(new Discarder());
    for (int seed = 0; seed < 20; seed++) {
      out.write(data(seed));
    }
    assertThat(Heaps.save(out).contents().values().stream().mapToInt(part -> part.length).sum())
        .isLessThan(1 << 19);
  }

  private static final class Discarder extends OutputStream {
    @Override
    public void write(int value) {}

    @Override
    public void write(byte[] bytes, int offset, int length) {}
  }

  /** Noise, repeats and text, so that stored, fixed and dynamic blocks all occur. */
  private static byte[] data(int seed) {
    Random random = new Random(seed);
    byte[] data = new byte[150_000];
    for (int at = 0; at < data.length; ) {
      int kind = random.nextInt(3);
      int back = 1 + random.nextInt(32_000);
      for (int end = Math.min(data.length, at + size(random, 14)); at < end; at++) {
        data[at] =
            kind == 0 && at >= back ? data[at - back] : (byte) random.nextInt(kind == 1 ? 256 : 6);
      }
    }
    return data;
  }

  private static byte[] deflate(byte[] data, int seed, boolean broken) {
    Random random = new Random(seed);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    Deflater deflater = new Deflater(seed % 10, seed % 2 == 0);
    for (int at = 0; !deflater.finished(); ) {
      if (deflater.needsInput() && at == data.length) {
        deflater.finish();
      } else if (deflater.needsInput()) {
        int end = Math.min(data.length, at + size(random, 14));
        deflater.setInput(Arrays.copyOfRange(data, at, end));
        at = end;
        if (random.nextInt(40) == 0) {
          deflater.setLevel(random.nextInt(10));
          deflater.setStrategy(random.nextInt(3));
        }
      }
      byte[] piece = new byte[8 + size(random, 14)];
      int flush = seed % 3 == 0 && random.nextInt(9) == 0 ? 2 + random.nextInt(2) : 0;
      packed.write(piece, 0, deflater.deflate(piece, 0, piece.length, flush));
      if (random.nextInt(8) == 0 && broken) {
        deflater = Heaps.copy(deflater);
      }
    }
    return packed.toByteArray();
  }

  private static int size(Random random, int mostBits) {
    return 1 + random.nextInt(1 << random.nextInt(mostBits + 1));
  }
}
