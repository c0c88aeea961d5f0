package io.dogear.store.part;

import io.dogear.base.jdk.Memory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads one part. Bytes that fail their checksum, and a read or seek past the end, throw {@link
 * io.dogear.base.failure.DamagedDataException}.
 */
public interface PartReader extends AutoCloseable {
  /** Reads exactly this many bytes into raw {@link Memory}. */
  void read(@Nullable Object base, long address, long bytes);

  /** Fills a range of an array. */
  default void read(byte[] target, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, target.length);
    read((Object) target, Memory.BYTES + offset, (long) length);
  }

  /** The size of the part in bytes. */
  long length();

  /** Where the next read starts. */
  long position();

  /** Moves to where the next read starts. */
  void seek(long position);

  @Override
  void close();
}
