package io.dogear.files.tracking;

import io.dogear.base.file.ProgramFileAccess;
import io.dogear.base.jdk.PosixDescriptors;
import io.dogear.files.jdk.IoHooks;
import io.dogear.files.jdk.ProgramCaller;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Set;

/** Journals what Dogear does to files on the program's behalf. */
public final class JournalledFileAccess extends ProgramFileAccess implements ProgramCaller.Deputy {
  private final ProgramFiles files;

  public JournalledFileAccess(ProgramFiles files) {
    this.files = files;
  }

  @Override
  public FileChannel open(Path path, Set<? extends OpenOption> options) throws IOException {
    files.startTracking();
    return super.open(path, options);
  }

  @Override
  public void delete(Path path) throws IOException {
    files.startTracking();
    super.delete(path);
  }

  @Override
  public void write(FileChannel file, ByteBuffer data, long[] pieces, int count)
      throws IOException {
    FileTracker tracker = files.startTracking();
    IoHooks.asOneCall(
        tracker,
        () -> tracker.writes().writingPieces(PosixDescriptors.of(file), data, pieces, count),
        () -> super.write(file, data, pieces, count));
  }
}
