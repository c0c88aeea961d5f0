package io.dogear.store;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.ReadableFile;
import io.dogear.store.disk.RetryingFiles;
import io.dogear.store.disk.SequentialFile;
import io.dogear.store.local.DiskAccess;
import io.dogear.store.local.LocalLayout;
import io.dogear.store.part.PartReader;
import io.dogear.store.part.PartSource;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A committed checkpoint whose manifest is whole. Its directory holds all that it needs, wherever
 * that directory is, unless it is a local checkpoint that has not been copied yet. Reading it loads
 * none of the program's classes.
 */
public final class Checkpoint {
  /** The property for the longest time that a rank stood still. */
  public static final String PAUSE_NANOS = "pause.nanos";

  /** The property for the time from the request until all ranks were durable. */
  public static final String DURATION_NANOS = "duration.nanos";

  /** The property for the number of messages in flight. */
  public static final String IN_FLIGHT = "in.flight";

  /** The property of a checkpoint that the ranks wrote to their hosts' own disks. */
  static final String LOCAL = "local";

  /** A draft's manifest before the commit, by which the disks' keepers read the draft. */
  static final String PROPOSAL = "proposal";

  private final FileLayer disk;
  private final Path directory;
  private final Manifest manifest;
  private final CheckpointPlace place;
  private final @Nullable LocalCopies copies;

  Checkpoint(FileLayer disk, Manifest manifest, CheckpointPlace place) {
    this(disk, manifest, place, null);
  }

  private Checkpoint(
      FileLayer disk, Manifest manifest, CheckpointPlace place, @Nullable LocalCopies copies) {
    this.disk = disk;
    this.directory = place.directory();
    this.manifest = manifest;
    this.place = place;
    this.copies = copies;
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
    Manifest manifest = readManifest(disk, directory.resolve(Manifest.FILE));
    boolean wasLocal = manifest.properties().containsKey(LOCAL);
    return new Checkpoint(
        disk,
        manifest,
        wasLocal ? CheckpointPlace.read(disk, directory) : CheckpointPlace.plain(directory));
  }

  /** Opens a local draft whose ranks have all sealed their files. */
  static Checkpoint openProposal(FileLayer disk, Path draft) throws IOException {
    LocalLayout layout = LocalLayout.read(disk, draft);
    if (layout == null) {
      throw new NoSuchFileException(draft.toString());
    }
    return new Checkpoint(
        disk,
        readManifest(disk, draft.resolve(PROPOSAL)),
        CheckpointPlace.local(draft, layout, false));
  }

  private static Manifest readManifest(FileLayer disk, Path file) {
    try {
      byte[] bytes = disk.readStart(file, Manifest.MAX_BYTES);
      if (bytes == null) {
        throw new DamagedDataException(file + " is missing");
      }
      return Manifest.fromBytes(bytes, file.toString());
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

  /** Where the checkpoint lies on the hosts' own disks, or null if it has no files there. */
  public @Nullable LocalLayout layout() {
    return place.layout();
  }

  /** Whether the ranks wrote the checkpoint to their hosts' own disks, wherever it is now. */
  public boolean wasLocal() {
    return place.wasLocal();
  }

  /** Whether the job directory held all of the checkpoint when the checkpoint was opened. */
  public boolean isInJobDirectory() {
    return place.inJobDirectory();
  }

  /** The ranks whose data this process can read. The others' is only on other hosts' disks. */
  public List<Integer> readableRanks() {
    DiskAccess access =
        copies != null || place.inJobDirectory() ? null : place.accessFromHere(disk);
    return IntStream.range(0, ranks())
        .filter(rank -> access == null || !access.isLost(access.layout().diskOf(rank)))
        .boxed()
        .toList();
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
    DiskSummary summary = summary(rank);
    Map<String, PartMap> parts =
        (summary == null ? index(rank) : summary.index(receipt(rank))).parts();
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
        StoredPart small = summary == null ? null : summary.open(receipt(rank), parts, name);
        return small != null ? small : new StoredPart(name, part, files(rank));
      }
    };
  }

  /** Every rank's {@link #parts}, each opened when it is first asked for. */
  public List<PartSource> partsByRank() {
    return byRank(this::parts);
  }

  /** As {@link #partsByRank()}, for reading on this many cores. */
  public List<PartSource> partsByRank(ServiceThreads threads, int cores) {
    return byRank(rank -> new ParallelParts(parts(rank), threads, cores));
  }

  private List<PartSource> byRank(Function<Integer, PartSource> opener) {
    Map<Integer, PartSource> opened = new ConcurrentHashMap<>();
    return new AbstractList<>() {
      @Override
      public PartSource get(int rank) {
        return opened.computeIfAbsent(Objects.checkIndex(rank, size()), opener);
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
    List<Path> paths = place.inJobDirectory() ? allFiles() : place.summaryFiles(disk);
    if (wasLocal()) {
      paths.addFirst(place.inJobDirectory() ? place.files() : directory.resolve(Manifest.FILE));
    }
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
   * Checks every byte that this process can read: see {@link #readableRanks}.
   *
   * @throws DamagedDataException naming the first fault
   */
  public void verify() {
    for (int rank = 0; rank < ranks(); rank++) {
      DiskSummary summary = summary(rank);
      if (summary != null) {
        summary.verify(receipt(rank));
      }
    }
    for (int rank : readableRanks()) {
      for (Map.Entry<String, PartMap> part : index(rank, files(rank)).parts().entrySet()) {
        try (StoredPart reader = new StoredPart(part.getKey(), part.getValue(), files(rank))) {
          reader.verify();
        }
      }
    }
  }

  /** Makes a durable, verified copy that shares nothing with this one, in a new directory. */
  public void copyTo(Path newDirectory) {
    checkRestorable();
    if (readableRanks().size() < ranks()) {
      throw new LocalOnlyException(number());
    }
    Path target = newDirectory.toAbsolutePath();
    try {
      disk.makeDirectory(target, FileLayer.PRIVATE_DIRECTORY);
      try {
        for (int rank = 0; !place.inJobDirectory() && rank < ranks(); rank++) {
          new ShareCopier(disk, target, null, () -> true).copy(this, rank);
        }
        for (Path file :
            place.inJobDirectory() ? allFiles() : List.of(directory.resolve(Manifest.FILE))) {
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
    try (ReadableFile in = disk.openDirect(from);
        SequentialFile out = disk.createDirect(to)) {
      ShareCopier.transfer(in, in.length(), out, () -> true);
      out.fsync();
    }
  }

  /** Lists the manifest last, so that an unfinished copy has no manifest. */
  private List<Path> allFiles() {
    List<Path> paths = rankFilesIn(place.files());
    paths.add(directory.resolve(Manifest.FILE));
    return paths;
  }

  /** The ranks' files in a directory, once it is checked that none is missing or cut short. */
  List<Path> rankFilesIn(Path files) {
    List<Path> paths = new ArrayList<>();
    for (int rank = 0; rank < ranks(); rank++) {
      RankFiles own = new RankFiles(disk, files, rank);
      for (Map.Entry<Long, Long> entry : index(rank, own).files().entrySet()) {
        Path path = own.path(entry.getKey());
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
    return paths;
  }

  boolean isSameAs(Checkpoint other) {
    return manifest.equals(other.manifest);
  }

  long lineage() {
    return manifest.lineage();
  }

  RankReceipt receipt(int rank) {
    return manifest.receipts().get(rank);
  }

  /** The same checkpoint, read from the hosts' disks before the job directory is tried. */
  Checkpoint through(DiskAccess access) {
    return new Checkpoint(disk, manifest, place, new LocalCopies(disk, directory, access));
  }

  /** The directory in the job directory that has the ranks' files, or will have them. */
  Path fileDirectory() {
    return place.files();
  }

  RankFiles files(int rank) {
    LocalCopies reached = copies;
    if (reached == null && !place.inJobDirectory()) {
      DiskAccess access = place.accessFromHere(disk);
      if (access.isLost(access.layout().diskOf(rank))) {
        throw new LocalOnlyException(number());
      }
      reached = new LocalCopies(disk, directory, access);
    }
    return new RankFiles(
        disk, place.files(), rank, reached == null ? List.of() : reached.sourcesOf(rank));
  }

  /** The summary to read a rank's index and small parts from, if its files may be out of reach. */
  private @Nullable DiskSummary summary(int rank) {
    return copies != null || place.inJobDirectory()
        ? null
        : DiskSummary.read(disk, directory, requireNonNull(place.layout()).diskOf(rank));
  }

  RankIndex index(int rank) {
    DiskSummary summary = summary(rank);
    return summary == null ? index(rank, files(rank)) : summary.index(receipt(rank));
  }

  RankIndex index(int rank, RankFiles files) {
    return RankIndex.fromBytes(files.readIndex(number(), receipt(rank)), files.describe(number()));
  }
}
