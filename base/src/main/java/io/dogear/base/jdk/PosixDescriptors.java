package io.dogear.base.jdk;

import java.io.FileDescriptor;
import java.lang.invoke.MethodHandle;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectableChannel;
import jdk.internal.access.SharedSecrets;
import sun.nio.ch.Net;
import sun.nio.ch.SelChImpl;

/** The operating system's view of a file descriptor, which the JDK does not show. */
public final class PosixDescriptors {
  /** Linked on first use, to keep that out of a job's start. */
  private static final class Poll {
    static final MethodHandle CALL = JdkInternals.method(Net.class, "poll", 3);
  }

  private PosixDescriptors() {}

  public static int numberOf(FileDescriptor descriptor) {
    return SharedSecrets.getJavaIOFileDescriptorAccess().get(descriptor);
  }

  /** The descriptor of one end of a pipe. */
  public static FileDescriptor of(SelectableChannel channel) {
    return ((SelChImpl) channel).getFD();
  }

  public static FileDescriptor of(FileChannel channel) {
    return JdkInternals.get(channel, "fd", FileDescriptor.class);
  }

  /** Waits until a read would not block, and returns false if the time runs out first. */
  public static boolean awaitReadable(FileDescriptor descriptor, long millis) {
    try {
      // A call with exact types generates no classes while the ranks start.
      return (int) Poll.CALL.invokeExact(descriptor, (int) Net.POLLIN, millis) != 0;
    } catch (Throwable e) {
      throw JdkInternals.rethrow(e);
    }
  }
}
