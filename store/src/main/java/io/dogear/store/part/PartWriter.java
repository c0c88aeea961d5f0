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
   * Starts a new storage block here, so that what follows can be shared with an earlier checkpoint
   * even if what came before it has changed in length. Readers do not see it.
   */
  void boundary();

  /** The number of bytes written so far. */
  long position();

  @Override
  void close();
}
