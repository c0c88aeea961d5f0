package io.dogear.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.dogear.base.failure.RestartRefusedException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import jdk.internal.misc.VM;
import sun.nio.ch.FileChannelImpl;

/**
 * The operating system's files, with an {@link IoRetry} around all but writes and fsyncs. If a
 * change happened although it failed, its retry fails for good, as the first try would have.
 */
final class LocalDisk implements Disk {
  static final Disk INSTANCE = new LocalDisk();

  private static final String PRIVATE_DIRECTORY = "rwx------";
  private static final String PRIVATE_FILE = "rw-------";
  private static final int WRITABLE_BY_OTHERS = 0b000_010_010;
  private static final int STICKY = 1 << 9;

  /** Makes a job directory private if it is new, or is the user's own and still empty. */
  static void makeJobDirectory(Path directory) throws IOException {
    BasicFileAttributes present = IoRetry.stat(directory);
    if (present == null || !present.isDirectory()) {
      Path parent = Objects.requireNonNull(directory.getParent());
      IoRetry.createDirectories(parent);
      IoRetry.createDirectories(directory, permissions(PRIVATE_DIRECTORY));
      INSTANCE.forceDirectory(parent);
    } else if (isOwn(directory)
        && (mode(directory) & STICKY) == 0
        && Files.isWritable(directory)
        && INSTANCE.list(directory).isEmpty()) {
      Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString(PRIVATE_DIRECTORY));
    }
  }

  @Override
  public void makeDirectory(Path directory) throws IOException {
    IoRetry.run(() -> Files.createDirectory(directory, permissions(PRIVATE_DIRECTORY)));
  }

  @Override
  public OpenFile create(Path file) throws IOException {
    return new Channel(
        IoRetry.call(
            () -> FileChannel.open(file, Set.of(CREATE_NEW, WRITE), permissions(PRIVATE_FILE))));
  }

  @Override
  public OpenFile open(Path file) throws IOException {
    return new RetryingReader(() -> new Channel(FileChannel.open(file)));
  }

  @Override
  public List<String> list(Path directory) throws IOException {
    return IoRetry.call(() -> listOnce(directory));
  }

  private static List<String> listOnce(Path directory) throws IOException {
    List<String> names = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
      for (Path entry : entries) {
        names.add(entry.getFileName().toString());
      }
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (DirectoryIteratorException e) {
      throw Objects.requireNonNull(e.getCause());
    }
    return names;
  }

  @Override
  public boolean isDirectory(Path path) throws IOException {
    BasicFileAttributes attributes = IoRetry.stat(path, NOFOLLOW_LINKS);
    return attributes != null && attributes.isDirectory();
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    IoRetry.run(() -> Files.move(from, to, ATOMIC_MOVE));
  }

  @Override
  public void link(Path existing, Path link) throws IOException {
    IoRetry.run(() -> Files.createLink(link, existing));
  }

  @Override
  public void delete(Path path) throws IOException {
    IoRetry.run(() -> Files.deleteIfExists(path));
  }

  @Override
  public void forceDirectory(Path directory) throws IOException {
    try (OpenFile file = new Channel(IoRetry.call(() -> FileChannel.open(directory)))) {
      file.force();
    }
  }

  @Override
  public void checkPrivate(Path path) throws IOException {
    String risk = ", and restoring a checkpoint runs the code in it. ";
    if (!isOwn(path) && uid(path) != 0) {
      throw new RestartRefusedException(
          path + " belongs to another user" + risk + "If you trust it, use a copy of your own.");
    }
    if ((mode(path) & WRITABLE_BY_OTHERS) != 0) {
      throw new RestartRefusedException(
          path
              + " is writable by other users"
              + risk
              + "Use a private directory, or, if you trust this one, run 'chmod -R go-w' on it.");
    }
  }

  private static boolean isOwn(Path path) throws IOException {
    return uid(path) == (int) VM.geteuid();
  }

  private static int uid(Path path) throws IOException {
    return IoRetry.call(() -> (Integer) Files.getAttribute(path, "unix:uid"));
  }

  private static int mode(Path path) throws IOException {
    return IoRetry.call(() -> (Integer) Files.getAttribute(path, "unix:mode"));
  }

  private static FileAttribute<?> permissions(String bits) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(bits));
  }

  private record Channel(FileChannel channel) implements OpenFile {
    Channel {
      // The program's thread reads and writes here, and its interrupt flag is its own affair.
      ((FileChannelImpl) channel).setUninterruptible();
    }

    @Override
    public void append(ByteBuffer bytes) throws IOException {
      while (bytes.hasRemaining()) {
        channel.write(bytes);
      }
    }

    @Override
    public void read(ByteBuffer target, long offset) throws IOException {
      long next = offset;
      while (target.hasRemaining()) {
        int bytes = channel.read(target, next);
        if (bytes < 0) {
          return;
        }
        next += bytes;
      }
    }

    @Override
    public long length() throws IOException {
      return channel.size();
    }

    @Override
    public void force() throws IOException {
      channel.force(true);
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }
}
