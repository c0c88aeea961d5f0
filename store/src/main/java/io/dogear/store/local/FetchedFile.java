package io.dogear.store.local;

import io.dogear.base.jdk.Memory;
import io.dogear.base.jdk.NativeFiles;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** A file that is not on this host, and whose bytes are fetched into native memory on demand. */
record FetchedFile(long length, Fetcher fetcher) implements ReadableFile {
  interface Fetcher {
    void fetch(long at, long address, int bytes) throws IOException;
  }

  @Override
  public void read(ByteBuffer target, long at) throws IOException {
    int bytes = Math.clamp(length - at, 0, target.remaining());
    if (target.isDirect()) {
      fetcher.fetch(at, MemorySegment.ofBuffer(target).address(), bytes);
      target.position(target.position() + bytes);
    } else if (bytes > 0) {
      long memory = Memory.allocate(bytes);
      try {
        fetcher.fetch(at, memory, bytes);
        target.put(NativeFiles.buffer(memory, bytes));
      } finally {
        Memory.free(memory);
      }
    }
  }

  @Override
  public void close() {}
}
