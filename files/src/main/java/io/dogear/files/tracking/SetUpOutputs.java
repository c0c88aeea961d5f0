package io.dogear.files.tracking;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.format.FileName;
import io.dogear.files.format.RestartNotes;
import io.dogear.files.format.RestartNotes.RestoredOutput;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.FileWrite;
import io.dogear.files.journal.OpenMode;
import io.dogear.files.journal.ProgramOutput;
import io.dogear.store.disk.FileHandle;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import io.dogear.store.disk.LocalFiles;
import io.dogear.store.disk.ReadableFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a resumed declared job from losing its log.
 *
 * <p>Such a job runs its set-up again, and set-up usually opens the log in a way that empties it.
 * So an output that the job's loop had written is copied aside before set-up destroys it, and put
 * back at the first point. The program's streams then go on at its end. Where that can't be right,
 * the restart is refused.
 */
final class SetUpOutputs {
  /** How much of a log is looked at for its first lines. */
  private static final int HEAD_BYTES = 4096;

  private static final int HEADING_LINES = 3;
  private static final Pattern BINARY = Pattern.compile("[\\x00-\\x07\\x0e-\\x1a\\x1c-\\x1f]");

  private record SavedOutput(FileName name, @Nullable Path copy) {}

  private final FileLayer disk = LocalFiles.INSTANCE;
  private final FileJournal journal;
  private final Map<Path, RestoredOutput> outputs;
  private final Path aside;
  private final Consumer<RestartRefusedException> refuse;
  private final Map<Path, SavedOutput> saved = new LinkedHashMap<>();

  /** The outputs that another rank has saved, and will put back. */
  private final Set<Path> savedElsewhere = new HashSet<>();

  /** The lines with which each log begins, until the first write to it after set-up. */
  private final Map<Path, List<String>> headings = new ConcurrentHashMap<>();

  /** The logs that were open at the checkpoint, until the program goes on with them. */
  private final Map<Path, Long> idleStreams = new ConcurrentHashMap<>();

  private volatile boolean active;
  private volatile boolean childStarted;

  /** Keeps its copies in this directory, which need not exist. */
  SetUpOutputs(
      FileJournal journal,
      RestartNotes notes,
      Path aside,
      Consumer<RestartRefusedException> refuse) {
    this.journal = journal;
    this.outputs = notes.restored();
    this.aside = aside;
    this.refuse = refuse;
  }

  void begin() {
    active = true;
    outputs.forEach(
        (path, output) -> {
          if (output.streaming()) {
            idleStreams.put(path, output.length());
          }
        });
  }

  /** A file, or a directory with all under it, is about to be removed or renamed. */
  synchronized void removing(FileName name) throws IOException {
    if (!active) {
      idleStreams.remove(name.real());
    } else if (FileNames.typeOf(name.real()) != FileType.DIRECTORY) {
      save(name);
    } else if (!disk.list(name.real()).isEmpty()) {
      outputs.keySet().stream()
          .filter(path -> path.startsWith(name.real()))
          .forEach(path -> save(name.resolve(name.real().relativize(path))));
    }
  }

  /** A file is about to be truncated. */
  synchronized void truncating(FileName name) {
    if (active) {
      save(name);
    } else if (idleStreams.containsKey(name.real())) {
      refuse(
          "the program is about to empty "
              + name.real()
              + ", which it was writing at the checkpoint");
    }
  }

  private void save(FileName name) {
    RestoredOutput output = outputs.get(name.real());
    if (output != null && !saved.containsKey(name.real())) {
      saved.put(name.real(), new SavedOutput(name, copy(name.real(), output.length())));
      try {
        journal.claims().savedForSetUp(name.real());
      } catch (IOException e) {
        // Another rank's heading may then be taken for a change, which refuses the restart.
      }
    }
  }

  private void refuse(String reason) {
    refuse.accept(
        new RestartRefusedException(
            reason
                + ". If the job is resumed, open the file for appending and write no heading, or use another file"));
  }

  /** Returns null if another rank has destroyed the file already, since that rank has a copy. */
  private @Nullable Path copy(Path file, long length) {
    Path copy = aside.resolve(Integer.toString(saved.size()));
    try (ReadableFile in = disk.openToRead(file)) {
      disk.makeDirectoriesDurably(aside, FileLayer.PRIVATE_DIRECTORY);
      disk.writeFile(copy, in, length);
      return copy;
    } catch (NoSuchFileException | EOFException e) {
      return null;
    } catch (IOException e) {
      refuse(
          "set-up is about to empty "
              + file
              + ", and no copy of it can be kept ("
              + e.getMessage()
              + ")");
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
    for (Path file : childStarted ? outputs.keySet() : Set.<Path>of()) {
      FileStatus status = disk.status(file);
      if (!saved.containsKey(file)
          && (status == null || status.size() < requireNonNull(outputs.get(file)).length())) {
        refuse.accept(
            new RestartRefusedException(
                "a child process of set-up has removed or shortened "
                    + file
                    + ", which the job had written before the checkpoint. Start that process only if DeclaredState.isResumed() is false"));
      }
    }
    Map<Path, Long> restored = new HashMap<>();
    for (SavedOutput output : saved.values()) {
      long length = requireNonNull(outputs.get(output.name.real())).length();
      restored.put(output.name.real(), length);
      idleStreams.remove(output.name.real());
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
    makeParent(name);
    ProgramOutput output = journal.contents().opening(name, OpenMode.REPLACE);
    try (ReadableFile in = disk.openToRead(copy);
        FileHandle out = disk.openToWrite(name.real())) {
      examine(name.real(), in, Math.min(length, left == null ? 0 : left.size()), length);
      out.setLength(0);
      journal.contents().opened(output, name.real());
      in.forEachBlock(
          0,
          length,
          (at, block, bytes) -> {
            FileWrite write =
                journal
                    .contents()
                    .writing(
                        output,
                        () -> at,
                        bytes,
                        new ByteBuffer[] {ByteBuffer.wrap(block, 0, bytes)});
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

  private void makeParent(FileName name) throws IOException {
    Path real = FileLayer.parent(name.real());
    if (disk.status(real) == null) {
      FileName parent =
          new FileName(
              real,
              Objects.toString(Path.of(name.relative()).getParent(), ""),
              name.namedAbsolutely());
      makeParent(parent);
      journal.names().makingDirectory(parent);
      disk.makeDirectoriesDurably(real, 0777);
    }
  }

  /** Looks at the start of a log, of which set-up has written this many bytes again. */
  private void examine(Path file, ReadableFile log, long rewritten, long length)
      throws IOException {
    String head = new String(log.read(0, Math.min(length, HEAD_BYTES)), ISO_8859_1);
    if (!requireNonNull(outputs.get(file)).streaming()) {
      return;
    } else if (BINARY.matcher(head).find()) {
      refuse(
          "set-up has emptied "
              + file
              + ", which is not plain text, so a new stream can't go on where the old one stopped");
    }
    // Set-up may have left a heading in a buffer. That is a line near the top that does not recur.
    List<String> lines = head.substring((int) Math.min(rewritten, head.length())).lines().toList();
    headings.put(
        file,
        lines.stream()
            .limit(Math.clamp(lines.size() - 1L, 0, HEADING_LINES))
            .filter(line -> !line.isBlank() && Collections.frequency(lines, line) == 1)
            .toList());
  }

  /** Set-up may write a heading over the same heading, but must not change the loop's results. */
  private synchronized void requireSameBytes(
      Path file, FileWrite.Offsets offsets, ByteBuffer[] payload) throws IOException {
    RestoredOutput output =
        saved.containsKey(file) || savedElsewhere.contains(file) ? null : outputs.get(file);
    if (output == null) {
      return;
    }
    try (ReadableFile in = disk.openToRead(file)) {
      long at = offsets.get();
      for (ByteBuffer part : payload) {
        int bytes = Math.clamp(Math.min(output.length(), in.length()) - at, 0, part.remaining());
        if (!ByteBuffer.wrap(in.read(at, at + bytes)).equals(part.slice(part.position(), bytes))) {
          if (journal.claims().isSavedForSetUp(file)) {
            savedElsewhere.add(file);
            return;
          }
          refuse.accept(
              new RestartRefusedException(
                  "set-up is about to overwrite what the job had written to "
                      + file
                      + " before the checkpoint. Initialise the file only if DeclaredState.isResumed() is false"));
        }
        at += part.remaining();
      }
    } catch (NoSuchFileException | EOFException e) {
      // Another rank has emptied the file, and will put it back.
    }
  }

  /** A child process is about to start, whose changes to files are not seen. */
  void startingChild() {
    childStarted = active;
  }

  /** Whether one stream was writing a restored output from front to back at the checkpoint. */
  boolean wasStream(Path file) {
    RestoredOutput output = outputs.get(file);
    return output != null && output.streaming();
  }

  /** Whether {@link #writing} has anything to check. */
  boolean watchesWrites() {
    return active || !idleStreams.isEmpty() || !headings.isEmpty();
  }

  /** Refuses a first write after set-up that would damage a restored log. */
  void writing(ProgramOutput output, FileWrite.Offsets offsets, ByteBuffer @Nullable [] payload)
      throws IOException {
    if (active && !output.appends() && payload != null) {
      requireSameBytes(output.name().real(), offsets, payload);
    }
    if (active || !watchesWrites()) {
      return;
    }
    Path file = output.name().real();
    Long end = idleStreams.remove(file);
    if (end != null && !output.appends() && offsets.get() < end) {
      refuse(
          "the program is about to overwrite what it had written to "
              + file
              + " before the checkpoint");
    }
    List<String> heading = headings.remove(file);
    if (heading != null && payload != null) {
      ByteBuffer start =
          payload[0].slice(payload[0].position(), Math.min(HEAD_BYTES, payload[0].remaining()));
      if (ISO_8859_1
          .decode(start)
          .toString()
          .lines()
          .limit(HEADING_LINES)
          .anyMatch(heading::contains)) {
        refuse(
            "set-up has left the heading of "
                + file
                + " in a buffer, so the heading would follow the restored lines");
      }
    }
  }
}
