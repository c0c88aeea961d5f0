package io.dogear.store.disk;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * All that the store, the journal and the rollback ask of the system, so that a test can fail or
 * crash any single operation.
 *
 * <p>Nothing is durable without an fsync: of the file for its bytes, and of its directory for its
 * name. Only a path that is known to be absent is reported as absent. Any other fault is an
 * exception.
 */
public interface FileLayer {
  /** The permissions of a directory that is for this user alone. */
  int PRIVATE_DIRECTORY = 0700;

  /** The kernel dates a write by a clock that can lag by this much. */
  long CLOCK_TICK_NANOS = 20_000_000;

  /** Nanoseconds of the wall clock. Each call gives a higher value than the call before. */
  long now();

  /** Nanoseconds of a clock that nobody sets, for measuring how long something takes. */
  long monotonicNanos();

  /** Returns once {@link #monotonicNanos} has reached a value. */
  void sleepUntil(long monotonicNanos);

  /** The {@link io.dogear.base.host.Host#bootId} of the kernel that caches these files. */
  String bootId();

  /** What is at a path, without following a last symbolic link; null if nothing is. */
  @Nullable FileStatus status(Path path) throws IOException;

  /** As {@link #status}, but following a last symbolic link. */
  @Nullable FileStatus targetStatus(Path path) throws IOException;

  /** When an existing path's inode was made, or last modified if the file system does not say. */
  long birthTime(Path path) throws IOException;

  /** Whether a directory's file system is known to say when its inodes were made. */
  boolean keepsBirthTimes(Path directory) throws IOException;

  /** Resolves the symbolic links in as much of an absolute path as exists. */
  Path realPath(Path path) throws IOException;

  /** The names in a directory, sorted; none if the directory does not exist. */
  List<String> list(Path directory) throws IOException;

  String readLink(Path link) throws IOException;

  ReadableFile openToRead(Path file) throws IOException;

  SequentialFile open(Path file, SequentialFile.Mode mode) throws IOException;

  /**
   * As {@link #openToRead}, for one thread's large reads, which bypass the page cache if they can.
   */
  default ReadableFile openDirect(Path file) throws IOException {
    return openToRead(file);
  }

  /**
   * Creates a private file, and fails if the name is taken. Large writes from {@link AlignedMemory}
   * bypass the page cache if they can, and still need an fsync.
   */
  default SequentialFile createDirect(Path file) throws IOException {
    return open(file, SequentialFile.Mode.CREATE);
  }

  /** Opens a file to read and write, and creates it if it is absent. */
  FileHandle openToWrite(Path file) throws IOException;

  /** As {@link #openToWrite}, for many small writes. The file may get zeros at its end. */
  FileHandle openLog(Path file) throws IOException;

  /** Makes a directory with these permissions, less the umask. */
  void makeDirectory(Path directory, int mode) throws IOException;

  void makeSymbolicLink(Path link, String target) throws IOException;

  void makeHardLink(Path link, Path existing) throws IOException;

  /** Renames, or throws {@link AtomicMoveNotSupportedException} between two file systems. */
  void rename(Path from, Path to) throws IOException;

  /** Deletes a file, a link or an empty directory, if it exists. */
  void delete(Path path) throws IOException;

  /** Sets the permissions and the modification time, if this user may. */
  void setAttributes(Path path, int mode, long modified) throws IOException;

  /** Makes a file's bytes, or the names in a directory, durable. */
  void fsync(Path path) throws IOException;

  /** The free space of an existing path's file system; the highest long if that does not tell. */
  long freeBytes(Path path);

  /**
   * How much more the quotas of this user and of a directory's group allow in that directory; the
   * highest long if the kernel knows of none. The first call takes tens of milliseconds.
   */
  long quotaBytes(Path directory) throws IOException;

  /**
   * Whether an existing directory is on a disk of this host, so that this host's clock dates it.
   */
  boolean isLocal(Path directory) throws IOException;

  /** Those of these files that another process on this host keeps open for writing, with its id. */
  Map<Path, Long> otherWriters(Set<Path> files) throws IOException;

  /** Waits until no other rollback has any of these files, and keeps others away until closed. */
  default Closeable lock(SortedSet<Path> files) throws IOException {
    return () -> {};
  }

  /** The directory that holds an absolute path other than the root. */
  static Path parent(Path path) {
    return requireNonNull(path.getParent());
  }

  /** Whether a path is a directory itself, and not a symbolic link to a directory. */
  default boolean isDirectory(Path path) throws IOException {
    FileStatus status = status(path);
    return status != null && status.isDirectory();
  }

  /** As {@link #fsync}, for one of the program's paths, which may be gone or unreadable. */
  default void fsyncIfPresent(Path path) throws IOException {
    try {
      fsync(path);
    } catch (NoSuchFileException | AccessDeniedException e) {
      // Whoever removed the file has journalled that, and a restart can't read the file either.
    }
  }

  /** As {@link #fsyncIfPresent}, but passes over a link or a special file, such as a FIFO. */
  default void fsyncIfOrdinary(Path path) throws IOException {
    FileStatus status = status(path);
    if (status != null && (status.isFile() || status.isDirectory())) {
      fsyncIfPresent(path);
    }
  }

  /** As {@link #fsyncIfOrdinary}, for many paths and in any order. */
  default void fsyncAllPresent(List<Path> paths) throws IOException {
    for (Path path : paths) {
      fsyncIfOrdinary(path);
    }
  }

  /** Makes a directory and its missing parents, unless the directory exists. Calls no fsync. */
  default void makeDirectories(Path directory, int mode) throws IOException {
    Path above = directory.toAbsolutePath().getParent();
    if (above != null && targetStatus(above) == null) {
      makeDirectories(above, mode);
    }
    try {
      makeDirectory(directory, mode);
    } catch (FileAlreadyExistsException e) {
      FileStatus found = targetStatus(directory);
      if (found == null || !found.isDirectory()) {
        throw e;
      }
    }
  }

  /** Makes a directory and its missing parents, with an fsync of each new name. */
  default void makeDirectoriesDurably(Path directory, int mode) throws IOException {
    if (targetStatus(directory) == null) {
      makeDirectoriesDurably(parent(directory), mode);
      try {
        makeDirectory(directory, mode);
      } catch (FileAlreadyExistsException e) {
        // Another rank was faster.
      }
      fsyncIfPresent(parent(directory));
    }
  }

  /** A small file's bytes, or null if there is no such file. */
  default byte @Nullable [] readAll(Path file) throws IOException {
    return readStart(file, Long.MAX_VALUE);
  }

  /** At most this many of a file's first bytes, or null if there is no such file. */
  default byte @Nullable [] readStart(Path file, long limit) throws IOException {
    try (ReadableFile in = openToRead(file)) {
      return in.read(0, Math.min(in.length(), limit));
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  /** Creates a small private file, and fails if the name is taken. */
  default void create(Path file, byte[] bytes, boolean fsync) throws IOException {
    try (SequentialFile out = open(file, SequentialFile.Mode.CREATE)) {
      out.write(ByteBuffer.wrap(bytes));
      if (fsync) {
        out.fsync();
      }
    }
  }

  /** Replaces a file in a private directory, atomically and durably. */
  default void publish(Path file, byte[] bytes) throws IOException {
    makeDirectoriesDurably(parent(file), PRIVATE_DIRECTORY);
    Path draft = file.resolveSibling(file.getFileName() + ".draft");
    try (FileHandle out = openToWrite(draft)) {
      out.write(0, bytes, bytes.length);
      out.setLength(bytes.length);
      out.fsync();
    }
    rename(draft, file);
    fsyncIfPresent(parent(file));
  }

  /** Writes the start of a source into a file, and fsyncs the file but not its directory. */
  default void writeFile(Path file, ByteSource source, long length) throws IOException {
    try (FileHandle out = openToWrite(file)) {
      source.copy(0, length, out, 0);
      out.setLength(length);
      out.fsync();
    }
  }

  /** Copies a regular file with its permissions and modification time. */
  default void copyFile(Path from, FileStatus status, Path to) throws IOException {
    try (ReadableFile in = openToRead(from)) {
      writeFile(to, in, status.size());
    }
    setAttributes(to, status.mode(), status.modified());
    fsyncIfPresent(to);
  }

  /** Deletes a path and all that is under it. */
  default void deleteTree(Path path) throws IOException {
    FileStatus status = status(path);
    if (status != null && status.isDirectory()) {
      for (String name : list(path)) {
        deleteTree(path.resolve(name));
      }
    }
    if (status != null) {
      delete(path);
    }
  }
}
