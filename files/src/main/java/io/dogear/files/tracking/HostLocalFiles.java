package io.dogear.files.tracking;

import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.LocalFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Tells which of a rank's files the supervisor can't see, and so can't check or roll back. */
final class HostLocalFiles {
  private final boolean remote;
  private final Map<Path, Boolean> localDirectories = new ConcurrentHashMap<>();

  /** For a rank that runs on another host than the supervisor, or not. */
  HostLocalFiles(boolean remote) {
    this.remote = remote;
  }

  /** Whether a real path is on a disk of this host's, and the supervisor on another host. */
  boolean isOutOfReach(Path path) throws IOException {
    if (!remote) {
      return false;
    }
    Path directory = FileLayer.parent(path);
    Boolean local = localDirectories.get(directory);
    if (local == null) {
      local = LocalFiles.INSTANCE.isLocal(directory);
      localDirectories.put(directory, local);
    }
    return local;
  }
}
