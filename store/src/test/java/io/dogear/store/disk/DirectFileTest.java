package io.dogear.store.disk;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.jdk.NativeFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A file holds the same bytes whatever its file system makes of direct I/O. */
class DirectFileTest {
  private static final int PAGE = AlignedMemory.PAGE_BYTES;
  private static final int LARGE = DirectFile.LEAST_DIRECT_BYTES;

  @TempDir Path directory;

  enum Support {
    AS_THIS_DISK_HAS_IT,
    REFUSED_AT_OPEN,
    REFUSED_AT_TRANSFER
  }

  @ParameterizedTest
  @EnumSource
  void transfersOfAnySizeAndAlignmentKeepTheirBytes(Support support) throws IOException {
    Path path = directory.resolve("file");
    Random random = new Random(1);
    byte[] data = new byte[10 * LARGE + 77];
    random.nextBytes(data);
    int[] opens = {0};
    try (AlignedMemory memory = new AlignedMemory(data.length + PAGE, PAGE)) {
      ByteBuffer source = memory.buffer(data.length).put(data).flip();
      try (DirectFile out =
          new DirectFile(
              FileChannel.open(path, CREATE_NEW, WRITE), () -> open(support, path, WRITE, opens))) {
        for (int bytes : new int[] {2 * LARGE, PAGE, LARGE + 5, 2 * LARGE, PAGE - 5}) {
          out.write(source.limit(source.position() + bytes));
          assertThat(out.length()).isEqualTo(source.limit());
        }
        out.write(source.limit(data.length));
        out.fsync();
        assertThat(out.bypassesCache() && support != Support.AS_THIS_DISK_HAS_IT).isFalse();
      }
      assertThat(Files.readAllBytes(path)).isEqualTo(data);

      try (DirectFile in =
          new DirectFile(FileChannel.open(path), () -> open(support, path, READ, opens))) {
        for (int i = 0; i < 100; i++) {
          int mask = i % 2 == 0 ? -PAGE : -1;
          int at = random.nextInt(data.length + LARGE) & mask;
          int start = random.nextInt(2 * PAGE) & mask;
          int end = start + random.nextInt(4 * LARGE);
          ByteBuffer target = i % 5 == 0 ? ByteBuffer.allocate(end) : memory.buffer(end);
          in.read(target.position(start), at);
          byte[] read = new byte[target.position() - start];
          target.get(start, read);
          int from = Math.min(at, data.length);
          assertThat(read)
              .isEqualTo(Arrays.copyOfRange(data, from, Math.min(at + end - start, data.length)));
        }
      }
    }
    assertThat(opens[0]).as("each file tries direct I/O once").isEqualTo(2);
  }

  private static FileChannel open(Support support, Path path, OpenOption access, int[] opens)
      throws IOException {
    opens[0]++;
    return switch (support) {
      case AS_THIS_DISK_HAS_IT -> NativeFiles.openDirect(path, access == WRITE);
      case REFUSED_AT_OPEN -> throw new IOException("Invalid argument");
      case REFUSED_AT_TRANSFER ->
          // Writing to the first fails, and so does reading from a directory.
          FileChannel.open(access == WRITE ? Path.of("/dev/full") : path.getParent(), access);
    };
  }

  @Test
  void aFullDiskFailsTheWrite() throws IOException {
    Path full = Path.of("/dev/full");
    try (AlignedMemory memory = new AlignedMemory(LARGE, PAGE);
        DirectFile out =
            new DirectFile(FileChannel.open(full, WRITE), () -> FileChannel.open(full, WRITE))) {
      assertThatThrownBy(() -> out.write(memory.buffer(LARGE))).isInstanceOf(IOException.class);
    }
  }
}
