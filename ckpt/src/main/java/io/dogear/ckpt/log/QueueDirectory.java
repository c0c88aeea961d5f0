package io.dogear.ckpt.log;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.dogear.store.disk.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A private directory in which files can be locked and mapped, as Chronicle needs.
 *
 * <p>The directory is made in the scratch space. Where that is on a file system without locks, such
 * as Lustre with {@code noflock}, a substitute is made on the host's own disk. The launcher clears
 * only the scratch space after a kill. So the substitute holds a link to the directory that it
 * stands for, and whoever next makes a substitute removes those whose links lead nowhere.
 */
final class QueueDirectory implements Closeable {
  private static final String PREFIX = "dogear-log-";
  private static final String ORIGINAL = "original";
  private static final List<Path> LOCAL_PLACES =
      Stream.of("/tmp", "/var/tmp", "/dev/shm").map(Path::of).toList();

  /** Tries a directory out. */
  interface Trial {
    void run(Path directory) throws IOException;
  }

  private final Path original;
  private final Path path;

  QueueDirectory(Path scratch) throws IOException {
    this(scratch, LOCAL_PLACES, QueueDirectory::lockAndMap);
  }

  QueueDirectory(Path scratch, List<Path> places, Trial trial) throws IOException {
    original = Files.createTempDirectory(Files.createDirectories(scratch), PREFIX);
    path = usable(places, trial);
  }

  private Path usable(List<Path> places, Trial trial) throws IOException {
    IOException fault;
    try {
      trial.run(original);
      return original;
    } catch (IOException e) {
      fault = e;
    }
    for (Path place : places) {
      try {
        return substituteIn(place, trial);
      } catch (IOException e) {
        fault.addSuppressed(e);
      }
    }
    PrivateFiles.remove(original);
    throw new IOException(
        "no file can be locked and mapped in %s (%s), nor in any of %s. Set TMPDIR to a directory on each host's own disk"
            .formatted(original.getParent(), fault.getMessage(), places),
        fault);
  }

  private Path substituteIn(Path place, Trial trial) throws IOException {
    Path substitute = Files.createTempDirectory(place, PREFIX);
    try {
      Files.createSymbolicLink(substitute.resolve(ORIGINAL), original.toAbsolutePath());
      trial.run(substitute);
    } catch (IOException e) {
      PrivateFiles.remove(substitute);
      throw e;
    }
    PrivateFiles.list(place).stream()
        .filter(other -> isAbandoned(other, substitute))
        .forEach(PrivateFiles::remove);
    return substitute;
  }

  private static boolean isAbandoned(Path directory, Path own) {
    Path link = directory.resolve(ORIGINAL);
    try {
      return String.valueOf(directory.getFileName()).startsWith(PREFIX)
          && Files.getOwner(directory, NOFOLLOW_LINKS).equals(Files.getOwner(own))
          && Files.isSymbolicLink(link)
          && Files.notExists(link);
    } catch (IOException removedMeanwhile) {
      return false;
    }
  }

  private static void lockAndMap(Path directory) throws IOException {
    // A pending interrupt would close the file, and so fail the trial.
    boolean interrupted = Thread.interrupted();
    try (FileChannel file = FileChannel.open(directory.resolve("trial"), CREATE_NEW, READ, WRITE);
        FileLock _ = file.tryLock();
        Arena arena = Arena.ofConfined()) {
      MemorySegment _ = file.map(FileChannel.MapMode.READ_WRITE, 0, 1, arena);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  Path path() {
    return path;
  }

  @Override
  public void close() {
    PrivateFiles.remove(path);
    PrivateFiles.remove(original);
  }
}
