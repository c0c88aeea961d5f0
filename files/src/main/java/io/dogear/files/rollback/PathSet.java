package io.dogear.files.rollback;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/** A set of absolute paths, in which a directory stands for all that is under it. */
class PathSet {
  private final Set<Path> paths = new HashSet<>();

  void add(Path path) {
    paths.add(path);
  }

  int size() {
    return paths.size();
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
