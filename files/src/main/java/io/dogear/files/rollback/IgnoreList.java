package io.dogear.files.rollback;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.files.format.JobLocation;
import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.Path;

/** The paths that the user has listed to be taken as they are. */
final class IgnoreList extends PathSet {

  /** Reads the list. A relative path is relative to the working directory. */
  IgnoreList(FileLayer disk, JobLocation location) throws IOException {
    byte[] bytes = disk.readAll(file(location.journal()));
    for (String line : new String(bytes == null ? new byte[0] : bytes, UTF_8).lines().toList()) {
      String text = line.replace("\uFEFF", "").strip();
      if (!text.isEmpty()) {
        Path path = location.workingDirectory().resolve(text).normalize();
        add(path);
        add(disk.realPath(path));
      }
    }
  }

  static Path file(Path directory) {
    return directory.resolve("ignore");
  }
}
