package io.dogear.store;

import io.dogear.store.Disk.OpenFile;
import io.dogear.store.IoRetry.Repeatable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A file that one thread reads, with an {@link IoRetry} around every read. Each retry opens the
 * file again, because a stale NFS handle never recovers.
 */
final class RetryingReader implements OpenFile {
  private final Repeatable<OpenFile> opener;
  private @Nullable OpenFile file;

  private interface Query {
    long on(OpenFile file) throws IOException;
  }

  RetryingReader(Repeatable<OpenFile> opener) throws IOException {
    this.opener = opener;
    this.file = IoRetry.call(opener);
  }

  @Override
  public void read(ByteBuffer target, long offset) throws IOException {
    int start = target.position();
    long _ =
        retry(
            open -> {
              open.read(target.position(start), offset);
              return target.position();
            });
  }

  @Override
  public long length() throws IOException {
    return retry(OpenFile::length);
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
  public void append(ByteBuffer bytes) {
    throw new UnsupportedOperationException("the file is open for reading");
  }

  @Override
  public void force() {
    throw new UnsupportedOperationException("the file is open for reading");
  }

  @Override
  public void close() {
    try (OpenFile _ = file) {
      file = null;
    } catch (IOException e) {
      // Nothing was written, so nothing is lost.
    }
  }
}
