package io.dogear.store.disk;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.dogear.base.encoding.Framing;
import io.dogear.base.failure.DamagedDataException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A file that holds the latest value of something, for one writer at a time and any readers.
 *
 * <p>The file's space is taken in advance and is overwritten in place, so a value can still be
 * stored when the disk is full. Every access opens the file anew, which is when NFS revalidates its
 * cache. A read that overlaps a write fails the checksum, and finds no value.
 */
public record InPlaceFile(FileLayer disk, Path file) {
  /** Makes the file if need be, with room for a value of about this size. */
  public void reserve(int bytes) throws IOException {
    try (SequentialFile out = disk.open(file, SequentialFile.Mode.APPEND)) {
      out.write(ByteBuffer.allocate((int) Math.max(0, bytes - out.length())));
    }
  }

  /** Replaces the value, which must not be empty. Fails if the file has been removed. */
  public void write(byte[] value) throws IOException {
    try (SequentialFile out = disk.open(file, SequentialFile.Mode.OVERWRITE)) {
      out.write(ByteBuffer.wrap(Framing.IN_PLACE.wrap(value)));
    }
  }

  /** The value, or null if there is no such file or the file holds no whole value just now. */
  public byte @Nullable [] read() throws IOException {
    try (ReadableFile in = disk.openToRead(file)) {
      ByteBuffer header = ByteBuffer.allocate(Framing.IN_PLACE.headerBytes).order(LITTLE_ENDIAN);
      in.read(header, 0);
      int size = header.getInt(0);
      if (size <= 0 || size > Math.min(in.length(), Integer.MAX_VALUE) - header.capacity()) {
        return null;
      }
      ByteBuffer frame = ByteBuffer.allocate(header.capacity() + size);
      in.read(frame, 0);
      return Framing.IN_PLACE.unwrap(frame.flip(), "a value");
    } catch (NoSuchFileException | DamagedDataException e) {
      return null;
    } catch (IOException e) {
      FileStatus status = disk.targetStatus(file);
      if (status == null || !status.isFile()) {
        return null;
      }
      throw e;
    }
  }
}
