package io.dogear.store;

import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.ReadableFile;
import io.dogear.store.local.DiskAccess;
import io.dogear.store.local.ParitySet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The ways to one local checkpoint's files on the hosts' disks, from this process. */
final class LocalCopies {
  private final FileLayer disk;
  private final Path directory;
  private final DiskAccess access;
  private final Map<Integer, ParitySet> sets = new ConcurrentHashMap<>();

  /** For the checkpoint that has this directory in the job directory. */
  LocalCopies(FileLayer disk, Path directory, DiskAccess access) {
    this.disk = disk;
    this.directory = directory;
    this.access = access;
  }

  /** The places that may have a rank's files, best first: the rank's disk, and then parity. */
  List<RankFiles.Source> sourcesOf(int rank) {
    int number = access.layout().diskOf(rank);
    return access.canRebuild(number)
        ? List.of(new Source(number, false), new Source(number, true))
        : List.of(new Source(number, false));
  }

  /** The set of a disk, with the lists of files that the job directory has kept. */
  ParitySet setOf(int number) {
    return sets.computeIfAbsent(number, this::readSet);
  }

  private ParitySet readSet(int number) {
    List<Integer> set = access.layout().setOf(number);
    return new ParitySet(
        access,
        set,
        set.stream().map(each -> DiskSummary.read(disk, directory, each).contents()).toList());
  }

  private final class Source implements RankFiles.Source {
    private final int number;
    private final boolean fromParity;

    Source(int number, boolean fromParity) {
      this.number = number;
      this.fromParity = fromParity;
    }

    @Override
    public ReadableFile open(String name) throws IOException {
      return fromParity ? setOf(number).rebuilt(number, name) : access.open(number, name);
    }

    @Override
    public String describe(String name) {
      return name
          + (fromParity ? " as rebuilt from parity" : " on " + access.layout().describe(number));
    }
  }
}
