package io.dogear.files.output;

import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.LocalFiles;
import io.dogear.store.disk.PrivateFiles;
import io.dogear.store.part.PartSink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** One rank's two output files. A checkpoint marks how far each had come. */
public record RankOutput(Path directory, int rank) {
  public Path out() {
    return directory.resolve("rank-" + rank + ".out");
  }

  public Path err() {
    return directory.resolve("rank-" + rank + ".err");
  }

  List<Path> files() {
    return List.of(out(), err());
  }

  /** Writes an {@link OutputMark} for each file. */
  public void mark(PartSink parts) throws IOException {
    FileLayer disk = LocalFiles.INSTANCE;
    OutputMark.write(List.of(OutputMark.of(disk, out()), OutputMark.of(disk, err())), parts);
  }

  /** Makes durable what was marked. */
  public void fsync() throws IOException {
    PrivateFiles.fsync(out(), err(), directory);
  }
}
