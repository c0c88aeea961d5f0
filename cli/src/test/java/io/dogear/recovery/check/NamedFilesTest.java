package io.dogear.recovery.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NamedFilesTest {
  @TempDir Path home;

  @Test
  void aFileComesBackWithItsTimeEvenIfItsDirectoryIsGone() throws IOException {
    Path file = Files.createDirectory(home.resolve("out")).resolve("grid");
    FileTime time = FileTime.fromMillis(1_000_000);
    Files.setLastModifiedTime(Files.writeString(file, "old"), time);
    NamedFiles files = new NamedFiles(List.of(file), home.resolve("originals"));

    Files.writeString(file, "new");
    files.putBack();
    assertThat(Files.getLastModifiedTime(file)).isEqualTo(time);

    Files.delete(file);
    Files.delete(file.getParent());
    files.putBack();
    assertThat(file).hasContent("old");
  }

  @Test
  void aLinkStaysALinkWhetherOrNotItLeadsAnywhere() throws IOException {
    Path dangling = Files.createSymbolicLink(home.resolve("a"), Path.of("absent"));
    Path link = Files.createSymbolicLink(home.resolve("b"), Path.of("present"));
    Files.writeString(link, "old");
    NamedFiles files = new NamedFiles(List.of(dangling, link), home.resolve("originals"));

    files.withhold(List.of(link));
    files.prepare();
    assertThat(home.resolve("present")).doesNotExist();
    Files.writeString(dangling, "new");
    files.putBack();

    assertThat(dangling).isSymbolicLink();
    assertThat(home.resolve("absent")).doesNotExist();
    assertThat(link).isSymbolicLink().hasContent("old");
  }
}
