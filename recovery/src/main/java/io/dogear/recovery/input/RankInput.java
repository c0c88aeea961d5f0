package io.dogear.recovery.input;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.image.environment.InputPrefix;
import io.dogear.image.environment.StandardInput;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.ControlFile;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import java.io.File;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/**
 * Marks in each checkpoint what rank 0 has read of its standard input.
 *
 * <p>{@code System.in} keeps its own count. A program can also read {@code FileDescriptor.in} or
 * {@code /dev/stdin}, or have a child process read. That shows as more bytes gone from the input
 * than {@code System.in} has taken, and the mark then covers all that are gone.
 */
public final class RankInput {
  private final StandardInput in;
  private final AttemptFiles files;

  /** What was read by other means than {@code System.in}, as of the last mark. */
  private InputPrefix direct = InputPrefix.EMPTY;

  /** The mark of the checkpoint that was resumed, which holds until the program reads further. */
  private InputMark inherited = InputMark.NONE;

  private boolean declared;

  /**
   * Connects the program's {@code System.in} to the attempt.
   *
   * @param refuse ends the rank
   */
  public RankInput(
      StandardInput in,
      AttemptFiles files,
      List<String> arguments,
      Consumer<RestartRefusedException> refuse,
      ServiceThreads threads) {
    this.in = in;
    this.files = files;
    ControlFile requests = InputSetup.requests(files);
    boolean onRequest = requests.file().toFile().exists();
    in.connect(onRequest ? new InputRequests(files, threads) : null, refuse);
    if (onRequest && InputSetup.read(files).waiting()) {
      in.promiseInput();
    }
    for (String argument : arguments) {
      in.notePathsIn(argument);
    }
  }

  /** Goes on from an image, which has been loaded. */
  public void resume(PartSource parts) {
    inherited = InputMark.read(parts);
    if (inherited.offset() > 0 && !InputSetup.read(files).absent()) {
      try {
        in.continueAt(inherited.offset(), inherited.buffered());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Goes on from declared state. The program's set-up reads the input from its start again. */
  public void resumeDeclared(PartSource parts) {
    inherited = InputMark.read(parts);
    declared = true;
    if (InputSetup.read(files).absent()) {
      in.require(inherited.read());
    }
  }

  /** Writes the mark. */
  public void mark(PartSink parts) throws IOException {
    InputMark mark = current();
    boolean further =
        declared ? !mark.read().isUntouched() : mark.read().length() >= inherited.read().length();
    (further ? mark : inherited).write(parts);
  }

  private InputMark current() throws IOException {
    InputSetup setup = InputSetup.read(files);
    InputSource.Content content = setup.content();
    InputMark plain = new InputMark(in.prefix(), 0, new byte[0]);
    if (content == null || setup.absent()) {
      return plain;
    }
    InputGauge gauge = setup.gauge();
    InputGauge.Level level = gauge == null ? levelOfFile(content) : gauge.read();
    boolean bypassed = level.taken() > in.taken();
    // Opening /dev/stdin on a file leaves no trace in the descriptor, so all may have been read.
    if (gauge == null && in.isNamedByPath()) {
      level = new InputGauge.Level(level.taken(), true);
      extend(content, new File(content.file()).length());
    } else if (bypassed) {
      extend(content, level.taken());
    } else {
      return plain;
    }
    InputPrefix read = new InputPrefix(direct.length(), direct.hash(), level.ended());
    return bypassed
        ? new InputMark(read, level.taken(), in.buffered())
        : new InputMark(read, 0, plain.buffered());
  }

  private static InputGauge.Level levelOfFile(InputSource.Content content) throws IOException {
    long length = new File(content.file()).length();
    // Closing a stream on the descriptor loses its position.
    long taken = FileDescriptor.in.valid() ? positionOfInput() : length;
    return new InputGauge.Level(taken, taken >= length);
  }

  private static long positionOfInput() throws IOException {
    String info = Files.readString(Path.of("/proc/self/fdinfo/0"));
    return Long.parseLong(info.substring("pos:".length(), info.indexOf('\n')).strip());
  }

  private void extend(InputSource.Content content, long length) throws IOException {
    byte[] chunk = new byte[InputSource.CHUNK_BYTES];
    try (RandomAccessFile file = new RandomAccessFile(content.file(), "r")) {
      file.seek(content.offset() + direct.length());
      while (direct.length() < length) {
        int bytes = (int) Math.min(chunk.length, length - direct.length());
        file.readFully(chunk, 0, bytes);
        direct = direct.plus(chunk, 0, bytes);
      }
    }
  }
}
