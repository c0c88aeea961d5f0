package io.dogear.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the store asks of a file system, so that tests can fail or crash it at any operation.
 * Nothing is durable until it is forced: a file's bytes by its own force, its name by its
 * directory's.
 */
interface Disk {
  /** Makes a private directory in one that exists; fails if the name is taken. */
  void makeDirectory(Path directory) throws IOException;

  /** Makes a private, empty file; fails if the name is taken. */
  OpenFile create(Path file) throws IOException;

  /** Opens a file for reading. */
  OpenFile open(Path file) throws IOException;

  /** The names in a directory; none if it does not exist. */
  List<String> list(Path directory) throws IOException;

  /** Whether this is a directory itself, and not a link to one. */
  boolean isDirectory(Path path) throws IOException;

  void rename(Path from, Path to) throws IOException;

  void link(Path existing, Path link) throws IOException;

  /** Deletes a file or an empty directory, if it exists. */
  void delete(Path path) throws IOException;

  void forceDirectory(Path directory) throws IOException;

  /**
   * Throws {@link io.dogear.base.failure.RestartRefusedException} if another user could have
   * written this.
   */
  void checkPrivate(Path path) throws IOException;

  default void deleteTree(Path path) throws IOException {
    if (isDirectory(path)) {
      for (String name : list(path)) {
        deleteTree(path.resolve(name));
      }
    }
    delete(path);
  }

  /** Makes a small file. */
  default void write(Path file, byte[] bytes, boolean force) throws IOException {
    try (OpenFile out = create(file)) {
      out.append(ByteBuffer.wrap(bytes));
      if (force) {
        out.force();
      }
    }
  }

  /** The start of a small file, up to a limit; null if there is no such file. */
  default byte @Nullable [] read(Path file, int limit) throws IOException {
    try (OpenFile in = open(file)) {
      ByteBuffer bytes = ByteBuffer.allocate((int) Math.min(in.length(), limit));
      in.read(bytes, 0);
      return bytes.array();
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  /** A file that is either being appended to or being read. */
  interface OpenFile extends Closeable {
    void append(ByteBuffer bytes) throws IOException;

    /** Fills the buffer, unless the file ends first. */
    void read(ByteBuffer target, long offset) throws IOException;

    long length() throws IOException;

    /** May be called while another thread appends. */
    void force() throws IOException;
  }
}
