package io.dogear.messaging.transport.shm;

import io.dogear.messaging.transport.Mailboxes;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/**
 * The memory for the rings of one host's ranks, and behind those for their {@link Mailboxes}.
 *
 * <p>It is a file that is unlinked as it is made, so no kill can leave it behind. Ranks open it
 * through its creator's entry in {@code /proc}, which only the same user can.
 */
public final class SharedMemory implements AutoCloseable {
  /** The most ranks on one host. */
  public static final int MAX_RANKS = 512;

  private static final String DIRECTORY = "/dev/shm";
  private static final long MIN_BUDGET_BYTES = 24 << 20;
  private static final long BUDGET_BYTES_PER_RANK = 1 << 20;

  private final FileChannel file;
  private final String locator;

  private SharedMemory(FileChannel file, String locator) {
    this.file = file;
    this.locator = locator;
  }

  /** Makes the memory for this many ranks, within half of what is free if it can. */
  public static SharedMemory create(int ranks) {
    if (ranks > MAX_RANKS) {
      throw new IllegalArgumentException(
          "one host can run " + MAX_RANKS + " ranks at most, not " + ranks);
    }
    long wanted = Math.max(MIN_BUDGET_BYTES, ranks * BUDGET_BYTES_PER_RANK);
    long free = new File(DIRECTORY).getUsableSpace();
    int mail = Mailboxes.bytesFor(ranks);
    long bytes = RingLayout.within(ranks, Math.min(wanted, free / 2 - mail)).totalBytes() + mail;
    Path process = Path.of("/proc/self");
    String name = "dogear-" + ProcessHandle.current().pid() + "-" + System.nanoTime();
    try {
      FileChannel file =
          FileChannel.open(
              Path.of(DIRECTORY, name),
              Set.of(
                  StandardOpenOption.CREATE_NEW,
                  StandardOpenOption.READ,
                  StandardOpenOption.WRITE,
                  StandardOpenOption.DELETE_ON_CLOSE),
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      try {
        allocate(file, bytes);
        return new SharedMemory(file, descriptorOf(process.toRealPath(), name));
      } catch (IOException e) {
        file.close();
        throw e;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(
          "%d ranks need %d KiB in %s, which has %d KiB free: %s"
              .formatted(ranks, bytes >> 10, DIRECTORY, free >> 10, e.getMessage()),
          e);
    }
  }

  /** Writes every page now, since a page that can't be had later would kill a rank. */
  private static void allocate(FileChannel file, long bytes) throws IOException {
    ByteBuffer zeros = ByteBuffer.allocate(256 << 10);
    for (long done = 0; done < bytes; ) {
      done += file.write(zeros.clear().limit((int) Math.min(zeros.capacity(), bytes - done)));
    }
  }

  private static String descriptorOf(Path process, String name) throws IOException {
    try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(process.resolve("fd"))) {
      for (Path descriptor : descriptors) {
        if (targetOf(descriptor).contains(name)) {
          return descriptor.toString();
        }
      }
    }
    throw new IOException(process + " does not list the open file");
  }

  private static String targetOf(Path descriptor) throws IOException {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (NoSuchFileException closedMeanwhile) {
      return "";
    }
  }

  /** What a {@link ShmTransport} opens. It is valid until this is closed. */
  public String locator() {
    return locator;
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
