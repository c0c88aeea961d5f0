package io.dogear.base.file;

import io.dogear.base.jdk.NativeFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Set;

/**
 * Lets Dogear work on files on the program's behalf, as MPI-IO does. The file journal ignores the
 * files that Dogear's code opens in any other way.
 *
 * <p>This class does plain I/O. A rank that takes checkpoints installs a subclass that journals.
 *
 * <p>Ranks cut at different moments. So a caller must write no byte that the program has not asked
 * for, not even with the value that the byte has already, and must order ranks by messages alone.
 */
public class ProgramFileAccess {
  private static volatile ProgramFileAccess current = new ProgramFileAccess();

  protected ProgramFileAccess() {}

  /** The access that this JVM uses. */
  public static ProgramFileAccess current() {
    return current;
  }

  /** Makes this the access that this JVM uses. */
  public void install() {
    current = this;
  }

  /**
   * Opens a file as if the program had done so. The channel may be saved in a record, and an
   * interrupt does not close it.
   */
  public FileChannel open(Path path, Set<? extends OpenOption> options) throws IOException {
    FileChannel channel = FileChannel.open(path, options);
    NativeFiles.setUninterruptible(channel);
    return channel;
  }

  /** Deletes a file as if the program had done so. */
  public void delete(Path path) throws IOException {
    Files.delete(path);
  }

  /**
   * Writes pieces of a file, as one step of the journal.
   *
   * @param file a channel from {@link #open} that does not append
   * @param data the pieces' bytes, one piece after another; its position moves past them
   * @param pieces the offset and then the length of each piece
   * @param count how many pieces there are
   */
  public void write(FileChannel file, ByteBuffer data, long[] pieces, int count)
      throws IOException {
    int limit = data.limit();
    try {
      for (int i = 0; i < count; i++) {
        data.limit(data.position() + Math.toIntExact(pieces[2 * i + 1]));
        for (long at = pieces[2 * i]; data.hasRemaining(); ) {
          at += file.write(data, at);
        }
      }
    } finally {
      data.limit(limit);
    }
  }
}
