package io.dogear.store;

import io.dogear.base.encoding.Framing;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.ReadableFile;
import io.dogear.store.disk.RetryingFiles;
import io.dogear.store.disk.SequentialFile;
import io.dogear.store.part.PartReader;
import io.dogear.store.part.PartSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A committed checkpoint whose manifest is whole. Its directory holds all that it needs, wherever
 * that directory is. Reading it loads none of the program's classes.
 */
public final class Checkpoint {
  /** The property for the longest time that a rank stood still. */
  public static final String PAUSE_NANOS = "pause.nanos";

  /** The property for the time from the request until all ranks were durable. */
  public static final String DURATION_NANOS = "duration.nanos";

  /** The property for the number of messages in flight. */
  public static final String IN_FLIGHT = "in.flight";

  private final FileLayer disk;
  private final Path directory;
  private final Manifest manifest;

  Checkpoint(FileLayer disk, Path directory, Manifest manifest) {
    this.disk = disk;
    this.directory = directory;
    this.manifest = manifest;
  }

  /**
   * Reads the manifest in a checkpoint's directory.
   *
   * @throws DamagedDataException if it is missing or damaged
   * @throws io.dogear.base.failure.RestartRefusedException if its format is newer than this release
   */
  public static Checkpoint open(Path directory) {
    return open(RetryingFiles.INSTANCE, directory.toAbsolutePath());
  }

  static Checkpoint open(FileLayer disk, Path directory) {
    Path file = directory.resolve(Manifest.FILE);
    try {
      byte[] bytes = disk.readStart(file, Manifest.MAX_BYTES);
      if (bytes == null) {
        throw new DamagedDataException(file + " is missing");
      }
      return new Checkpoint(disk, directory, Manifest.fromBytes(bytes, file.toString()));
    } catch (IOException e) {
      throw DiskErrors.unreadable(file, e);
    }
  }

  public long number() {
    return manifest.number();
  }

  /** The user's name for the checkpoint, if there is one. */
  public @Nullable String name() {
    return manifest.name().isEmpty() ? null : manifest.name();
  }

  public Path directory() {
    return directory;
  }

  /** The job directory that holds the checkpoint, or null if it has been copied out of one. */
  public @Nullable Path jobDirectory() {
    Path all = directory().toAbsolutePath().normalize().getParent();
    Path job = all == null || !all.endsWith("checkpoints") ? null : all.getParent();
    return job != null && JobStore.isIn(job) ? job : null;
  }

  public int ranks() {
    return manifest.receipts().size();
  }

  /** The supervisor's clock at the commit. It is for display: nothing is ordered by it. */
  public Instant committedAt() {
    return Instant.ofEpochMilli(manifest.committedMillis());
  }

  /** What the supervisor recorded with the checkpoint. */
  public Map<String, String> properties() {
    return manifest.properties();
  }

  /** The size of all parts of all ranks. */
  public long bytes() {
    return manifest.receipts().stream().mapToLong(RankReceipt::bytes).sum();
  }

  /** The bytes written for this checkpoint, without those that it shares with earlier ones. */
  public long writtenBytes() {
    return manifest.receipts().stream().mapToLong(RankReceipt::writtenBytes).sum();
  }

  /** One rank's parts. Any thread may open them; each reader checks the blocks that it reads. */
  public PartSource parts(int rank) {
    Map<String, PartMap> parts = index(rank).parts();
    return new PartSource() {
      @Override
      public boolean has(String name) {
        return parts.containsKey(name);
      }

      @Override
      public PartReader open(String name) {
        PartMap part = parts.get(name);
        if (part == null) {
          throw new DamagedDataException(
              "rank " + rank + " has no part '" + name + "' in " + directory);
        }
        return new StoredPart(name, part, files(rank));
      }
    };
  }

  /** Every rank's {@link #parts}, each opened when it is first asked for. */
  public List<PartSource> partsByRank() {
    Map<Integer, PartSource> opened = new ConcurrentHashMap<>();
    return new AbstractList<>() {
      @Override
      public PartSource get(int rank) {
        return opened.computeIfAbsent(Objects.checkIndex(rank, size()), Checkpoint.this::parts);
      }

      @Override
      public int size() {
        return ranks();
      }
    };
  }

  /** The names of one rank's parts, in the order of their creation. */
  public List<String> partNames(int rank) {
    return List.copyOf(index(rank).parts().keySet());
  }

  /**
   * Makes the checks that need no block to be read.
   *
   * @throws io.dogear.base.failure.RestartRefusedException if another user could have written it
   * @throws DamagedDataException if an index is damaged, or a file is missing or cut short
   */
  public void checkRestorable() {
    List<Path> paths = allFiles();
    paths.addFirst(directory);
    for (Path path : paths) {
      try {
        PrivateAccess.require(disk, path);
      } catch (IOException e) {
        throw DiskErrors.unreadable(path, e);
      }
    }
  }

  /**
   * Checks every byte.
   *
   * @throws DamagedDataException naming the first fault
   */
  public void verify() {
    for (int rank = 0; rank < ranks(); rank++) {
      for (Map.Entry<String, PartMap> part : index(rank).parts().entrySet()) {
        try (StoredPart reader = new StoredPart(part.getKey(), part.getValue(), files(rank))) {
          reader.verify();
        }
      }
    }
  }

  /** Makes a durable, verified copy that shares nothing with this one, in a new directory. */
  public void copyTo(Path newDirectory) {
    checkRestorable();
    Path target = newDirectory.toAbsolutePath();
    try {
      disk.makeDirectory(target, FileLayer.PRIVATE_DIRECTORY);
      try {
        for (Path file : allFiles()) {
          copy(file, target.resolve(file.getFileName()));
        }
        open(disk, target).verify();
        disk.fsync(target);
        disk.fsync(target.resolve(".."));
      } catch (IOException | DamagedDataException e) {
        disk.deleteTree(target);
        verify();
        throw e;
      }
    } catch (IOException e) {
      throw DiskErrors.cannot("copy checkpoint " + number() + " to " + target, e);
    }
  }

  private void copy(Path from, Path to) throws IOException {
    try (ReadableFile in = disk.openToRead(from);
        SequentialFile out = disk.open(to, SequentialFile.Mode.CREATE)) {
      ByteBuffer buffer = ByteBuffer.allocate(ReadAheadBuffer.BYTES);
      for (long offset = 0; offset < in.length(); offset += buffer.capacity()) {
        in.read(buffer.clear(), offset);
        out.write(buffer.flip());
      }
      out.fsync();
    }
  }

  /** Lists the manifest last, so that an unfinished copy has no manifest. */
  private List<Path> allFiles() {
    List<Path> paths = new ArrayList<>();
    for (int rank = 0; rank < ranks(); rank++) {
      for (Map.Entry<Long, Long> entry : index(rank).files().entrySet()) {
        Path path = files(rank).path(entry.getKey());
        try (ReadableFile file = disk.openToRead(path)) {
          if (file.length() < entry.getValue()) {
            throw new DamagedDataException(path + " is damaged: it is cut short");
          }
        } catch (IOException e) {
          throw DiskErrors.unreadable(path, e);
        }
        paths.add(path);
      }
    }
    paths.add(directory.resolve(Manifest.FILE));
    return paths;
  }

  boolean isSameAs(Checkpoint other) {
    return manifest.equals(other.manifest);
  }

  long lineage() {
    return manifest.lineage();
  }

  RankFiles files(int rank) {
    return new RankFiles(disk, directory, rank);
  }

  RankIndex index(int rank) {
    RankReceipt receipt = manifest.receipts().get(rank);
    Path path = files(rank).path(number());
    try (ReadableFile file = disk.openToRead(path)) {
      if (file.length() != receipt.writtenBytes()) {
        throw new DamagedDataException(
            "%s is damaged: it has %d bytes, not %d"
                .formatted(path, file.length(), receipt.writtenBytes()));
      }
      ByteBuffer bytes = ByteBuffer.allocate((int) receipt.indexBytes());
      file.read(bytes, receipt.writtenBytes() - receipt.indexBytes());
      if (Framing.checksum(bytes.clear()) != receipt.indexChecksum()) {
        throw new DamagedDataException(path + " is damaged: wrong checksum in its index");
      }
      return RankIndex.fromBytes(bytes.array(), path.toString());
    } catch (IOException e) {
      throw DiskErrors.unreadable(path, e);
    }
  }
}
