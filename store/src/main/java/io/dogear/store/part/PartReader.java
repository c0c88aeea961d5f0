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

  /**
   * Moves past this many bytes, which other threads may copy to the target. The bytes are there
   * once {@link #awaitReads} has returned. The target's memory must stay allocated until then, or
   * until the reader is closed.
   */
  default void readLater(PartBytes target, long bytes) {
    byte[] stage = new byte[(int) Math.min(bytes, PartBytes.STAGE_BYTES)];
    for (long done = 0; done < bytes; done += stage.length) {
      int some = (int) Math.min(stage.length, bytes - done);
      read(stage, 0, some);
      target.unpack(done, stage, Memory.BYTES, some);
    }
  }

  /** Completes every {@link #readLater}, or throws the failure of one. */
  default void awaitReads() {}

  /** The size of the part in bytes. */
  long length();

  /** Where the next read starts. */
  long position();

  /** Moves to where the next read starts. */
  void seek(long position);

  @Override
  void close();
}
