package io.dogear.files.jdk;

import java.io.FileDescriptor;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hears what the program is about to do, on the thread that does it. Paths are as it gave them. */
public interface IoObserver {
  /** Hears how a call ended. */
  interface CallResult {
    CallResult IGNORED = _ -> {};

    /** What a call that threw or returned false reports. */
    long FAILED = -1;

    /** Gets a descriptor, a count of bytes, 0 for plain success, or {@link #FAILED}. */
    void accept(long result) throws IOException;

    /**
     * Whether an open must append and not truncate. The file behind {@code /dev/stdout} is the
     * user's, or holds earlier attempts' output.
     */
    default boolean keepsContents() {
      return false;
    }

    /**
     * As {@link #accept}, for an open.
     *
     * @param file the descriptor's object, if the JDK has made it already
     * @param readable whether the descriptor can be read from
     */
    default void opened(@Nullable FileDescriptor file, int descriptor, boolean readable)
        throws IOException {
      accept(descriptor);
    }
  }

  OpenObserver opens();

  NameObserver names();

  WriteObserver writes();

  /** A child process will be started. The result gets the process, or null if it did not start. */
  Consumer<@Nullable Process> starting(ProcessBuilder builder) throws IOException;

  /** The program has asked whether a child process has ended. */
  void childPolled();

  /** A JNI library has been loaded, and may write to files unseen. */
  void loadedNativeLibrary();

  /** The program has linked a native function, which may move a descriptor unseen. */
  void linkedNativeFunction();

  /** Another of these methods has failed. */
  void missed(String operation, IOException cause);
}
