package io.dogear.files.output;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.ReadableFile;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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

  static OutputMark of(FileLayer disk, Path file) throws IOException {
    FileStatus status = statusOf(disk, file);
    long length = status.size();
    Origin origin = new Origin(file, status.inode(), headOf(disk, file, length));
    return new OutputMark(length, tailOf(disk, file, length), origin);
  }

  /** The status of a file that must exist. */
  static FileStatus statusOf(FileLayer disk, Path file) throws IOException {
    FileStatus status = disk.targetStatus(file);
    if (status == null) {
      throw new NoSuchFileException(file.toString());
    }
    return status;
  }

  /** Whether a path leads to a regular file with this inode number. */
  static boolean hasInode(FileLayer disk, Path file, long inode) throws IOException {
    FileStatus status = disk.targetStatus(file);
    return status != null && status.isFile() && status.inode() == inode;
  }

  /** Whether a file starts with the marked bytes. */
  boolean isIn(FileLayer disk, Path file) throws IOException {
    return Files.isRegularFile(file)
        && Files.isReadable(file)
        && statusOf(disk, file).size() >= length
        && tailOf(disk, file, length) == tail
        && (origin == null || headOf(disk, file, length) == origin.head);
  }

  /** Whether a file has the inode of the marked file, under whatever name. */
  boolean wasMadeOn(FileLayer disk, Path file) throws IOException {
    return origin != null && Files.isRegularFile(file) && hasInode(disk, file, origin.inode);
  }

  static void write(List<OutputMark> marks, PartSink parts) {
    Encoder ends = new Encoder();
    Encoder origins = new Encoder();
    for (OutputMark mark : marks) {
      ends.putLong(mark.length).putInt(mark.tail);
      if (mark.origin != null) {

        putPath(origins, mark.origin.file);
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
              ? new Origin(getPath(origins), origins.getLong(), origins.getInt())
              : null;
      marks.add(new OutputMark(ends.getSize(), ends.getInt(), origin));
    }
    return marks;
  }

  private static Decoder decoder(PartSource parts, String name) {
    return new Decoder(parts.has(name) ? SmallParts.read(parts, name) : new byte[0], name);
  }

  /** Stores a path as a URI, which keeps the name's bytes in every locale. */
  static void putPath(Encoder out, Path path) {
    out.putString(path.toUri().toString());
  }

  static Path getPath(Decoder in) {
    return Path.of(URI.create(in.getString()));
  }

  private static int headOf(FileLayer disk, Path file, long length) throws IOException {
    return checksum(disk, file, 0, Math.min(HEAD_BYTES, length));
  }

  private static int tailOf(FileLayer disk, Path file, long length) throws IOException {
    return checksum(disk, file, Math.max(0, length - TAIL_BYTES), length);
  }

  private static int checksum(FileLayer disk, Path file, long from, long to) throws IOException {
    if (from == to) {
      // The file may be a pipe, and opening a pipe would block.
      return 0;
    }
    try (ReadableFile in = disk.openToRead(file)) {
      return (int) in.checksum(from, to);
    }
  }
}
