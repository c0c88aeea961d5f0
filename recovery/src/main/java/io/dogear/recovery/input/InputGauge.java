package io.dogear.recovery.input;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.concurrent.locks.LockSupport;

/**
 * Tells a rank how much has been taken out of the pipe that is its standard input, by whatever
 * stream or child process. That is what the supervisor has written, less what the pipe still holds.
 *
 * @param counts a file with three longs: the bytes written, a version that is odd while the
 *     supervisor writes, and 1 if the supervisor has closed the pipe
 * @param pipe a path to the pipe
 */
record InputGauge(String counts, String pipe) {
  private static final long RETRY_NANOS = 1_000_000;
  private static final int VERSION = Long.BYTES;

  /** How far some input has been read, and whether that is its end. */
  record Level(long taken, boolean ended) {}

  static void beginChange(RandomAccessFile file, long version) throws IOException {
    file.seek(VERSION);
    file.writeLong(2 * version - 1);
  }

  static void endChange(RandomAccessFile file, long version, long written, boolean closed)
      throws IOException {
    file.seek(0);
    file.writeLong(written);
    file.seek(VERSION + Long.BYTES);
    file.writeLong(closed ? 1 : 0);
    file.seek(VERSION);
    file.writeLong(2 * version);
  }

  Level read() throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(counts, "r");
        FileInputStream waiting = new FileInputStream(pipe)) {
      while (true) {
        long version = longAt(file, VERSION);
        Level level =
            new Level(
                longAt(file, 0) - waiting.available(), longAt(file, VERSION + Long.BYTES) != 0);
        if (version % 2 == 0 && version == longAt(file, VERSION)) {
          return level;
        }
        LockSupport.parkNanos(RETRY_NANOS);
      }
    }
  }

  private static long longAt(RandomAccessFile file, long offset) throws IOException {
    file.seek(offset);
    return file.readLong();
  }
}
