package io.dogear.store.disk;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/** Shorthand for the scratch and control files of a job, which only their user can read. */
public final class PrivateFiles {
  private PrivateFiles() {}

  /** Makes an empty file, unless there is a file already. */
  public static void create(Path file) throws IOException {
    LocalFiles.INSTANCE.open(file, SequentialFile.Mode.APPEND).close();
  }

  /** Makes a directory and its parents, unless they are there. */
  public static void makeDirectories(Path directory) throws IOException {
    RetryingFiles.INSTANCE.makeDirectories(directory, FileLayer.PRIVATE_DIRECTORY);
  }

  /**
   * Where Dogear keeps its scratch files. The JVM ignores {@code TMPDIR}, so that variable stands
   * in for the JVM's default, if it names a directory that can be written.
   */
  public static Path temporaryDirectory() {
    String property = System.getProperty("java.io.tmpdir");
    File variable = new File(Objects.requireNonNullElse(System.getenv("TMPDIR"), ""));
    boolean usable = !variable.getPath().isEmpty() && variable.isDirectory() && variable.canWrite();
    return (usable && property.equals("/tmp") ? variable.toPath() : Path.of(property))
        .toAbsolutePath();
  }

  /** A path in the {@link #temporaryDirectory} that nothing has yet. */
  public static Path scratchName() {
    // Files.createTempDirectory would spend part of a job's start on seeding a SecureRandom.
    return temporaryDirectory().resolve("dogear-" + randomName());
  }

  /** Makes a directory, and fails if the name is taken, since another user may own that one. */
  public static void makeNewDirectory(Path directory) throws IOException {
    LocalFiles.INSTANCE.makeDirectory(directory, FileLayer.PRIVATE_DIRECTORY);
  }

  /** Makes files and directories durable. */
  public static void fsync(Path... paths) throws IOException {
    for (Path path : paths) {
      RetryingFiles.INSTANCE.fsync(path);
    }
  }

  /** A name that nothing else has. */
  public static String randomName() {
    return Long.toHexString(ThreadLocalRandom.current().nextLong());
  }

  /** The entries of a directory, for a caller that acts on their absence. A file has none. */
  public static List<Path> listOrThrow(Path directory) throws IOException {
    try {
      return RetryingFiles.INSTANCE.list(directory).stream().map(directory::resolve).toList();
    } catch (NotDirectoryException e) {
      return List.of();
    }
  }

  /** The entries of a directory, for a caller that polls or cleans up; none after any fault. */
  public static List<Path> list(Path directory) {
    List<Path> entries = new ArrayList<>();
    for (String name : Objects.requireNonNullElse(directory.toFile().list(), new String[0])) {
      entries.add(directory.resolve(name));
    }
    return entries;
  }

  /** Removes as much of a tree as it can, even while others do the same. */
  public static void remove(Path tree) {
    if (Files.isDirectory(tree, LinkOption.NOFOLLOW_LINKS)) {
      for (Path entry : list(tree)) {
        remove(entry);
      }
    }
    boolean _ = tree.toFile().delete();
  }
}
