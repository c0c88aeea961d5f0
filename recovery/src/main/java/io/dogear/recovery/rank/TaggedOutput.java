package io.dogear.recovery.rank;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;

/** Begins each line of a standard stream with the rank's number, in the form of Open MPI's tags. */
public final class TaggedOutput extends OutputStream {
  /** The system property that asks a rank for tags. */
  public static final String PROPERTY = "dogear.tag.output";

  private final PrintStream target;
  private final byte[] tag;
  private boolean atLineStart = true;

  private TaggedOutput(PrintStream target, String tag) {
    this.target = target;
    this.tag = tag.getBytes(US_ASCII);
  }

  /** Replaces both streams. Call it before anything has kept a reference to either. */
  static void install(int rank) {
    System.setOut(tagging(System.out, "[1," + rank + "]<stdout>:"));
    System.setErr(tagging(System.err, "[1," + rank + "]<stderr>:"));
  }

  private static PrintStream tagging(PrintStream target, String tag) {
    return new PrintStream(new TaggedOutput(target, tag), true, target.charset());
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  /**
   * The tags go out in the same write as their lines, so that no other rank's text comes between.
   */
  @Override
  public void write(byte[] bytes, int offset, int length) {
    ByteArrayOutputStream tagged = new ByteArrayOutputStream(length + tag.length);
    for (int at = offset; at < offset + length; at++) {
      if (atLineStart) {
        tagged.writeBytes(tag);
      }
      tagged.write(bytes[at]);
      atLineStart = bytes[at] == '\n';
    }
    target.write(tagged.toByteArray(), 0, tagged.size());
  }

  @Override
  public void flush() {
    target.flush();
  }
}
