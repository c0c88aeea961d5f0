package io.dogear.files.jdk;

import io.dogear.files.jdk.IoObserver.CallResult;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The part of an {@link IoObserver} that hears of calls on descriptors. Those come for every writer
 * in the JVM, Dogear included.
 */
public interface WriteObserver {
  /** Stands for the descriptor's own position. */
  long CURRENT = -1;

  /** At most this many bytes will be written: the payload's, unless they come from another file. */
  CallResult writing(
      FileDescriptor file, long position, long bytes, Supplier<ByteBuffer @Nullable []> payload)
      throws IOException;

  /** Something other than a write may move the position of a descriptor that can't be read. */
  void seeking(FileDescriptor file) throws IOException;

  /** A file will get this length. */
  CallResult resizing(FileDescriptor file, long length) throws IOException;

  /** A range of a file has been mapped for writing, at this address. */
  void mapped(FileDescriptor file, long position, long bytes, long address) throws IOException;

  /** The mapping at this address, of whatever kind, will be removed. */
  void unmapping(long address);

  /** The program will try to lock some of a file. The result is 0 if it has got the lock. */
  CallResult locking(FileDescriptor file, boolean shared) throws IOException;
}
