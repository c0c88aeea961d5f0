package io.dogear.files.jdk;

import io.dogear.files.jdk.IoObserver.CallResult;
import io.dogear.files.journal.OpenMode;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The part of an {@link IoObserver} that hears of opens and of new files. */
public interface OpenObserver {
  /**
   * Whether a call is the program's, as far as that is known without a look at the stack. A call
   * that changes a name counts as one that opens the path to update it.
   */
  boolean isProgramsCall(Path path, OpenMode mode);

  /** A file will be opened, and perhaps created. */
  CallResult opening(Path path, OpenMode mode) throws IOException;

  /**
   * As {@link #opening}, for an open that appends and will create no file. Null unless the program
   * has appended to this path lately.
   */
  @Nullable CallResult reopening(Path path);

  /** The JDK has made the object for the descriptor that this thread has just opened. */
  void wrapped(FileDescriptor file);

  /** Dogear or the JVM has opened a descriptor for itself. */
  void openedOther(int descriptor);

  /** An empty file will be made, unless the name is taken. */
  CallResult creating(Path path) throws IOException;

  /** A new file will be filled by a native copy. */
  CallResult copying(Path target) throws IOException;
}
