package io.dogear.messaging.transport.shm;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.jdk.BufferAddresses;
import io.dogear.messaging.transport.Mailboxes;
import io.dogear.messaging.transport.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One rank's ends of the rings in a {@link SharedMemory}. */
public final class ShmTransport implements Transport {
  private static final int NOBODY = -1;

  /** Each frame makes the reader's copy start again, which a shorter frame does not earn back. */
  private static final int MIN_FRAGMENT_BYTES = 16 << 10;

  /** The reader idles while the first fragment is written, and the writer during the last. */
  private static final int WANTED_FRAGMENTS = 8;

  /** Keeps the memory mapped. */
  private final ByteBuffer mapping;

  private final int rank;
  private final int maxFrameBytes;
  private final RingWriter[] writers;
  private final RingReader[] readers;

  /** By rank, the address of its core's number plus 1. */
  private final long[] cores;

  // The receiver of the last frame since a poll, and how many frames it got right before that one.
  private int streakPeer = NOBODY;
  private int streak;

  /** Attaches to the memory with this {@linkplain SharedMemory#locator locator}. */
  public ShmTransport(String locator, int rank, int size) {
    this(locator, rank, upTo(size));
  }

  /**
   * The same, for some of a job's ranks. All methods number those ranks from 0, but a handler is
   * told the sender's world rank.
   */
  public ShmTransport(String locator, int rank, int[] worldRanks) {
    int size = worldRanks.length;
    this.rank = rank;
    this.mapping = map(locator);
    RingLayout layout = RingLayout.within(size, ringBytes(size));
    if (layout.totalBytes() != ringBytes(size)) {
      throw new IllegalArgumentException(locator + " is not the memory of " + size + " ranks");
    }
    long address = BufferAddresses.address(mapping);
    this.maxFrameBytes = layout.maxRecordBytes() - RingLayout.HEADER_BYTES;
    this.writers = new RingWriter[size];
    this.readers = new RingReader[size];
    this.cores = new long[size];
    for (int peer = 0; peer < size; peer++) {
      cores[peer] = address + layout.offsetOf(peer, peer) + RingLayout.LINE_BYTES;
      writers[peer] = new RingWriter(address + layout.offsetOf(rank, peer), layout.ringBytes());
      readers[peer] =
          new RingReader(
              worldRanks[peer], address + layout.offsetOf(peer, rank), layout.ringBytes());
    }
  }

  private static int[] upTo(int size) {
    int[] ranks = new int[size];
    for (int each = 0; each < size; each++) {
      ranks[each] = each;
    }
    return ranks;
  }

  private int ringBytes(int ranks) {
    return mapping.capacity() - Mailboxes.bytesFor(ranks);
  }

  private static ByteBuffer map(String locator) {
    try (FileChannel file = FileChannel.open(Path.of(locator), READ, WRITE)) {
      // The JDK maps a plain buffer by reflection, which would add 10 ms to every job's start.
      return file.map(FileChannel.MapMode.READ_WRITE, 0, file.size(), Arena.ofAuto())
          .asByteBuffer();
    } catch (IOException e) {
      throw new UncheckedIOException("can't attach to the job's shared memory at " + locator, e);
    }
  }

  @Override
  public @Nullable Mailboxes mailboxes() {
    return size() == 1
        ? null
        : new Mailboxes(mapping.slice(ringBytes(size()), Mailboxes.bytesFor(size())), upTo(size()));
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return writers.length;
  }

  @Override
  public void announceCore(int core) {
    if (Memory.getIntOpaque(cores[rank]) != core + 1) {
      Memory.putIntOpaque(cores[rank], core + 1);
    }
  }

  @Override
  public boolean isCoreTaken(int core) {
    for (int peer = 0; peer < cores.length; peer++) {
      if (peer != rank && Memory.getIntOpaque(cores[peer]) == core + 1) {
        return true;
      }
    }
    return false;
  }

  @Override
  public int maxFrameBytes(int peer) {
    return maxFrameBytes;
  }

  @Override
  public long fragmentBytes(int peer, long messageBytes) {
    return Math.max(MIN_FRAGMENT_BYTES, Long.highestOneBit(messageBytes / WANTED_FRAGMENTS));
  }

  @Override
  public long claim(int peer, int bytes) {
    return writers[peer].claim(bytes);
  }

  @Override
  public void publish(int peer, int bytes) {
    streak = peer == streakPeer ? streak + 1 : 0;
    streakPeer = peer;
    writers[peer].publish(bytes, streak);
  }

  @Override
  public int poll(FrameHandler handler) {
    streakPeer = NOBODY;
    int frames = 0;
    for (RingReader reader : readers) {
      frames += reader.poll(handler);
    }
    return frames;
  }

  @Override
  public int poll(int peer, FrameHandler handler) {
    streakPeer = NOBODY;
    return readers[peer].poll(handler);
  }

  /** What has been sent stays readable, and the memory goes when the last rank does. */
  @Override
  public void close() {}
}
