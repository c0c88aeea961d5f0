package io.dogear.store.disk;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The real file systems, with an {@link IoRetry} around the operations that the job directory
 * needs. Writes and fsyncs are never repeated. If a change took effect although it reported a
 * failure, its retry fails for good, as the first try would have.
 *
 * <p>The journal does not use this class for the program's paths. Errors are normal there, and
 * outside an English locale each error would stop the program for five seconds.
 */
public final class RetryingFiles extends LocalFiles {
  /** For the job directory, whose files never change or are opened anew for each read. */
  public static final RetryingFiles INSTANCE = new RetryingFiles(null);

  /** For files that another host may have changed: each {@code stat} asks the file server. */
  public static final RetryingFiles UNCACHED = new RetryingFiles(new ClientCaches());

  private RetryingFiles(@Nullable ClientCaches caches) {
    super(caches);
  }

  @Override
  public @Nullable FileStatus status(Path path) throws IOException {
    return IoRetry.<@Nullable FileStatus>call(() -> super.status(path));
  }

  @Override
  public @Nullable FileStatus targetStatus(Path path) throws IOException {
    return IoRetry.<@Nullable FileStatus>call(() -> super.targetStatus(path));
  }

  @Override
  public List<String> list(Path directory) throws IOException {
    return IoRetry.call(() -> super.list(directory));
  }

  @Override
  public ReadableFile openToRead(Path file) throws IOException {
    return new RetryingReader(() -> super.openToRead(file));
  }

  @Override
  public SequentialFile open(Path file, SequentialFile.Mode mode) throws IOException {
    return IoRetry.call(() -> super.open(file, mode));
  }

  @Override
  public ReadableFile openDirect(Path file) throws IOException {
    return new RetryingReader(() -> super.openDirect(file));
  }

  @Override
  public SequentialFile createDirect(Path file) throws IOException {
    return IoRetry.call(() -> super.createDirect(file));
  }

  @Override
  public void makeDirectory(Path directory, int mode) throws IOException {
    IoRetry.run(() -> super.makeDirectory(directory, mode));
  }

  @Override
  public void makeHardLink(Path link, Path existing) throws IOException {
    IoRetry.run(() -> super.makeHardLink(link, existing));
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    IoRetry.run(() -> super.rename(from, to));
  }

  @Override
  public void delete(Path path) throws IOException {
    IoRetry.run(() -> super.delete(path));
  }

  @Override
  ChannelFile openToSync(Path path) throws IOException {
    return IoRetry.call(() -> super.openToSync(path));
  }
}
