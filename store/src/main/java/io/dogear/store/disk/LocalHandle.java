package io.dogear.store.disk;

import java.io.IOException;
import java.io.RandomAccessFile;

/** A real file that is open for editing. A channel alone can neither extend nor lease a file. */
class LocalHandle extends ChannelFile implements FileHandle {
  private final RandomAccessFile file;
  private final boolean borrowed;
  private boolean leased;

  /** A borrowed file stays open when the handle is closed. */
  LocalHandle(RandomAccessFile file, boolean borrowed) {
    super(file.getChannel());
    this.file = file;
    this.borrowed = borrowed;
  }

  @Override
  public void write(long at, byte[] bytes, int length) throws IOException {
    file.seek(at);
    file.write(bytes, 0, length);
  }

  @Override
  public void setLength(long length) throws IOException {
    file.setLength(length);
  }

  @Override
  public boolean excludeOthers() throws IOException {
    leased = KernelLocks.tryLease(file.getFD());
    return leased;
  }

  @Override
  public void close() throws IOException {
    if (leased) {
      KernelLocks.releaseLease(file.getFD());
    }
    if (!borrowed) {
      file.close();
    }
  }
}
