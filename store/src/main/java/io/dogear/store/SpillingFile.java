package io.dogear.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.base.host.Host;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.ReadableFile;
import io.dogear.store.disk.SequentialFile;
import io.dogear.store.local.LocalLayout;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;

/**
 * A rank's file on its host's disk, which moves to the job directory if that disk fills or fails.
 * The checkpoint then costs more time, but is not lost.
 */
final class SpillingFile implements SequentialFile {
  /** The file in a draft that says why a rank has spilled. */
  static final String REASON_FILE = "spilled";

  private final FileLayer disk;
  private final Path local;
  private final Path draft;
  private volatile SequentialFile file;
  private volatile boolean spilled;
  private long length;

  SpillingFile(FileLayer disk, LocalLayout layout, Path local, Path draft) throws IOException {
    this.disk = disk;
    this.local = local;
    this.draft = draft;
    try {
      new LocalRoot(disk, layout.root()).make();
      disk.makeDirectories(FileLayer.parent(local), FileLayer.PRIVATE_DIRECTORY);
      file = disk.createDirect(local);
    } catch (IOException e) {
      file = openSpill(e);
    }
  }

  private SequentialFile openSpill(IOException cause) throws IOException {
    spilled = true;
    String reason = DiskErrors.cannot("write " + local, cause).getMessage();
    try {
      disk.create(
          draft.resolve(REASON_FILE),
          (Host.current().name() + " " + reason).getBytes(UTF_8),
          false);
    } catch (FileAlreadyExistsException e) {
      // One rank's reason is enough.
    }
    return disk.createDirect(spillPath());
  }

  private Path spillPath() {
    return draft.resolve(CheckpointPlace.COPY).resolve(local.getFileName());
  }

  /** Where the file is now. */
  Path path() {
    return spilled ? spillPath() : local;
  }

  @Override
  public void write(ByteBuffer bytes) throws IOException {
    int start = bytes.position();
    try {
      file.write(bytes);
    } catch (IOException e) {
      if (spilled) {
        throw e;
      }
      try (SequentialFile _ = file) {
        file = openSpill(e);
        try (ReadableFile in = disk.openDirect(local)) {
          ShareCopier.transfer(in, length, file, () -> true);
        }
      }
      disk.delete(local);
      file.write(bytes.position(start));
    }
    length += bytes.position() - start;
  }

  @Override
  public boolean bypassesCache() {
    return file.bypassesCache();
  }

  @Override
  public void fsync() throws IOException {
    SequentialFile synced = file;
    try {
      synced.fsync();
    } catch (IOException e) {
      // The writing thread may have closed the local file meanwhile.
      if (synced.equals(file)) {
        throw e;
      }
    }
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public void truncate(long newLength) throws IOException {
    file.truncate(newLength);
    length = Math.min(length, newLength);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
