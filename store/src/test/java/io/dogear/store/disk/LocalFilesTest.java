package io.dogear.store.disk;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class LocalFilesTest {
  /** The kernel answers EINVAL to an fsync of anything in /proc. */
  @Test
  void onlyADirectoryMayLackFsync() {
    assertThatCode(() -> LocalFiles.INSTANCE.fsync(Path.of("/proc/self")))
        .doesNotThrowAnyException();
    assertThatIOException().isThrownBy(() -> LocalFiles.INSTANCE.fsync(Path.of("/proc/version")));
    assertThatIOException().isThrownBy(() -> LocalFiles.INSTANCE.fsync(Path.of("/proc/missing")));
  }
}
