package io.dogear.base.jdk;

import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.VM;
import sun.nio.ch.FileChannelImpl;

/** What the file layer needs from the JDK, and the JDK has no public method for. */
public final class NativeFiles {
  private NativeFiles() {}

  /** The user id with which this process accesses files. */
  public static int effectiveUserId() {
    return (int) VM.geteuid();
  }

  /** Keeps a channel open when a thread that uses the channel is interrupted. */
  public static void setUninterruptible(FileChannel channel) {
    ((FileChannelImpl) channel).setUninterruptible();
  }

  /** Native memory as a buffer for a channel. The buffer is valid for as long as the memory is. */
  public static ByteBuffer buffer(long address, int bytes) {
    return SharedSecrets.getJavaNioAccess().newDirectByteBuffer(address, bytes);
  }
}
