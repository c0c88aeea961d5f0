package io.dogear.store.disk;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dogear.base.host.Host;
import io.dogear.base.jdk.NativeFiles;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The real file systems of this host. Each operation is tried once; see {@link RetryingFiles}. */
public sealed class LocalFiles implements FileLayer permits RetryingFiles {
  /** The instance whose clock orders everything that this process journals. */
  public static final LocalFiles INSTANCE = new LocalFiles(new ClientCaches());

  /**
   * These file systems overwrite in place, so a full disk can't fault a store into an allocated
   * page.
   */
  private static final Set<String> MAPPABLE = Set.of("ext2", "ext3", "ext4", "tmpfs", "xfs");

  private static final Set<String> OTHER_LOCAL = Set.of("btrfs", "f2fs", "overlay", "ramfs", "zfs");
  private static final int PRIVATE_FILE = 0600;

  private static final int MAX_LINKS = 40;

  private final RollbackLocks locks = new RollbackLocks();
  private final AtomicLong lastTime = new AtomicLong();
  private final Map<Long, String> typeByDevice = new ConcurrentHashMap<>();

  /** Null if a {@code stat} may be answered from a network file system's cache. */
  private final @Nullable ClientCaches caches;

  LocalFiles(@Nullable ClientCaches caches) {
    this.caches = caches;
  }

  @Override
  public long now() {
    Instant now = Instant.now();
    long nanos = now.getEpochSecond() * 1_000_000_000 + now.getNano();
    long last;
    do {
      last = lastTime.get();
    } while (!lastTime.compareAndSet(last, Math.max(last + 1, nanos)));
    return Math.max(last + 1, nanos);
  }

  @Override
  public long monotonicNanos() {
    return System.nanoTime();
  }

  @Override
  public void sleepUntil(long monotonicNanos) {
    for (long left; (left = monotonicNanos - System.nanoTime()) > 0; ) {
      // Parking would use up the permit of the program's thread.
      try {
        Thread.sleep(left / 1_000_000, (int) (left % 1_000_000));
      } catch (InterruptedException e) {
        sleepUntil(monotonicNanos);
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public long birthTime(Path path) throws IOException {
    return Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS)
        .creationTime()
        .to(NANOSECONDS);
  }

  @Override
  public boolean keepsBirthTimes(Path directory) throws IOException {
    // Where there is no birth time, the JDK gives the modification time in its place.
    BasicFileAttributes attributes = Files.readAttributes(directory, BasicFileAttributes.class);
    return !attributes.creationTime().equals(attributes.lastModifiedTime());
  }

  @Override
  public long quotaBytes(Path directory) throws IOException {
    return DiskQuota.bytesLeft(directory);
  }

  @Override
  public String bootId() {
    return Host.current().bootId();
  }

  @Override
  public @Nullable FileStatus status(Path path) throws IOException {
    return freshStat(path, NOFOLLOW_LINKS);
  }

  @Override
  public @Nullable FileStatus targetStatus(Path path) throws IOException {
    return freshStat(path);
  }

  private @Nullable FileStatus freshStat(Path path, LinkOption... options) throws IOException {
    FileStatus cached = stat(path, options);
    if (caches == null) {
      return cached;
    }
    FileStatus nearest = cached;
    if (nearest == null) {
      Path parent = FileLayer.parent(path.toAbsolutePath());
      FileStatus above = stat(parent);
      nearest = above != null ? above : freshStat(parent);
    }
    return nearest != null && caches.refresh(path, cached, nearest.device())
        ? stat(path, options)
        : cached;
  }

  private @Nullable FileStatus stat(Path path, LinkOption... options) throws IOException {
    try {
      return FileStatus.of(Files.readAttributes(path, PosixFileAttributes.class, options));
    } catch (NoSuchFileException e) {
      return null;
    } catch (FileSystemException e) {
      // Java has no exception for ENOTDIR, which also means that nothing is there.
      Path parent = path.toAbsolutePath().getParent();
      FileStatus above = parent == null ? null : stat(parent);
      if (above == null || !above.isDirectory()) {
        return null;
      }
      throw e;
    }
  }

  @Override
  public Path realPath(Path path) throws IOException {
    Path rest = path;
    for (int links = 0; links < MAX_LINKS; links++) {
      try {
        return rest.toRealPath();
      } catch (FileSystemException e) {
        if (!(e instanceof NoSuchFileException) && targetStatus(rest) != null) {
          throw e;
        }
      }
      Path real = realPath(FileLayer.parent(rest)).resolve(rest.getFileName()).normalize();
      if (!Files.isSymbolicLink(real)) {
        return real;
      }
      rest = real.resolveSibling(readLink(real));
    }
    throw new FileSystemException(path.toString(), null, "has too many symbolic links");
  }

  @Override
  public List<String> list(Path directory) throws IOException {
    List<String> names = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
      for (Path entry : entries) {
        names.add(String.valueOf(entry.getFileName()));
      }
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (DirectoryIteratorException e) {
      throw requireNonNull(e.getCause());
    }
    Collections.sort(names);
    return names;
  }

  @Override
  public String readLink(Path link) throws IOException {
    return Files.readSymbolicLink(link).toString();
  }

  @Override
  public ReadableFile openToRead(Path file) throws IOException {
    return LockedFiles.open(file);
  }

  /** Another host may have replaced the file, and not every client notices that as it opens. */
  @Override
  public byte @Nullable [] readStart(Path file, long limit) throws IOException {
    return caches != null && targetStatus(file) == null
        ? null
        : FileLayer.super.readStart(file, limit);
  }

  @Override
  public SequentialFile open(Path file, SequentialFile.Mode mode) throws IOException {
    Set<OpenOption> options =
        switch (mode) {
          case CREATE -> Set.of(CREATE_NEW, WRITE);
          case APPEND -> Set.of(CREATE, APPEND);
          case OVERWRITE -> Set.of(WRITE);
        };
    return new ChannelFile(FileChannel.open(file, options, permissions(PRIVATE_FILE)));
  }

  @Override
  public ReadableFile openDirect(Path file) throws IOException {
    return new DirectFile(FileChannel.open(file), new DirectOpener(file, false));
  }

  @Override
  public SequentialFile createDirect(Path file) throws IOException {
    return new DirectFile(
        FileChannel.open(file, Set.of(CREATE_NEW, WRITE), permissions(PRIVATE_FILE)),
        new DirectOpener(file, true));
  }

  private record DirectOpener(Path file, boolean write) implements IoRetry.Repeatable<FileChannel> {
    @Override
    public FileChannel run() throws IOException {
      return NativeFiles.openDirect(file, write);
    }
  }

  @Override
  public FileHandle openToWrite(Path file) throws IOException {
    RandomAccessFile locked = locks.descriptor(file);
    return locked != null
        ? new LocalHandle(locked, true)
        : new LocalHandle(new RandomAccessFile(file.toFile(), "rw"), false);
  }

  @Override
  public Closeable lock(SortedSet<Path> files) throws IOException {
    return locks.lock(files);
  }

  @Override
  public FileHandle openLog(Path file) throws IOException {
    return MAPPABLE.contains(fileSystemType(FileLayer.parent(file)))
        ? new MappedHandle(file)
        : openToWrite(file);
  }

  @Override
  public void makeDirectory(Path directory, int mode) throws IOException {
    Files.createDirectory(directory, permissions(mode));
  }

  private static FileAttribute<?> permissions(int mode) {
    char[] letters = "rwxrwxrwx".toCharArray();
    for (int bit = 0; bit < letters.length; bit++) {
      letters[bit] = (mode & (0400 >> bit)) == 0 ? '-' : letters[bit];
    }
    return PosixFilePermissions.asFileAttribute(
        PosixFilePermissions.fromString(new String(letters)));
  }

  @Override
  public void makeSymbolicLink(Path link, String target) throws IOException {
    Files.createSymbolicLink(link, Path.of(target));
  }

  @Override
  public void makeHardLink(Path link, Path existing) throws IOException {
    Files.createLink(link, existing);
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    Files.move(from, to, ATOMIC_MOVE);
  }

  @Override
  public void delete(Path path) throws IOException {
    Files.deleteIfExists(path);
  }

  @Override
  public void setAttributes(Path path, int mode, long modified) throws IOException {
    // A program may write to another user's file, but only the owner may set these.
    int user = NativeFiles.effectiveUserId();
    if (Files.getAttribute(path, "unix:uid").equals(user) || user == 0) {
      Files.setLastModifiedTime(path, FileTime.from(modified, NANOSECONDS));
      Files.setAttribute(path, "unix:mode", mode);
    }
  }

  @Override
  public void fsync(Path path) throws IOException {
    try (ChannelFile file = openToSync(path)) {
      try {
        file.fsync();
      } catch (IOException e) {
        // EINVAL means that this file system has no fsync for directories, so nothing more can be
        // done.
        if (!Files.isDirectory(path) || !isInvalidArgument(e)) {
          throw new FailedFsyncException(path, e);
        }
      }
    }
  }

  @Override
  public void fsyncAllPresent(List<Path> paths) throws IOException {
    ParallelFsync.run(this, paths);
  }

  /** Java gives no errno, and its text follows the locale. An fsync of /proc is always EINVAL. */
  private static boolean isInvalidArgument(IOException failure) {
    try (ChannelFile proc = LockedFiles.open(Path.of("/proc"))) {
      proc.fsync();
      return false;
    } catch (IOException invalid) {
      return Objects.equals(invalid.getMessage(), failure.getMessage());
    }
  }

  ChannelFile openToSync(Path path) throws IOException {
    return LockedFiles.open(path);
  }

  @Override
  public long freeBytes(Path path) {
    File file = path.toFile();
    return file.getTotalSpace() == 0 ? Long.MAX_VALUE : file.getUsableSpace();
  }

  @Override
  public boolean isLocal(Path directory) throws IOException {
    String type = fileSystemType(directory);
    return MAPPABLE.contains(type) || OTHER_LOCAL.contains(type);
  }

  private String fileSystemType(Path directory) throws IOException {
    long device = (long) Files.getAttribute(directory, "unix:dev");
    String type = typeByDevice.get(device);
    if (type == null) {
      try {
        type = Files.getFileStore(directory).type();
      } catch (IOException e) {
        if (IoRetry.isDiskFault(e)) {
          throw e;
        }
        // This process's table of mounts lacks a file system that it reaches through /proc or a
        // chroot.
        type = "";
      }
      typeByDevice.put(device, type);
    }
    return type;
  }

  @Override
  public Map<Path, Long> otherWriters(Set<Path> files) throws IOException {
    return WritingProcesses.of(files);
  }
}
