package io.dogear.store.disk;

import io.dogear.store.disk.IoRetry.Repeatable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A file that one thread reads, with an {@link IoRetry} around every read. Each retry opens the
 * file again, because a stale NFS handle never recovers.
 */
final class RetryingReader implements ReadableFile {
  private final Repeatable<ReadableFile> opener;
  private @Nullable ReadableFile file;

  private interface Query {
    long on(ReadableFile file) throws IOException;
  }

  RetryingReader(Repeatable<ReadableFile> opener) throws IOException {
    this.opener = opener;
    this.file = IoRetry.call(opener);
  }

  @Override
  public void read(ByteBuffer target, long at) throws IOException {
    int start = target.position();
    long _ =
        retry(
            open -> {
              open.read(target.position(start), at);
              return target.position();
            });
  }

  @Override
  public long length() throws IOException {
    return retry(ReadableFile::length);
  }

  private long retry(Query query) throws IOException {
    return IoRetry.call(
        () -> {
          try {
            if (file == null) {
              file = opener.run();
            }
            return query.on(file);
          } catch (IOException e) {
            close();
            throw e;
          }
        });
  }

  @Override
  public void close() {
    try (ReadableFile _ = file) {
      file = null;
    } catch (IOException e) {
      // Nothing was written, so nothing is lost.
    }
  }
}
