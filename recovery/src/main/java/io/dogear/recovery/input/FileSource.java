package io.dogear.recovery.input;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** A regular file, from the offset at which the shell has it. That offset never moves. */
final class FileSource implements InputSource {
  private final FileChannel file = new FileInputStream(FileDescriptor.in).getChannel();
  private final long offset = file.position();

  FileSource() throws IOException {}

  @Override
  public int read(ByteBuffer target, long position, boolean fetch) throws IOException {
    return file.read(target, offset + position);
  }

  @Override
  public boolean hasBegun() throws IOException {
    return file.size() > offset;
  }

  @Override
  public Content content() {
    return new Content(InputSetup.pathOf(FileDescriptor.in), offset);
  }
}
