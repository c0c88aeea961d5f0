package io.dogear.store.local;

import io.dogear.base.jdk.Memory;
import io.dogear.base.jdk.NativeFiles;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;

/**
 * The disks that protect each other, for one checkpoint. Each member pulls what it needs from the
 * others, so members need not keep in step. Parity has no checksum of its own: every block that is
 * rebuilt from parity is checked like any other.
 */
public final class ParitySet {
  /** The file with a disk's segment of the parity, beside the disk's own data. */
  public static final String FILE = "parity";

  /** The most bytes that {@link #computeSegment} takes at a time. */
  public static final int CHUNK_BYTES = FileServer.REPLY_BYTES;

  private final DiskAccess access;
  private final List<Integer> disks;
  private final List<FileList> contents;
  private final ParityLayout layout;

  /** The set of these disks, which are at least two, with each disk's files. */
  public ParitySet(DiskAccess access, List<Integer> disks, List<FileList> contents) {
    this.access = access;
    this.disks = disks;
    this.contents = contents;
    this.layout = new ParityLayout(contents.stream().mapToLong(FileList::bytes).toArray());
  }

  /** How much parity a disk holds. */
  public long segmentBytes(int disk) {
    return layout.segmentBytes(disks.indexOf(disk));
  }

  /** Computes a piece of a disk's parity into native memory, from the other disks' data. */
  public void computeSegment(int disk, long at, long address, int bytes) throws IOException {
    int holder = disks.indexOf(disk);
    int first = (holder + 1) % disks.size();
    readData(first, layout.dataAt(first, holder) + at, address, bytes);
    xorOthers(holder, first, at, address, bytes);
  }

  /** One of a disk's files, as the other disks' data and parity give it. */
  public ReadableFile rebuilt(int disk, String name) throws IOException {
    int member = disks.indexOf(disk);
    Long length = contents.get(member).lengths().get(name);
    if (length == null) {
      throw new NoSuchFileException(name);
    }
    long start = contents.get(member).offsetOf(name);
    return new FetchedFile(
        length, (at, address, bytes) -> rebuild(member, start + at, address, bytes));
  }

  private void rebuild(int member, long offset, long address, int bytes) throws IOException {
    for (int done = 0; done < bytes; ) {
      int holder = layout.holderOf(member, offset + done);
      long at = offset + done - layout.dataAt(member, holder);
      int piece = (int) Math.min(bytes - done, layout.segmentBytes(holder) - at);
      access.read(disks.get(holder), FILE, at, address + done, piece);
      xorOthers(holder, member, at, address + done, piece);
      done += piece;
    }
  }

  /** XORs in the data that lies at a place in a holder's segment, but for one member's data. */
  private void xorOthers(int holder, int except, long at, long address, int bytes)
      throws IOException {
    if (disks.size() == 2) {
      return;
    }
    long scratch = Memory.allocate(bytes);
    try {
      // Each holder starts with its own neighbour, so that not all ask one member at once.
      for (int step = 1; step < disks.size(); step++) {
        int member = (holder + step) % disks.size();
        if (member != except) {
          readData(member, layout.dataAt(member, holder) + at, scratch, bytes);
          xor(scratch, address, bytes);
        }
      }
    } finally {
      Memory.free(scratch);
    }
  }

  /** Reads a member's stream, which goes on with zeros past its end. */
  private void readData(int member, long offset, long address, int bytes) throws IOException {
    int done = 0;
    long start = 0;
    for (Map.Entry<String, Long> file : contents.get(member).lengths().entrySet()) {
      int piece = Math.clamp(start + file.getValue() - (offset + done), 0, bytes - done);
      if (piece > 0) {
        access.read(disks.get(member), file.getKey(), offset + done - start, address + done, piece);
      }
      done += piece;
      start += file.getValue();
    }
    if (done < bytes) {
      MemorySegment.ofBuffer(NativeFiles.buffer(address + done, bytes - done)).fill((byte) 0);
    }
  }

  /** The target need not be aligned, which both x86-64 and AArch64 allow. */
  private static void xor(long source, long target, int bytes) {
    int whole = bytes & -Long.BYTES;
    for (int at = 0; at < whole; at += Long.BYTES) {
      Memory.putLong(target + at, Memory.getLong(target + at) ^ Memory.getLong(source + at));
    }
    ByteBuffer rest = NativeFiles.buffer(target, bytes);
    for (int at = whole; at < bytes; at++) {
      rest.put(at, (byte) (rest.get(at) ^ Memory.getByte(null, source + at)));
    }
  }
}
