package io.dogear.store.disk;

import static io.dogear.store.disk.AlignedMemory.PAGE_BYTES;

import io.dogear.base.jdk.NativeFiles;
import io.dogear.store.disk.IoRetry.Repeatable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/**
 * A file whose large reads and writes bypass the page cache, through a second descriptor with
 * {@code O_DIRECT}. All else goes through the ordinary descriptor.
 *
 * <p>A file system may refuse direct I/O as the file is opened, or at any transfer, and Java gives
 * no errno. So after any failure, that transfer and all later ones use the ordinary descriptor,
 * where a real fault such as a full disk shows again.
 */
final class DirectFile extends ChannelFile {
  /** A smaller transfer gains more from the kernel's read-ahead than it costs in page cache. */
  static final int LEAST_DIRECT_BYTES = 128 << 10;

  private final FileChannel cached;
  private final Repeatable<FileChannel> opener;
  private volatile @Nullable FileChannel direct;
  private volatile boolean used;
  private volatile boolean refused;

  /** The opener opens the same file for direct I/O, and is called at the first large transfer. */
  DirectFile(FileChannel cached, Repeatable<FileChannel> opener) {
    super(cached);
    this.cached = cached;
    this.opener = opener;
  }

  /** Only whole pages from aligned memory, at an aligned offset, are written directly. */
  @Override
  public void write(ByteBuffer bytes) throws IOException {
    if (isLarge(bytes)) {
      long at = cached.position();
      if (isAligned(bytes, at)) {
        cached.position(at + transferPages(bytes, at, true));
      }
    }
    super.write(bytes);
  }

  @Override
  public void read(ByteBuffer target, long at) throws IOException {
    int start = target.position();
    if (isLarge(target)) {
      if (isAligned(target, at)) {
        int _ = transferPages(target, at, false);
      } else {
        readUnaligned(target, at);
      }
    }
    super.read(target, at + target.position() - start);
  }

  private void readUnaligned(ByteBuffer target, long at) {
    int skipped = (int) (at % PAGE_BYTES);
    int bytes = AlignedMemory.wholePages(skipped + target.remaining());
    try (AlignedMemory memory = new AlignedMemory(bytes, PAGE_BYTES)) {
      int read = transferPages(memory.buffer(bytes), at - skipped, false);
      int wanted = Math.clamp(read - skipped, 0, target.remaining());
      target.put(NativeFiles.buffer(memory.address() + skipped, wanted));
    }
  }

  private boolean isLarge(ByteBuffer buffer) {
    return !refused && buffer.remaining() >= LEAST_DIRECT_BYTES;
  }

  private static boolean isAligned(ByteBuffer buffer, long at) {
    return at % PAGE_BYTES == 0
        && buffer.isDirect()
        && buffer.alignmentOffset(buffer.position(), PAGE_BYTES) == 0;
  }

  /** Moves as much as one system call will, and returns by how much the buffer has advanced. */
  private int transferPages(ByteBuffer buffer, long at, boolean write) {
    ByteBuffer pages = buffer.slice(buffer.position(), buffer.remaining() & -PAGE_BYTES);
    try {
      FileChannel channel = direct;
      if (channel == null) {
        channel = opener.run();
        NativeFiles.setUninterruptible(channel);
        direct = channel;
      }
      int _ = write ? channel.write(pages, at) : channel.read(pages, at);
      used = true;
    } catch (IOException | UnsupportedOperationException e) {
      refused = true;
    }
    buffer.position(buffer.position() + pages.position());
    return pages.position();
  }

  @Override
  public boolean bypassesCache() {
    return used && !refused;
  }

  /** Direct writes need an fsync too, and a FUSE file system may keep descriptors apart. */
  @Override
  public void fsync() throws IOException {
    FileChannel channel = direct;
    if (channel != null && used) {
      channel.force(true);
    }
    super.fsync();
  }

  @Override
  public void close() throws IOException {
    try (FileChannel _ = direct) {
      super.close();
    }
  }
}
