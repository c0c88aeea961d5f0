package io.dogear.image.environment;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The program's {@code System.in}, which knows how far it has been read. After a restart, the first
 * read skips that much and checks that it is the same. A program that never reads again needs no
 * input at all.
 */
public final class StandardInput extends InputStream implements Stateful {
  private static final int BUFFER_BYTES = 8192;
  private static final int PROMISE_MILLIS = 30_000;

  /** The JDK's readers ask what is available after a read. Only more than that is a request. */
  private static final int IDLE_LOOKS = 3;

  private static final String[] PATHS = {"/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"};

  private final InputStream source;
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private int next;
  private int end;
  private volatile long taken;
  private volatile InputPrefix prefix = InputPrefix.EMPTY;
  private volatile boolean namedByPath;
  private InputPrefix required = InputPrefix.EMPTY;
  private boolean promised;
  private long emptyLooks;
  private boolean behind;
  private boolean closed;
  private @Nullable LongConsumer request;
  private @Nullable Consumer<RestartRefusedException> refuse;

  /** The source must have no buffer of its own. */
  StandardInput(InputStream source) {
    this.source = source;
  }

  /**
   * Sets the callbacks, before the program runs.
   *
   * @param newRequest is given {@link #taken} when the program finds no input waiting
   * @param newRefuse ends the rank, so that the program can't catch a refusal and carry on
   */
  public void connect(
      @Nullable LongConsumer newRequest, Consumer<RestartRefusedException> newRefuse) {
    request = newRequest;
    refuse = newRefuse;
  }

  @Override
  public synchronized int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public synchronized int read(byte[] target, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, target.length);
    if (!catchUp()) {
      return length == 0 ? 0 : -1;
    }
    int bytes = 0;
    // Like the JDK's stream, this gives all that has come, and waits only for the first byte.
    while (bytes < length && (next < end || ((bytes == 0 || source.available() > 0) && fill()))) {
      int more = Math.min(length - bytes, end - next);
      System.arraycopy(buffer, next, target, offset + bytes, more);
      next += more;
      bytes += more;
    }
    int result = bytes == 0 && length > 0 ? -1 : bytes;
    if (result < 0 && prefix.length() < required.length()) {
      throw refusal(required);
    }
    prefix = prefix.plus(target, offset, result);
    return result;
  }

  @Override
  public synchronized int available() throws IOException {
    if (!catchUp()) {
      return 0;
    }
    if (promised && taken == 0 && request != null) {
      promised = false;
      request.accept(0);
      for (int polls = 0; polls < PROMISE_MILLIS && source.available() == 0; polls++) {
        LockSupport.parkNanos(1_000_000);
      }
    }
    int bytes = (int) Math.min(Integer.MAX_VALUE, (long) end - next + source.available());
    if (bytes == 0 && ++emptyLooks > IDLE_LOOKS && request != null) {
      request.accept(taken);
    }
    return bytes;
  }

  /** Says that input waits to be requested, so that {@link #available} must not deny it. */
  public void promiseInput() {
    promised = true;
  }

  @Override
  public synchronized void close() {
    closed = true;
  }

  /** Reads into the buffer, which is empty, and says whether the input had more. */
  private boolean fill() throws IOException {
    if (request != null && source.available() == 0) {
      request.accept(taken);
    }
    int bytes = Math.max(0, source.read(buffer));
    emptyLooks = 0;
    next = 0;
    end = bytes;
    taken = taken() + bytes;
    return bytes > 0;
  }

  /** After a restart, skips what the program had read. Says whether there may be more input. */
  private boolean catchUp() throws IOException {
    if (closed) {
      throw new IOException("Stream closed");
    }
    if (behind && !prefix.ended()) {
      InputPrefix seen = InputPrefix.EMPTY;
      while (seen.length() < prefix.length() && fill()) {
        next = (int) Math.min(end, prefix.length() - seen.length());
        seen = seen.plus(buffer, 0, next);
      }
      if (seen.length() < prefix.length() || seen.hash() != prefix.hash()) {
        throw refusal(prefix);
      }
      behind = false;
    }
    return !prefix.ended();
  }

  /** Not an IOException, which a Scanner would take for the end of its input. */
  private RestartRefusedException refusal(InputPrefix expected) {
    RestartRefusedException refusal =
        new RestartRefusedException(
            "the program reads standard input, which does not start with the "
                + expected.length()
                + " bytes that were read before the checkpoint; give the job the same input");
    if (refuse != null) {
      refuse.accept(refusal);
    }
    return refusal;
  }

  /** What the program has read through this stream. */
  public InputPrefix prefix() {
    return prefix;
  }

  /** How many bytes this stream has taken from its source in this process. */
  public long taken() {
    return taken;
  }

  /** The bytes that were taken from the source and not read by the program yet. */
  public byte[] buffered() {
    return Arrays.copyOfRange(buffer, Math.min(next, end), end);
  }

  /** Refuses an input that ends before these bytes, which an earlier run has read. */
  public void require(InputPrefix earlier) {
    required = earlier;
  }

  /**
   * Goes on in an input that has had other readers too, and that is known to be the same.
   *
   * @param offset where the source stood
   * @param unread what {@link #buffered} gave then
   */
  public void continueAt(long offset, byte[] unread) throws IOException {
    for (long left = offset; left > 0; ) {
      int bytes = source.read(buffer, 0, (int) Math.min(left, buffer.length));
      left = bytes < 0 ? 0 : left - bytes;
    }
    System.arraycopy(unread, 0, buffer, 0, unread.length);
    end = unread.length;
    behind = false;
  }

  /** Is shown each of the program's class files. */
  void classLoading(byte[] classFile) {
    if (refuse != null) {
      notePathsIn(new String(classFile, ISO_8859_1));
    }
  }

  /** Looks for a name of standard input in a text from which the program may take a file name. */
  public void notePathsIn(String text) {
    for (String path : PATHS) {
      if (text.contains(path)) {
        namedByPath = true;
      }
    }
  }

  /** Whether the program's code or arguments name standard input as a file. */
  public boolean isNamedByPath() {
    return namedByPath;
  }

  @Override
  public String recordKind() {
    return "standard-input/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeLong(prefix.length());
    out.writeLong(prefix.hash());
    out.writeBoolean(prefix.ended());
    out.writeBoolean(closed);
  }

  @Override
  public void loadRecord(RecordReader in) {
    prefix = new InputPrefix(in.readLong(), in.readLong(), in.readBoolean());
    closed = in.readBoolean();
    behind = true;
  }
}
