package io.dogear.store.disk;

import io.dogear.base.jdk.NativeFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** A real open file. */
class ChannelFile implements ReadableFile, SequentialFile {
  private final FileChannel channel;

  ChannelFile(FileChannel channel) {
    // The program's thread reads and writes here, and the program may interrupt that thread.
    NativeFiles.setUninterruptible(channel);
    this.channel = channel;
  }

  @Override
  public void read(ByteBuffer target, long at) throws IOException {
    long start = at - target.position();
    for (int bytes = 0; bytes >= 0 && target.hasRemaining(); ) {
      bytes = channel.read(target, start + target.position());
    }
  }

  @Override
  public void write(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      channel.write(bytes);
    }
  }

  @Override
  public long length() throws IOException {
    return channel.size();
  }

  @Override
  public void truncate(long length) throws IOException {
    channel.truncate(length);
  }

  @Override
  public void fsync() throws IOException {
    channel.force(true);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
