package io.dogear.base.jdk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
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

  /** Opens an existing file with {@code O_DIRECT}, so that transfers bypass the page cache. */
  public static FileChannel openDirect(Path file, boolean write) throws IOException {
    Class<?> options = JdkInternals.type("com.sun.nio.file.ExtendedOpenOption");
    OpenOption direct = JdkInternals.get(options, "DIRECT", OpenOption.class);
    // Naming READ would give that constant an identity hash before a restore can.
    return write
        ? FileChannel.open(file, direct, StandardOpenOption.WRITE)
        : FileChannel.open(file, direct);
  }

  /** How much memory this JVM's direct buffers hold. */
  public static long directBufferBytes() {
    return SharedSecrets.getJavaNioAccess().getDirectBufferPool().getMemoryUsed();
  }

  /** Native memory as a buffer for a channel. The buffer is valid for as long as the memory is. */
  public static ByteBuffer buffer(long address, int bytes) {
    return SharedSecrets.getJavaNioAccess().newDirectByteBuffer(address, bytes);
  }
}
