package io.dogear.ckpt.log;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.store.part.PartReader;
import io.dogear.store.part.PartWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/**
 * A queue's directory on local scratch space. The queue's file is copied into a part and back,
 * because Chronicle supports no network file system and has no checksums.
 */
final class ScratchQueue implements Closeable {
  /** The only cycle of a queue whose clock stands at zero. */
  private static final String FILE = "19700101F.cq4";

  private static final int FORMAT = 1;
  private static final int HEADER_BYTES = Integer.BYTES + 2 * Long.BYTES;
  private static final int BUFFER_BYTES = 64 << 10;

  /** Chronicle grows its file ahead of the data by less than this. */
  private static final long MAX_PADDING_BYTES = 16 << 20;

  private final QueueDirectory directory;

  ScratchQueue(Path scratch) throws IOException {
    directory = new QueueDirectory(scratch);
  }

  Path directory() {
    return directory.path();
  }

  /** Stores the closed queue, without the zeros that end its file. */
  void save(long batches, PartWriter part) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(directory().resolve(FILE).toFile(), "r")) {
      Encoder header = new Encoder().putInt(FORMAT).putLong(batches).putLong(file.length());
      part.write(header.toBytes(), 0, HEADER_BYTES);
      byte[] buffer = new byte[BUFFER_BYTES];
      long left = usedLength(file, buffer);
      for (file.seek(0); left > 0; left -= BUFFER_BYTES) {
        int bytes = (int) Math.min(left, BUFFER_BYTES);
        file.readFully(buffer, 0, bytes);
        part.write(buffer, 0, bytes);
      }
    }
  }

  private static long usedLength(RandomAccessFile file, byte[] buffer) throws IOException {
    for (long end = file.length(); end > 0; end -= BUFFER_BYTES) {
      int bytes = (int) Math.min(end, BUFFER_BYTES);
      file.seek(end - bytes);
      file.readFully(buffer, 0, bytes);
      for (int i = bytes; i > 0; i--) {
        if (buffer[i - 1] != 0) {
          return end - bytes + i;
        }
      }
    }
    return 0;
  }

  /** Brings back what {@link #save} stored, and returns the number of batches in it. */
  long load(PartReader part) throws IOException {
    byte[] fields = new byte[HEADER_BYTES];
    part.read(fields, 0, HEADER_BYTES);
    Decoder header = new Decoder(fields, "the message log");
    header.require(header.getInt() == FORMAT, "its format is unknown");
    long batches = header.getSize();
    long length = header.getSize();
    long left = part.length() - HEADER_BYTES;
    header.require(left <= length && length - left <= MAX_PADDING_BYTES, "its length is wrong");
    try (RandomAccessFile file = new RandomAccessFile(directory().resolve(FILE).toFile(), "rw")) {
      byte[] buffer = new byte[BUFFER_BYTES];
      for (; left > 0; left -= BUFFER_BYTES) {
        int bytes = (int) Math.min(left, BUFFER_BYTES);
        part.read(buffer, 0, bytes);
        file.write(buffer, 0, bytes);
      }
      file.setLength(length);
    }
    return batches;
  }

  @Override
  public void close() {
    directory.close();
  }
}
