package io.dogear.files.disk;

import java.io.IOException;
import java.io.RandomAccessFile;

/** A real open file. It is no channel, because an interrupt would close a channel. */
class LocalHandle implements FileHandle {
  private final RandomAccessFile file;
  private final boolean borrowed;
  private boolean leased;

  LocalHandle(RandomAccessFile file) {
    this(file, false);
  }

  /** A borrowed file stays open when the handle is closed. */
  LocalHandle(RandomAccessFile file, boolean borrowed) {
    this.file = file;
    this.borrowed = borrowed;
  }

  @Override
  public void read(long at, byte[] target, int offset, int length) throws IOException {
    file.seek(at);
    file.readFully(target, offset, length);
  }

  @Override
  public void write(long at, byte[] bytes, int length) throws IOException {
    file.seek(at);
    file.write(bytes, 0, length);
  }

  @Override
  public long length() throws IOException {
    return file.length();
  }

  @Override
  public void setLength(long length) throws IOException {
    file.setLength(length);
  }

  @Override
  public void force() throws IOException {
    file.getFD().sync();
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
