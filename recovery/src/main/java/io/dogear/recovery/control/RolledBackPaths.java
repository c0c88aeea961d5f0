package io.dogear.recovery.control;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.store.disk.RetryingFiles;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;

/**
 * Tells the hosts of an attempt which of the program's paths the supervisor has rolled back. On a
 * network file system, a host would otherwise show the program those paths as it last saw them.
 */
public record RolledBackPaths(AttemptFiles files) {
  /** Writes the list, unless it is empty. */
  public void write(Collection<Path> paths) throws IOException {
    if (!paths.isEmpty()) {
      Encoder out = new Encoder();
      out.putList(List.copyOf(paths), path -> out.putString(path.toString()));
      RetryingFiles.INSTANCE.publish(file(), out.toBytes());
    }
  }

  /** Brings this host's view of the paths up to date. */
  public void refresh() throws IOException {
    byte[] list = RetryingFiles.INSTANCE.readAll(file());
    if (list != null) {
      Decoder in = new Decoder(list, "the list of rolled-back paths");
      for (String path : in.getList(in::getString)) {
        try {
          var _ = RetryingFiles.UNCACHED.status(Path.of(path));
        } catch (AccessDeniedException e) {
          // Then the program can't see the path either.
        }
      }
    }
  }

  private Path file() {
    return files.directory().resolve("rolled-back");
  }
}
