package io.dogear.image;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.CheckpointDeclinedException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@ExtendWith(InOwnJvm.class)
class PluginAddressTest {
  private static final String HOST =
      """
      public class Host extends ClassLoader {
        Host() { super(Host.class.getClassLoader()); }
        public static void main(String[] args) throws Exception {
          arm();
          byte[] file = Host.class.getResourceAsStream("Cursor.class").readAllBytes();
          Class<?> type = new Host().defineClass(null, file, 0, file.length);
          LongSupplier cursor = (LongSupplier) type.getConstructor().newInstance();
          stop();
          log(cursor.getAsLong());
        }
      }
      """;

  private static final String CURSOR =
      """
      import java.lang.foreign.*;
      public class Cursor implements LongSupplier {
        final MemorySegment memory = Arena.ofAuto().allocate(8);
        final long address = memory.address();
        public long getAsLong() {
          return MemorySegment.ofAddress(address).reinterpret(8).get(ValueLayout.JAVA_LONG, 0);
        }
      }
      """;

  @TempDir Path directory;

  @Test
  void anAddressDeclinesThoughOnlyAPluginCanFollowIt() throws Exception {
    String classes =
        Rebuilds.compile(directory, Rebuilds.WITH_NAMES, Map.of("Host", HOST, "Cursor", CURSOR));
    assertThatThrownBy(() -> ImageRun.fresh(classes, "p.Host", call -> call == 0))
        .isInstanceOf(CheckpointDeclinedException.class)
        .hasMessageContaining("kept as a number in a Cursor");
  }
}
