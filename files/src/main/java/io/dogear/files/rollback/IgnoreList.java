package io.dogear.files.rollback;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.files.format.JobLocation;
import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/** The paths that the user has listed to be taken as they are. A directory covers all under it. */
final class IgnoreList {
  private final Set<Path> paths = new HashSet<>();

  /** Reads the list. A relative path is relative to the working directory. */
  IgnoreList(FileLayer disk, JobLocation location) throws IOException {
    byte[] bytes = disk.readAll(file(location.journal()));
    for (String line : new String(bytes == null ? new byte[0] : bytes, UTF_8).lines().toList()) {
      String text = line.replace("\uFEFF", "").strip();
      if (!text.isEmpty()) {
        Path path = location.workingDirectory().resolve(text).normalize();
        paths.add(path);
        paths.add(disk.realPath(path));
      }
    }
  }

  static Path file(Path directory) {
    return directory.resolve("ignore");
  }

  void add(Path path) {
    paths.add(path);
  }

  boolean covers(Path path) {
    for (Path above = path; above != null && !paths.isEmpty(); above = above.getParent()) {
      if (paths.contains(above)) {
        return true;
      }
    }
    return false;
  }
}
