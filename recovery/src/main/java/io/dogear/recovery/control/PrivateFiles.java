package io.dogear.recovery.control;

import io.dogear.store.IoRetry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** Makes and removes files that only their user can read. */
public final class PrivateFiles {
  private PrivateFiles() {}

  /** Opens a file in one mode, and makes it if need be. */
  public static FileChannel open(Path file, StandardOpenOption mode) throws IOException {
    return FileChannel.open(file, Set.of(StandardOpenOption.CREATE, mode), permit("rw-------"));
  }

  /** Makes a directory and its parents, unless they are there. */
  public static void makeDirectories(Path directory) throws IOException {
    IoRetry.createDirectories(directory, permit("rwx------"));
  }

  /** A path on this host's own disk that nothing has yet. */
  public static Path scratchName() {
    // Files.createTempDirectory would spend part of a job's start on seeding a SecureRandom.
    return Path.of(System.getProperty("java.io.tmpdir"), "dogear-" + randomName()).toAbsolutePath();
  }

  /** Makes a directory that must not be there yet, as one in a shared place must not. */
  public static void makeNewDirectory(Path directory) throws IOException {
    Files.createDirectory(directory, permit("rwx------"));
  }

  /** Makes files and directories durable. */
  public static void force(Path... paths) throws IOException {
    for (Path path : paths) {
      try (FileChannel channel = IoRetry.call(() -> FileChannel.open(path))) {
        channel.force(true);
      }
    }
  }

  /** A name that nothing else has. */
  public static String randomName() {
    return Long.toHexString(ThreadLocalRandom.current().nextLong());
  }

  /** The entries of a directory, for a caller that acts on their absence; none if it is none. */
  public static List<Path> listOrThrow(Path directory) throws IOException {
    return IoRetry.call(
        () -> {
          try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
          } catch (NoSuchFileException | NotDirectoryException e) {
            return List.of();
          } catch (UncheckedIOException e) {
            throw Objects.requireNonNull(e.getCause());
          }
        });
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

  private static FileAttribute<?> permit(String permissions) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
  }
}
