package io.dogear.store.part;

import io.dogear.base.jdk.Memory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Appends to one part. Failures are {@link java.io.UncheckedIOException}s. */
public interface PartWriter extends AutoCloseable {
  /** Appends raw {@link Memory}, which the caller may change as soon as this returns. */
  void write(@Nullable Object base, long address, long bytes);

  /** Appends a range of an array. */
  default void write(byte[] source, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, source.length);
    write((Object) source, Memory.BYTES + offset, (long) length);
  }

  /**
   * Appends bytes that other threads may copy, at any time until {@link #awaitWrites} or {@link
   * #close} has returned. The bytes must stay as they are, and their memory must stay allocated,
   * until then.
   */
  default void writeLater(PartBytes source, long bytes) {
    byte[] stage = new byte[(int) Math.min(bytes, PartBytes.STAGE_BYTES)];
    for (long done = 0; done < bytes; done += stage.length) {
      int some = (int) Math.min(stage.length, bytes - done);
      source.pack(done, stage, Memory.BYTES, some);
      write(stage, 0, some);
    }
  }

  /** Returns once no thread reads the source of an earlier {@link #writeLater} any more. */
  default void awaitWrites() {}

  /**
   * Starts a new storage block here, so that what follows can be shared with an earlier checkpoint
   * even if what came before it has changed in length. Readers do not see it.
   */
  void boundary();

  /** The number of bytes written so far. */
  long position();

  @Override
  void close();
}
