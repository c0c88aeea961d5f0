package io.dogear.store;

import static java.util.Objects.requireNonNull;

import io.dogear.base.host.Host;
import io.dogear.base.jdk.Memory;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.RetryingFiles;
import io.dogear.store.local.DiskAccess;
import io.dogear.store.local.DiskSurvey;
import io.dogear.store.local.FileList;
import io.dogear.store.local.LocalLayout;
import io.dogear.store.local.ParitySet;
import io.dogear.store.local.PeerCalls;
import java.io.File;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One process's part in a job's storage on the hosts' own disks, for one attempt.
 *
 * <p>Each process looks at its disk and sends all others a {@link #greeting}. From the greetings,
 * all work out the same {@link DiskSurvey}. The first rank on each disk is the disk's
 * <em>keeper</em>: it serves the disk's files, computes parity, and copies to the job directory.
 */
public final class LocalStore {
  private final FileLayer disk;
  private final LocalRoot root;
  private final @Nullable Checkpoint resumed;
  private final DiskSurvey.Greeting greeting;
  private final String problem;

  /**
   * Looks at this host's disk.
   *
   * @param writes whether new checkpoints go to the disk, so that the root is to be made
   * @param resumed the checkpoint whose local files are wanted, if any
   */
  public LocalStore(Path root, boolean writes, @Nullable Checkpoint resumed) {
    this(RetryingFiles.INSTANCE, root, Host.current().name(), writes, resumed);
  }

  LocalStore(FileLayer disk, Path path, String host, boolean writes, @Nullable Checkpoint resumed) {
    this.disk = disk;
    this.root = new LocalRoot(disk, path);
    LocalLayout layout = resumed == null ? null : resumed.layout();
    this.resumed = layout == null ? null : resumed;
    String identity = "on:" + host;
    String fault = "";
    try {
      identity = writes ? root.identity() : identity;
    } catch (IOException e) {
      fault = String.valueOf(DiskErrors.cannot("use " + FileLayer.parent(path), e).getMessage());
    }
    problem = fault;
    File chosen = FileLayer.parent(path).toFile();
    greeting =
        new DiskSurvey.Greeting(
            identity,
            host,
            !fault.isEmpty() && !(chosen.isDirectory() && chosen.canWrite()),
            layout == null ? List.of() : new LocalRoot(disk, layout.root()).portionsOf(layout));
  }

  /** What to tell all other processes. */
  public String greeting() {
    return greeting.toText();
  }

  /** Why new checkpoints can't go to this host's disk, or "" if they can. */
  public String problem() {
    return problem;
  }

  public LocalRoot root() {
    return root;
  }

  /** Takes in all processes' greetings, by rank. */
  public Member join(int rank, List<String> greetings, PeerCalls peers, ServiceThreads threads) {
    return new Member(new DiskSurvey(rank, greetings), peers, threads);
  }

  /** This process, once it knows of the others. Any thread may call. */
  public final class Member {
    private final DiskSurvey survey;
    private final PeerCalls peers;
    private final ServiceThreads threads;

    /** The portions of the resumed checkpoint that are on this disk. A repair adds to them. */
    private volatile List<Integer> held = greeting.held();

    private Member(DiskSurvey survey, PeerCalls peers, ServiceThreads threads) {
      this.survey = survey;
      this.peers = peers;
      this.threads = threads;
    }

    public DiskSurvey survey() {
      return survey;
    }

    public List<Integer> held() {
      return held;
    }

    /** The same checkpoint, read from the hosts' disks and from parity where it has files there. */
    public Checkpoint reach(Checkpoint checkpoint) {
      LocalLayout layout = checkpoint.layout();
      return layout == null ? checkpoint : checkpoint.through(access(layout));
    }

    private DiskAccess access(LocalLayout layout) {
      int[] holders =
          isResumed(layout) ? survey.holders(layout.disks().size(), held) : survey.writers();
      return new DiskAccess(disk, layout, holders, peers);
    }

    private boolean isResumed(LocalLayout layout) {
      return resumed != null && requireNonNull(resumed.layout()).name().equals(layout.name());
    }

    /** Why the resumed checkpoint is lost, or null if all of it may still be read. */
    public @Nullable String loss() {
      if (resumed == null || resumed.isInJobDirectory()) {
        return null;
      }
      LocalLayout layout = requireNonNull(resumed.layout());
      DiskAccess access = access(layout);
      List<String> lost =
          IntStream.range(0, layout.disks().size())
              .filter(each -> access.isLost(each) && !access.canRebuild(each))
              .mapToObj(layout::describe)
              .toList();
      return lost.isEmpty()
          ? null
          : "it had not been copied to the job directory, and its files on %s are gone%s"
              .formatted(
                  String.join(", ", lost),
                  layout.disks().size() == 1 ? "" : ", which is more than parity can rebuild");
    }

    /**
     * Makes this disk's portion of a draft durable, with its parity and its summary.
     *
     * @param draft a directory that {@link Epoch#propose} has prepared
     * @param isBulk says by its name whether a part is left out of the summary
     */
    public void protect(Path draft, Predicate<String> isBulk) throws IOException {
      Checkpoint checkpoint = reach(Checkpoint.openProposal(disk, draft));
      LocalLayout layout = requireNonNull(checkpoint.layout());
      DiskAccess access = access(layout);
      int own = survey.ownDisk();
      FileList contents = access.list(own);
      for (int rank : layout.disks().get(own).ranks()) {
        for (long file : checkpoint.index(rank).files().keySet()) {
          String name = RankIndex.fileName(rank, file);
          if (!contents.lengths().containsKey(name)) {
            throw new NoSuchFileException(layout.directoryOf(own).resolve(name).toString());
          }
        }
      }
      // The summary goes to the shared disk, whose waits can pass while the parity is computed.
      FutureTask<Boolean> summary =
          new FutureTask<>(
              () -> {
                DiskSummary.write(disk, checkpoint, own, contents, isBulk);
                return true;
              });
      threads.newThread("disk-summary", summary).start();
      try {
        protectFiles(access, own, contents);
      } finally {
        await(summary);
      }
    }

    private static void await(FutureTask<Boolean> task) throws IOException {
      while (true) {
        try {
          Boolean _ = task.get();
          return;
        } catch (ExecutionException e) {
          throw new IOException(String.valueOf(e.getCause()), e);
        } catch (InterruptedException e) {
          // A program may interrupt every thread that it finds.
        }
      }
    }

    private void protectFiles(DiskAccess access, int own, FileList contents) throws IOException {
      LocalLayout layout = access.layout();
      List<Integer> set = layout.setOf(own);
      if (set.size() > 1) {
        List<FileList> all = new ArrayList<>();
        for (int each : set) {
          all.add(each == own ? contents : access.list(each));
        }
        writeParity(new ParitySet(access, set, all), own, layout.directoryOf(own));
      }
      fsyncPortion(layout.directoryOf(own));
    }

    private void writeParity(ParitySet set, int number, Path directory) throws IOException {
      long length = set.segmentBytes(number);
      long memory = Memory.allocate(ParitySet.CHUNK_BYTES);
      Path file = directory.resolve(ParitySet.FILE);
      try (BufferedAppender out = new BufferedAppender(disk.createDirect(file), threads)) {
        for (long at = 0; at < length; at += ParitySet.CHUNK_BYTES) {
          int bytes = (int) Math.min(ParitySet.CHUNK_BYTES, length - at);
          set.computeSegment(number, at, memory, bytes);
          long _ = out.append(null, memory, bytes);
        }
        out.finish();
      } finally {
        Memory.free(memory);
      }
    }

    private void fsyncPortion(Path directory) throws IOException {
      disk.fsync(directory);
      disk.fsync(FileLayer.parent(directory));
      disk.fsync(root.path());
    }

    /** Copies this disk's portion of a draft into the draft itself, in the job directory. */
    public void copyDraft(Path draft) throws IOException {
      copy(
          Checkpoint.openProposal(disk, draft),
          draft.resolve(CheckpointPlace.COPY),
          null,
          () -> true);
    }

    /**
     * Copies the portions that fall to this keeper into a directory.
     *
     * @param base an earlier copy whose equal files are linked, if any
     */
    public void copy(
        Checkpoint checkpoint, Path target, @Nullable Path base, BooleanSupplier wanted)
        throws IOException {
      LocalLayout layout = checkpoint.layout();
      if (layout == null) {
        throw new IOException("checkpoint " + checkpoint.number() + " has no local files");
      }
      ShareCopier copier = new ShareCopier(disk, target, base, wanted);
      Checkpoint reached = reach(checkpoint);
      for (int each : isResumed(layout) ? survey.toCopy(layout) : List.of(survey.ownDisk())) {
        for (int rank : layout.disks().get(each).ranks()) {
          copier.copy(reached, rank);
        }
      }
    }

    /**
     * Rebuilds on this disk the lost portions of the resumed checkpoint that fall to this keeper,
     * with their parity, so that the checkpoint survives the next loss too.
     *
     * @return whether there was any such portion
     */
    public boolean repair() throws IOException {
      LocalLayout layout = resumed == null ? null : resumed.layout();
      // A copy of a job directory must leave the original's local files alone.
      if (resumed == null || layout == null || !layout.root().equals(root.path())) {
        return false;
      }
      DiskAccess access = access(layout);
      List<Integer> wanted =
          survey.toRepair(layout).stream()
              .filter(each -> !held.contains(each) && access.canRebuild(each))
              .toList();
      for (int each : wanted) {
        root.make();
        Path partial = layout.directoryOf(each).resolveSibling("partial");
        disk.deleteTree(partial);
        disk.makeDirectories(partial, FileLayer.PRIVATE_DIRECTORY);
        try {
          ShareCopier copier = new ShareCopier(disk, partial, null, () -> true);
          for (int rank : layout.disks().get(each).ranks()) {
            copier.copy(resumed.through(access), rank);
          }
          writeParity(
              new LocalCopies(disk, resumed.directory(), access).setOf(each), each, partial);
          disk.fsync(partial);
          disk.rename(partial, layout.directoryOf(each));
        } finally {
          disk.deleteTree(partial);
        }
        fsyncPortion(layout.directoryOf(each));
        held = Stream.concat(held.stream(), Stream.of(each)).toList();
      }
      return !wanted.isEmpty();
    }
  }
}
