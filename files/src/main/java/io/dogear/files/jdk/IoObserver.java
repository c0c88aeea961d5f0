package io.dogear.files.jdk;

import io.dogear.files.journal.OpenMode;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hears what the program is about to do, on the thread that does it. Paths are as it gave them.
 * Calls about a descriptor come for every writer in the JVM, Dogear included.
 */
public interface IoObserver {
  /** Stands for the descriptor's own position. */
  long CURRENT = -1;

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

  /**
   * Whether a call is the program's, as far as that is known without a look at the stack. A call
   * that changes a name counts as one that opens the path to update it.
   */
  boolean isProgramsCall(Path path, OpenMode mode);

  /** A file will be opened, and perhaps created. */
  CallResult opening(Path path, OpenMode mode) throws IOException;

  /** Dogear or the JVM has opened a descriptor for itself. */
  void openedOther(int descriptor);

  /** An empty file will be made, unless the name is taken. */
  CallResult creating(Path path) throws IOException;

  /** A directory will be made, unless the name is taken. */
  CallResult makingDirectory(Path path) throws IOException;

  /** A symbolic link will be made, unless the name is taken. */
  CallResult makingSymbolicLink(Path link, String target) throws IOException;

  /** A hard link will be made, unless the name is taken. */
  CallResult linking(Path link, Path existing) throws IOException;

  /** A file, directory or link will be removed. */
  CallResult removing(Path path) throws IOException;

  /** Something will get another name, and replace what has it. */
  CallResult renaming(Path from, Path to) throws IOException;

  /** A new file will be filled by a native copy. */
  CallResult copying(Path target) throws IOException;

  /** The times, or else the permissions, of a file or a directory will be set. */
  CallResult settingAttributes(Path path, boolean times) throws IOException;

  /** A file will be deleted when the JVM exits. */
  void deletingOnExit(Path path) throws IOException;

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
