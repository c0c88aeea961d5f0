package io.dogear.files.disk;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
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
 * All that the journal and the rollback ask of the system. Nothing is durable until it is forced: a
 * file's bytes by its own force, and its name by its directory's. Only a path that is known to be
 * absent is reported as absent; any other fault is an exception.
 */
public interface FileLayer {
  /** The permissions of a directory that is for this user alone. */
  int PRIVATE_DIRECTORY = 0700;

  /** The kernel dates a write by a clock that can lag by this much. */
  long CLOCK_TICK_NANOS = 20_000_000;

  /** Nanoseconds of the wall clock. Each call gives a higher value than the call before. */
  long now();

  /** Names the running kernel. Containers on one host share it, and a reboot changes it. */
  String host() throws IOException;

  /** What is at a path, without following a last symbolic link; null if nothing is. */
  @Nullable FileStatus status(Path path) throws IOException;

  /** As {@link #status}, but following a last symbolic link. */
  @Nullable FileStatus targetStatus(Path path) throws IOException;

  /** Resolves the symbolic links in as much of an absolute path as exists. */
  Path realPath(Path path) throws IOException;

  /** The names in a directory; none if it does not exist. */
  List<String> list(Path directory) throws IOException;

  String readLink(Path link) throws IOException;

  FileHandle openToRead(Path file) throws IOException;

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

  /** Calls fsync on a file or a directory, unless it is gone or can't be read. */
  void force(Path path) throws IOException;

  /** The free space of an existing path's file system; the highest long if that does not tell. */
  long freeBytes(Path path);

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

  /** Makes a directory and its missing parents, durably. */
  default void makeDirectories(Path directory, int mode) throws IOException {
    if (targetStatus(directory) == null) {
      makeDirectories(parent(directory), mode);
      try {
        makeDirectory(directory, mode);
      } catch (FileAlreadyExistsException e) {
        // Another rank was faster.
      }
      force(parent(directory));
    }
  }

  /** A small file's bytes, or null if there is no such file. */
  default byte @Nullable [] readAll(Path file) throws IOException {
    try (FileHandle in = openToRead(file)) {
      return in.read(0, in.length());
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  /** Gives a private file these contents, wholly or not at all. */
  default void publish(Path file, byte[] bytes) throws IOException {
    makeDirectories(parent(file), PRIVATE_DIRECTORY);
    Path draft = file.resolveSibling(file.getFileName() + ".draft");
    try (FileHandle out = openToWrite(draft)) {
      out.write(0, bytes, bytes.length);
      out.setLength(bytes.length);
      out.force();
    }
    rename(draft, file);
    force(parent(file));
  }

  /** Writes the start of a source into a file, and forces the file but not its name. */
  default void writeFile(Path file, ByteSource source, long length) throws IOException {
    try (FileHandle out = openToWrite(file)) {
      source.copy(0, length, out, 0);
      out.setLength(length);
      out.force();
    }
  }

  /** Copies a regular file with its permissions and modification time. */
  default void copyFile(Path from, FileStatus status, Path to) throws IOException {
    try (FileHandle in = openToRead(from)) {
      writeFile(to, in, status.size());
    }
    setAttributes(to, status.mode(), status.modified());
    force(to);
  }

  /** Deletes a path and all that is under it. */
  default void deleteTree(Path path) throws IOException {
    FileStatus status = status(path);
    if (status != null && status.type() == FileType.DIRECTORY) {
      for (String name : list(path)) {
        deleteTree(path.resolve(name));
      }
    }
    if (status != null) {
      delete(path);
    }
  }
}
