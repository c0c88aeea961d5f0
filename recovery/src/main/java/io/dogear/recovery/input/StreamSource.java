package io.dogear.recovery.input;

import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import io.dogear.base.jdk.PosixDescriptors;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A pipe, socket or terminal. What has come from it is kept in a spool that has no name.
 *
 * <p>The spool's last chunk was only peeked at, where the kernel allows that. The chunk stays in
 * the stream for the shell's next command until {@link #consume} is called.
 */
final class StreamSource implements InputSource {
  private static final long AWAIT_MILLIS = 100;

  private final FileInputStream stream = new FileInputStream(FileDescriptor.in);
  private final Path spoolName;
  private final InputKind kind;

  /** What was fetched and is not in the spool yet, as the disk was full. */
  private final ByteBuffer fetched = ByteBuffer.allocate(CHUNK_BYTES).limit(0);

  private @Nullable RandomAccessFile spool;
  private long spooled;
  private long consumed;
  private boolean ended;

  StreamSource(InputKind kind, Path spoolName) {
    this.kind = kind;
    this.spoolName = spoolName;
  }

  @Override
  public synchronized int read(ByteBuffer target, long position, boolean fetch) throws IOException {
    if (position == spooled && !fetched.hasRemaining() && !ended && fetch) {
      consume(spooled);
      fetch();
    }
    while (position == spooled && fetched.hasRemaining()) {
      spooled += spool().getChannel().write(fetched, spooled);
    }
    if (position < spooled) {
      return spool().getChannel().read(target, position);
    }
    return ended ? -1 : 0;
  }

  private void fetch() throws IOException {
    if (!PosixDescriptors.awaitReadable(FileDescriptor.in, 0)) {
      return;
    }
    try {
      boolean peekable = kind == InputKind.PIPE || kind == InputKind.SOCKET;
      int bytes = peekable && stream.available() > 0 ? InputPeek.peek(kind, fetched.array()) : 0;
      if (bytes <= 0) {
        bytes = stream.read(fetched.array());
        consumed += Math.max(0, bytes);
      }
      ended = bytes < 0;
      fetched.position(0).limit(Math.max(0, bytes));
    } catch (IOException e) {
      // A job in the background can't read its terminal, but may be brought to the foreground.
      ended = kind != InputKind.DEVICE;
      throw e;
    }
  }

  @Override
  public synchronized boolean hasBegun() {
    try {
      // What is typed ahead on a terminal may be meant for the shell.
      return spooled > 0 || (kind != InputKind.DEVICE && stream.available() > 0);
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public void await() {
    boolean _ = PosixDescriptors.awaitReadable(FileDescriptor.in, AWAIT_MILLIS);
  }

  @Override
  public synchronized void consume(long position) throws IOException {
    if (position > consumed) {
      // There are fewer if another process reads the same pipe, and then this must not wait.
      byte[] chunk = new byte[(int) Math.min(position - consumed, stream.available())];
      int _ = stream.readNBytes(chunk, 0, chunk.length);
      consumed = position;
    }
  }

  @Override
  public synchronized Content content() throws IOException {
    return new Content(InputSetup.pathOf(spool().getFD()), 0);
  }

  private RandomAccessFile spool() throws IOException {
    if (spool == null) {
      Files.createFile(
          spoolName, PosixFilePermissions.asFileAttribute(Set.of(OWNER_READ, OWNER_WRITE)));
      spool = new RandomAccessFile(spoolName.toFile(), "rw");
      Files.delete(spoolName);
    }
    return spool;
  }
}
