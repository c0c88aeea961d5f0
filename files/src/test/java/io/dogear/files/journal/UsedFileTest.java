package io.dogear.files.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.files.format.FileName;
import io.dogear.files.format.FileStamp.HighWaterMark;
import io.dogear.files.format.FileUse;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class UsedFileTest {
  private final UsedFile file = new UsedFile(FileName.fixed(Path.of("/file")), FileUse.WRITTEN);

  @Test
  void aWriteReplacesTheMarksThatItReaches() {
    file.wrote(1, 300);
    file.wrote(2, 200);
    file.wrote(3, 100);
    file.wrote(4, 200);
    assertThat(file.activity(0).marks())
        .containsExactly(new HighWaterMark(1, 300), new HighWaterMark(4, 200));

    file.shrunk(5, 10);
    assertThat(file.activity(0).marks()).containsExactly(new HighWaterMark(5, 10));
    file.cut();
    assertThat(file.activity(0).marks()).isEmpty();
  }

  @Test
  void theLastMarkThatFitsStandsForAllLaterWrites() {
    for (int time = 1; time <= 100; time++) {
      file.wrote(time, 1000 - time);
    }
    assertThat(file.activity(0).marks()).hasSize(64).endsWith(new HighWaterMark(100, 1000 - 64));
  }
}
