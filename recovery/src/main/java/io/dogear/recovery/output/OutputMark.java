package io.dogear.recovery.output;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * How far an output file had come at some moment, and how to recognise the bytes up to there.
 *
 * @param tail the CRC32C of the last 4 KiB before {@code length}
 * @param origin null in a checkpoint of the first release
 */
record OutputMark(long length, int tail, @Nullable Origin origin) {
  static final OutputMark START = new OutputMark(0, 0, null);

  private static final String PART = "output";
  private static final String ORIGIN_PART = "output-origin";
  private static final int TAIL_BYTES = 4096;
  private static final int HEAD_BYTES = 64 << 10;

  /**
   * The file that was marked.
   *
   * @param head the CRC32C of its first 64 KiB, where a program prints its parameters
   */
  record Origin(Path file, long inode, int head) {}

  /** Marks the present end of a file. */
  static OutputMark of(Path file) throws IOException {
    long length = Files.size(file);
    return new OutputMark(
        length, tailOf(file, length), new Origin(file, inodeOf(file), headOf(file, length)));
  }

  static long inodeOf(Path file) throws IOException {
    return (Long) Files.getAttribute(file, "unix:ino");
  }

  /** Whether a file starts with the marked bytes. */
  boolean isIn(Path file) throws IOException {
    return Files.isRegularFile(file)
        && Files.isReadable(file)
        && Files.size(file) >= length
        && tailOf(file, length) == tail
        && (origin == null || headOf(file, length) == origin.head);
  }

  /** Whether a file has the inode of the one that was marked, under whatever name. */
  boolean wasMadeOn(Path file) throws IOException {
    return origin != null && Files.isRegularFile(file) && inodeOf(file) == origin.inode;
  }

  static void write(List<OutputMark> marks, PartSink parts) {
    Encoder ends = new Encoder();
    Encoder origins = new Encoder();
    for (OutputMark mark : marks) {
      ends.putLong(mark.length).putInt(mark.tail);
      if (mark.origin != null) {
        // A URI keeps the name's bytes in every locale.
        origins.putString(mark.origin.file.toUri().toString());
        origins.putLong(mark.origin.inode).putInt(mark.origin.head);
      }
    }
    SmallParts.write(parts, PART, ends.toBytes());
    SmallParts.write(parts, ORIGIN_PART, origins.toBytes());
  }

  /** A rank's marks, in the order of {@link RankOutput#files}. None if it had no such files. */
  static List<OutputMark> read(PartSource parts) {
    List<OutputMark> marks = new ArrayList<>();
    Decoder ends = decoder(parts, PART);
    Decoder origins = decoder(parts, ORIGIN_PART);
    while (ends.hasMore()) {
      Origin origin =
          origins.hasMore()
              ? new Origin(
                  Path.of(URI.create(origins.getString())), origins.getLong(), origins.getInt())
              : null;
      marks.add(new OutputMark(ends.getSize(), ends.getInt(), origin));
    }
    return marks;
  }

  private static Decoder decoder(PartSource parts, String name) {
    return new Decoder(parts.has(name) ? SmallParts.read(parts, name) : new byte[0], name);
  }

  private static int headOf(Path file, long length) throws IOException {
    return checksum(file, 0, Math.min(HEAD_BYTES, length));
  }

  private static int tailOf(Path file, long length) throws IOException {
    return checksum(file, Math.max(0, length - TAIL_BYTES), length);
  }

  private static int checksum(Path file, long from, long to) throws IOException {
    byte[] bytes = new byte[(int) (to - from)];
    if (bytes.length > 0) {
      try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "r")) {
        open.seek(from);
        open.readFully(bytes);
      }
    }
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }
}
