package io.dogear.ckpt.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.dogear.ckpt.Refused;
import io.dogear.ckpt.files.disk.FileHandle;
import io.dogear.ckpt.files.disk.FileLayer;
import io.dogear.ckpt.files.disk.FileStatus;
import io.dogear.ckpt.files.disk.LocalFiles;
import io.dogear.ckpt.files.format.FileName;
import io.dogear.ckpt.files.format.RestartNotes;
import io.dogear.ckpt.files.journal.FileWrite;
import io.dogear.ckpt.files.journal.Journal;
import io.dogear.ckpt.files.journal.OpenMode;
import io.dogear.ckpt.files.journal.ProgramOutput;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a resumed declared job from losing its log.
 *
 * <p>Such a job runs its set-up again, and set-up usually opens the log in a way that empties it.
 * So an output that the job's loop had written is copied aside before set-up destroys it, and put
 * back at the first point. The program's streams then go on at its end.
 */
final class SetUpOutputs {
  /** How much of a log is looked at for its first lines. */
  private static final int HEAD_BYTES = 4096;

  private record SavedOutput(FileName name, @Nullable Path copy) {}

  private final FileLayer disk = LocalFiles.INSTANCE;
  private final Journal journal;
  private final Map<Path, Long> lengths;
  private final Path aside;
  private final Consumer<Refused> refuse;
  private final Map<Path, SavedOutput> saved = new LinkedHashMap<>();

  /** The line that would follow what set-up wrote to each file, until the next write to it. */
  private final Map<Path, byte[]> headers = new ConcurrentHashMap<>();

  private volatile boolean active;

  /** Keeps its copies in this directory, which need not exist. */
  SetUpOutputs(Journal journal, RestartNotes notes, Path aside, Consumer<Refused> refuse) {
    this.journal = journal;
    this.lengths = notes.restored();
    this.aside = aside;
    this.refuse = refuse;
  }

  /** Begins the set-up of a resumed job. */
  void begin() {
    active = true;
  }

  /** A file is about to be truncated, removed or replaced. */
  void destroying(FileName name) {
    Long length = active ? lengths.get(name.real()) : null;
    if (length == null) {
      return;
    }
    synchronized (this) {
      if (!saved.containsKey(name.real())) {
        saved.put(name.real(), new SavedOutput(name, copy(name.real(), length)));
      }
    }
  }

  /** Null if another rank has destroyed the file already, and so has the copy. */
  private @Nullable Path copy(Path file, long length) {
    Path copy = aside.resolve(Integer.toString(saved.size()));
    try (FileHandle in = disk.openToRead(file)) {
      disk.makeDirectories(aside, FileLayer.PRIVATE_DIRECTORY);
      disk.writeFile(copy, in, length);
      return copy;
    } catch (NoSuchFileException | EOFException e) {
      return null;
    } catch (IOException e) {
      refuse.accept(
          new Refused(
              "set-up is about to empty %s, and no copy of it can be kept (%s). Open the file for appending if the job is resumed"
                  .formatted(file, e.getMessage())));
      return null;
    }
  }

  /**
   * Puts the files back, once all ranks have ended their set-up.
   *
   * @return the length of each file that this rank's set-up had destroyed
   */
  synchronized Map<Path, Long> end() throws IOException {
    active = false;
    Map<Path, Long> restored = new HashMap<>();
    for (SavedOutput output : saved.values()) {
      long length = requireNonNull(lengths.get(output.name.real()));
      restored.put(output.name.real(), length);
      if (output.copy != null) {
        putBack(output.name, output.copy, length);
      }
    }
    saved.clear();
    disk.deleteTree(aside);
    return restored;
  }

  private void putBack(FileName name, Path copy, long length) throws IOException {
    FileStatus left = disk.status(name.real());
    ProgramOutput output = journal.opening(name, OpenMode.REPLACE);
    try (FileHandle in = disk.openToRead(copy);
        FileHandle out = disk.openToWrite(name.real())) {
      noteHeader(name.real(), in, Math.min(length, left == null ? 0 : left.size()), length);
      out.setLength(0);
      journal.opened(output, name.real());
      in.forEachBlock(
          0,
          length,
          (at, block, bytes) -> {
            FileWrite write =
                journal.writing(
                    output, () -> at, bytes, new ByteBuffer[] {ByteBuffer.wrap(block, 0, bytes)});
            long written = -1;
            try {
              out.write(at, block, bytes);
              written = bytes;
            } finally {
              write.complete(written);
            }
          });
    }
  }

  /** Set-up may have left a header in a buffer. That is a line that the log has only once. */
  private void noteHeader(Path file, FileHandle log, long from, long length) throws IOException {
    String text = new String(log.read(from, Math.min(length, from + HEAD_BYTES)), ISO_8859_1);
    int end = text.indexOf('\n') + 1;
    if (end > 1
        && end < text.length()
        && !text.substring(end - 1).contains("\n" + text.substring(0, end))) {
      headers.put(file, text.substring(0, end).getBytes(ISO_8859_1));
    }
  }

  /** Refuses a first write after set-up that would put the log's header in its middle. */
  void writing(Path file, ByteBuffer @Nullable [] payload) {
    byte[] header = headers.isEmpty() ? null : headers.remove(file);
    if (header != null
        && payload != null
        && payload[0].remaining() >= header.length
        && payload[0].slice(payload[0].position(), header.length).equals(ByteBuffer.wrap(header))) {
      refuse.accept(
          new Refused(
              ("set-up has written the first line of %s again and left it in a buffer, so it would follow the restored lines."
                      + " Flush the file before the first point, or write that line only if the job is not resumed")
                  .formatted(file)));
    }
  }
}
